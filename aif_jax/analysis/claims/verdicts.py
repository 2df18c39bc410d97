"""From effects and their intervals to a verdict."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from aif_jax.analysis.claims.design import Contrast

Verdict = Literal["supported", "conditional", "not_supported"]
Outcome = Literal["holds", "fails", "unclear"]


class Estimate(NamedTuple):
    """An effect and its 95% interval."""

    effect: float
    low: float
    high: float


def bound_of(test: Contrast) -> float | None:
    return test.at_most if test.at_least is None else test.at_least


def clears(test: Contrast, effect: Any, bound: Any) -> Any:
    """Say whether an effect lies on the side of the bound that the statement needs."""
    return effect <= bound if test.at_least is None else effect >= bound


def outcome(test: Contrast, estimate: Estimate) -> Outcome | None:
    """A statement holds, or fails, only if its whole interval lies on one side of its bound."""
    if (bound := bound_of(test)) is None:
        return None
    ends = np.array([estimate.low, estimate.high])
    cleared = clears(test, ends, bound)
    if np.isnan(ends).any() or cleared.any() != cleared.all():
        return "unclear"
    return "holds" if cleared.all() else "fails"


@dataclasses.dataclass(frozen=True)
class Tested:
    """One statement in every setting."""

    test: Contrast
    reference: Estimate
    control: Estimate | None = None
    elsewhere: Mapping[str, Estimate] = dataclasses.field(default_factory=dict)
    """In each context, and on the variant."""
    perturbed: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(0))
    """The effect under each perturbation."""
    held: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(0, bool))
    """Whether it cleared that perturbation's bound."""

    def holds(self, estimate: Estimate | None) -> bool:
        return estimate is not None and outcome(self.test, estimate) == "holds"

    def where(self, wanted: Outcome) -> list[str]:
        return [label for label, e in self.elsewhere.items() if outcome(self.test, e) == wanted]

    @property
    def is_evidence(self) -> bool:
        """Whether it holds somewhere, and does not just as well with the mechanism cut."""
        somewhere = self.holds(self.reference) or bool(self.where("holds"))
        return somewhere and not self.holds(self.control)

    def caveat(self, enough: float) -> str | None:
        """Say what the statement depends on, if it does not hold everywhere."""
        if self.test.role == "central" and self.holds(self.control):
            return "it holds even with the mechanism cut"
        if not self.holds(self.reference):
            if only := self.where("holds"):
                return f"it holds only with {_either(only)}"
            is_open = outcome(self.test, self.reference) == "unclear" or self.where("unclear")
            return "it is shown in no setting" if is_open else "it fails in every setting"
        parts = [
            f"{words} with {_either(labels)}"
            for words, labels in [
                ("fails", self.where("fails")),
                ("is unclear", self.where("unclear")),
            ]
            if labels
        ]
        if self.held.size and self.held.mean() < enough:
            parts.append(f"holds in {self.held.mean():.0%} of the perturbations")
        return f"it {', and '.join(parts)}" if parts else None


def _either(labels: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))


def deciding(tested: Sequence[Tested]) -> list[Tested]:
    return [each for each in tested if each.test.role != "aside"]


def share_held(tested: Sequence[Tested]) -> float | None:
    """Return the share of the perturbations in which all these statements hold together."""
    held = np.all([each.held for each in tested], 0)
    return float(held.mean()) if held.size else None


def judge(tested: Sequence[Tested], enough: float) -> tuple[Verdict, list[str]]:
    """Return a claim's verdict, and what keeps it from being supported outright."""
    parts = deciding(tested)
    caveats = [f"{t.test.says}: {caveat}." for t in parts if (caveat := t.caveat(enough))]
    if not any(each.is_evidence for each in parts if each.test.role == "central"):
        return "not_supported", caveats
    share = share_held(parts)
    if not caveats and share is not None and share < enough:
        caveats = [f"Its parts hold together in {share:.0%} of the perturbations."]
    return ("conditional" if caveats else "supported"), caveats

"""A detection experiment with the HOSS observer. One step is one trial."""

import functools
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pydantic

from aif_jax.errors import InputError
from aif_jax.generative.description import CLOCK, Entry
from aif_jax.generative.parts import Switch
from aif_jax.generative.tables import Axis, Table, Written
from aif_jax.models.hoss.covariance import check_covariance
from aif_jax.models.standalone import POSITIVE, PROBABILITY, Standalone

if TYPE_CHECKING:
    from aif_jax.batch.programs import Structure
    from aif_jax.engine.program import Program

MAX_CONTENTS = 1024
MAX_FEATURES = 256
AWARENESS = ("absent", "present")
EYES = ("closed", "open")

_SEEING = {
    **dict.fromkeys(("precision", "signal_precision"), POSITIVE),
    **dict.fromkeys(("p_present", "world_present"), PROBABILITY),
}
_EYES = {"closed_precision": POSITIVE, "p_open": PROBABILITY, "cue_accuracy": PROBABILITY}
_Row = Annotated[tuple[Entry, ...], pydantic.Field(min_length=1, max_length=MAX_FEATURES)]


class Hoss(Standalone):
    """Contents as Gaussians over features, under a state of awareness."""

    means: Annotated[tuple[_Row, ...], pydantic.Field(min_length=2, max_length=MAX_CONTENTS + 1)]
    """A row of features for each content, named w1, w2 and so on, and a last for absent."""
    covariance: Written = "identity"
    """(feature, feature), before it is divided by the precision."""
    content_prior: Written = "uniform"
    """The observer's P(content | present). The experiment shows each content equally often."""
    eyes: Switch = False
    """True if the eyes may be closed, which lowers the precision."""

    limits = _SEEING | _EYES
    __hash__ = Standalone.__hash__

    @property
    def states(self) -> Mapping[str, tuple[str, ...]]:
        """The hidden states, with their labels."""
        contents = (*(f"w{index}" for index in range(1, len(self.means))), "absent")
        return {"content": contents, "awareness": AWARENESS} | ({"eyes": EYES} if self.eyes else {})

    @functools.cached_property
    def tables(self) -> Mapping[str, Table]:
        contents = self.states["content"]
        features = Axis("feature", tuple(map(str, range(len(self.means[0])))))
        means = [list(row) for row in self.means]
        return {
            "means": Table(means, [Axis("content", contents), features], ("means",), "log"),
            "covariance": Table(self.covariance, [features] * 2, ("covariance",), "log"),
            "content_prior": Table(
                self.content_prior, [Axis("content", contents[:-1])], ("content_prior",)
            ),
        }

    def needs(self) -> Iterable[str]:
        return self.limits if self.eyes else _SEEING

    def quantities(self) -> Iterable[str]:
        yield from ("seen", "correct", "confidence", "kl_content", "kl_awareness", "log_evidence")
        for name, labels in self.states.items():
            yield from (f"{kind}.{name}.{a}" for kind in ("true", "belief") for a in labels)

    def program(self, structure: "Structure") -> "Program":
        from aif_jax.models.hoss.program import Experiment

        return Experiment(self, structure)

    def _check_values(self, values: Mapping[str, Any], given: frozenset[str]) -> None:
        super()._check_values(values, given)
        covariance = self.tables["covariance"]
        if not self.sources(covariance.reads, given).isdisjoint(CLOCK):
            raise InputError("cannot change over time. Schedule the precision.", covariance.path)
        check_covariance(np.moveaxis(covariance.build(values), -1, 0))

"""The keys of an experiment's config."""

from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from aif_jax.errors import InputError, unknown
from aif_jax.generative.description import Entry, Measure, Number, Record, shorthand
from aif_jax.generative.parts import Name, Names, Switch
from aif_jax.sweeps.config import Axis, Count, Interval, Whole

MAX_AGENTS = 2**14
MAX_WINDOWS = 1000
MAX_PERTURBATIONS = 1024
MAX_POINTS = 64

Prose = Annotated[str, Field(coerce_numbers_to_str=True, max_length=2000)]


class Search(Record):
    """Parameters that are set to where a measure is lowest."""

    minimise: Name
    over: Annotated[dict[str, Interval], Field(min_length=1)]
    generations: Annotated[Whole, Field(ge=1, le=100)] = 8
    candidates: Annotated[Whole, Field(ge=8, le=1024)] = 32


class Condition(Record):
    """One arm of a contrast: any parameters, and perhaps its own model or a search."""

    model_config = pydantic.ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Number] = Field(init=False)  # pyright: ignore[reportIncompatibleVariableOverride]
    model: Any = None
    search: Search | None = None

    @property
    def params(self) -> dict[str, float]:
        return self.__pydantic_extra__


class Contrast(Record):
    """One testable statement."""

    says: Prose
    effect: Entry
    """Arithmetic on means over agents, named `condition.measure` or `condition.phase.measure`."""
    unit: Prose = ""
    at_least: Number | None = None
    """The smallest effect of interest."""
    at_most: Number | None = None
    """Instead, for a statement that something is absent: the largest effect that is negligible."""
    role: Literal["central", "part", "aside"] = "part"
    """A claim falls if no central statement holds. An aside has no say in the verdict."""
    by_construction: Prose = ""
    """Why this follows from how the model is built, if it does."""

    @pydantic.model_validator(mode="after")
    def _one_bound(self) -> Self:
        bounds = (self.at_least is not None) + (self.at_most is not None)
        if bounds > 1 or (bounds == 0 and self.role != "aside"):
            raise InputError("give either `at_least` or `at_most`.")
        return self


class Control(Record):
    """The same experiment with its mechanism cut."""

    cut: Prose
    params: Annotated[dict[str, Number], Field(min_length=1)]
    """They override those of every condition."""


class Pruning(Record):
    """Bayesian model reduction of a learned table, at the end of each window."""

    counts: Name
    parent: Name
    decisive: Annotated[Number, Field(ge=0)] = 3.0
    """The log evidence, in nats, past which the parent counts as `pruned` or as `kept`."""


class Panel(Record):
    """One plot: by condition, over time if there are windows, or across one or two parameters."""

    show: Names
    """Measures, regimes (for their shares), or on a map `regime`."""
    of: Names = ()
    """Conditions; by default, those that the tests read."""
    across: Annotated[dict[str, Axis], Field(max_length=2)] = {}
    phase: Name | None = None
    title: Prose = ""

    @pydantic.model_validator(mode="after")
    def _check_points(self) -> Self:
        for name, axis in self.across.items():
            if len(axis) > MAX_POINTS:
                problem = f"a panel takes at most {MAX_POINTS} values. Use a sweep for more."
                raise InputError(problem, ("across", name))
        return self


class Robustness(Record):
    """The other settings in which each contrast is repeated."""

    contexts: dict[str, tuple[Number, ...]] = {}
    """Values that are held in every condition, one at a time."""
    variant: str | None = None
    """A built-in model whose changes are laid over the experiment's own."""
    perturbations: Annotated[Whole, Field(ge=0, le=MAX_PERTURBATIONS)] = 0
    perturb: tuple[str, ...] = ()
    """Parameters, with * as a wildcard. The regimes' thresholds and the tests' bounds move too."""
    columns: tuple[str, ...] = ()
    """Patterns that each match probabilities of one column, which move together to stay valid."""
    spread: Annotated[Number, Field(ge=1)] = 1.5
    """The largest factor by which a value, or a probability's odds, is multiplied or divided."""
    enough: Annotated[Number, Field(ge=0, le=1)] = 0.8
    """The share of the perturbations in which a supported claim holds."""


class Experiment(Record):
    """A claim, and how it is tested."""

    id: Name
    section: Prose = ""
    claim: Prose
    design: Prose = ""
    """What is compared with what, and why."""
    amendments: tuple[Prose, ...] = ()
    """What was changed after results were first seen, and the fault that called for it."""
    supplement: Switch = False
    """True for a study that is reported beside the paper's claims, and is not one of them."""
    model: Any
    params: dict[str, Number] = {}
    measures: dict[str, Annotated[Measure, shorthand("value", Measure)]] = {}
    conditions: Annotated[dict[Name, Condition], Field(min_length=1)]
    tests: tuple[Contrast, ...]
    control: Control
    pruning: Pruning | None = None
    figure: Annotated[tuple[Panel, ...], Field(max_length=12)] = ()
    robustness: Robustness = Robustness()
    agents: Annotated[Whole, Field(ge=16, le=MAX_AGENTS)]
    """In each condition."""
    steps: Count
    burn_in: Annotated[Whole, Field(ge=0)] = 0
    windows: Annotated[Whole, Field(ge=1, le=MAX_WINDOWS)] = 1
    """Equal stretches of the steps after `burn_in`."""
    phases: dict[Name, tuple[Count, Count]] = {}
    """The first and last window of each, counting from 1."""
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 0

    @property
    def window_steps(self) -> int:
        return (self.steps - self.burn_in) // self.windows

    def span(self, phase: str | None) -> slice:
        """Return a phase's windows, or all of them."""
        if phase is None:
            return slice(None)
        if phase not in self.phases:
            raise unknown("phase", phase, self.phases)
        first, last = self.phases[phase]
        return slice(first - 1, last)

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> Self:
        measured = self.steps - self.burn_in
        if measured <= 0:
            raise InputError(f"leaves none of the {self.steps} steps to measure.", ("burn_in",))
        if measured % self.windows:
            raise InputError(f"must divide the {measured} steps after burn_in.", ("windows",))
        for name, (first, last) in self.phases.items():
            if not first <= last <= self.windows:
                problem = f"give its first and last window, from 1 to {self.windows}."
                raise InputError(problem, ("phases", name))
        if not any(test.role == "central" for test in self.tests):
            raise InputError("one of them must have `role: central`.", ("tests",))
        return self

"""The parts that a model is made of. Docstrings here are also the help text of the JSON Schema."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import pydantic

from aif_jax.errors import InputError
from aif_jax.generative.description import Entry, Record, shorthand
from aif_jax.generative.expressions import canonical
from aif_jax.generative.tables import MAX_ENTRIES, Written


def _name(value: Any) -> str:
    value = canonical(value)
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int)
        or not re.fullmatch(r"\w+", str(value))
    ):
        raise InputError(f"{value!r} is not a name. Use letters, digits and underscores.")
    return str(value)


def _names(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list | tuple):
        names = tuple(map(_name, names))
        if len(set(names)) < len(names):
            repeated = next(name for name in names if names.count(name) > 1)
            raise InputError(f"'{repeated}' is listed twice.")
    return names


def _labels(value: Any) -> Any:
    if isinstance(value, int) and not isinstance(value, bool):
        if not 1 <= value <= MAX_ENTRIES:
            raise InputError(f"{value} is out of range. Use 1 to {MAX_ENTRIES:,}.")
        return tuple(map(str, range(value)))
    return _names(value)


Name = Annotated[str, pydantic.BeforeValidator(_name)]
Names = Annotated[
    tuple[str, ...], pydantic.BeforeValidator(_names, json_schema_input_type=str | list[str | int])
]
Labels = Annotated[
    tuple[str, ...],
    pydantic.Field(min_length=1),
    pydantic.BeforeValidator(_labels, json_schema_input_type=int | list[str | int]),
]
Switch = Annotated[bool, pydantic.Strict()]
Inference = Literal["auto", "exact", "mean_field"]
DEFAULT_ITERATIONS = 8


class Precision(Record):
    """A precision: fixed at `value`, or inferred with `value` as its prior mean."""

    value: Entry = 1.0
    inferred: Switch = False
    memory: Entry | None = None
    """Steps over which an inferred precision forgets its evidence; 100 if not given."""

    @pydantic.model_validator(mode="after")
    def _memory_needs_inference(self) -> Self:
        if self.memory is not None and not self.inferred:
            raise InputError("does nothing unless `inferred` is true.", ("memory",))
        return self


PrecisionField = Annotated[Precision, shorthand("value", Precision)]


class Learning(Record):
    """Dirichlet learning of a table."""

    counts: Written = None
    """The prior counts, as a table. The agent starts from these and the process keeps its own."""
    confidence: Entry | None = None
    """Instead of `counts`: start from the table itself, with this many counts in each column."""
    rate: Entry = 1.0
    forgetting: Entry = 0.0
    """The share of the counts gained so far that is lost at each update."""
    when: Literal["step", "trial"] | None = None
    """Update at every step (the default), or at the end of each trial (always so for D)."""
    novelty: Switch | None = None
    """Whether G rewards learning about this table. A and B do unless this is false."""

    @pydantic.model_validator(mode="after")
    def _one_prior(self) -> Self:
        if (self.counts is None) == (self.confidence is None):
            raise InputError("give either `counts` or `confidence`.")
        return self


class Preferences(Record):
    """Preferred outcomes. Entries may read `step`, `trial_step` and `lookahead` (1 = next step)."""

    log: Written = None
    """Log preferences in nats, up to a constant."""
    probabilities: Written = None
    parents: Names = ()
    """Factors that they depend on: they become Σ_s p(o | s) q(s), with q as it is now."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _say_which(cls, data: Any) -> Any:
        forms = (
            [data.get(key) for key in ("log", "probabilities")] if isinstance(data, Mapping) else []
        )
        misspelt = isinstance(data, Mapping) and set(data) - set(cls.model_fields)
        if not misspelt and sum(form is not None for form in forms) != 1:
            raise InputError("say what these are: write {log: [...]} or {probabilities: [...]}.")
        return data


class Factor(Record):
    """A hidden state that a level holds beliefs about."""

    states: Labels
    parents: Names | None = None
    """Factors of this level whose last states it depends on; itself if not given."""
    controls: Names = ()
    """Controls of any level that it depends on."""
    B: Written = "identity"
    """Transitions: (next state, *parents, *controls)."""
    D: Written = "uniform"
    """The belief at the start."""
    gamma_B: PrecisionField = Precision()
    learn_B: Learning | None = None
    learn_D: Learning | None = None
    real: Switch = True
    """False if it is only believed in, and the process has no such state."""
    persistent: Switch = False
    """True if it carries on from one trial to the next."""


class Modality(Record):
    """Something that a level observes."""

    outcomes: Labels
    parents: Names | None = None
    """Factors of this level that it depends on; all of them if not given."""
    A: Written
    """The likelihood: (outcome, *parents)."""
    C: Preferences | None = None
    gamma_A: PrecisionField = Precision()
    gamma_C: PrecisionField = Precision()
    gate: Entry = 1.0
    """From 0 to 1: multiplies its log likelihood and its terms in G."""
    learn_A: Learning | None = None


class Control(Record):
    """A choice that a level makes at every step."""

    actions: Labels
    habit: Written = None
    """The prior over its actions at each step of a policy; uniform if not given."""


class Search(Record):
    """Sophisticated inference: planning that branches on outcomes."""

    prune_actions: Entry = 1 / 16
    """An action whose probability one step ahead is at most this is not followed."""
    prune_outcomes: Entry = 1 / 16
    """An outcome whose probability is at most this is not followed."""


class Level(Record):
    """One partially observed Markov decision process."""

    factors: Annotated[dict[Name, Factor], pydantic.Field(min_length=1)]
    modalities: dict[Name, Modality] = {}
    controls: dict[Name, Control] = {}
    horizon: Entry = 1.0
    """Steps planned ahead; 0 acts from habit. A parameter here must be structural."""
    policies: Written = None
    """A list of the policies to score, each a list of steps with one action per control."""
    sophisticated: Search | None = None
    E: Written = None
    """A prior over whole policies, in place of the controls' habits."""
    gamma_E: Entry = 1.0
    """The habit's strength: E is raised to this power."""
    gamma_G: PrecisionField = Precision()
    action_precision: Entry = 1.0
    """Actions are drawn from the policy posterior to this power: 1e6 takes the best."""
    learn_E: Learning | None = None
    inference: Inference = "auto"
    """How coupled factors are inferred. auto is exact up to 1,024 joint states."""
    iterations: Annotated[int, pydantic.Field(strict=True, ge=1, le=1000)] = DEFAULT_ITERATIONS
    """Rounds of mean-field updates."""


class Link(Record):
    """Lets a factor scale a precision or gate of a level beneath it: γ = tonic × gain."""

    factor: Name
    sets: Literal["gamma_A", "gamma_B", "gamma_C", "gamma_G", "gate"]
    of: Annotated[Names, pydantic.Field(min_length=1)]
    """The modalities, factors (γB) or levels (γG) whose value it scales."""
    gains: tuple[Entry, ...]
    """One for each state of the factor."""
    source: Literal["true_state", "belief"] = "true_state"
    message: Literal["evidence", "charge"] | None = None
    """What is sent up to the factor."""
    shapes_process: Switch = False
    """True if the gain also scales the process's own γA or γB, so the signal itself changes."""


class TrueFactor(Record):
    """How a state really moves. Whatever is not given is as the agent's model has it."""

    states: Labels | None = None
    """Needed only for a state that the agent does not know of."""
    parents: Names | None = None
    """Any true states."""
    controls: Names | None = None
    B: Written = None
    D: Written = None
    gamma_B: Entry = 1.0
    persistent: Switch | None = None


class TrueModality(Record):
    """How an outcome is really drawn. Whatever is not given is as the agent's model has it."""

    parents: Names | None = None
    A: Written = None
    gamma_A: Entry = 1.0


class Process(Record):
    """Where the world, and the agent's own mind, differ from the agent's untempered tables."""

    factors: dict[Name, TrueFactor] = {}
    modalities: dict[Name, TrueModality] = {}

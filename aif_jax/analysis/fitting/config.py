"""The keys of a fit's config."""

import itertools
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import BeforeValidator, Field

from aif_jax.analysis.fitting.priors import Prior
from aif_jax.errors import InputError
from aif_jax.generative.description import Entry, Number, Record
from aif_jax.sweeps.config import Count, Text, Whole

MAX_PARAMETERS = 12
MAX_PARTICLES = 4096
KINDS = ("observation", "action", "state", "report", "rating")

Label = Annotated[
    str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)
]


class Column(Record):
    """What one column of the data records."""

    observation: Label | None = None
    """A modality: what the agent saw."""
    action: Label | None = None
    """A control: what the agent did."""
    state: Label | None = None
    """A factor: what was truly so, whatever the agent saw of it."""
    report: Annotated[dict[Label, Entry], Field(min_length=2, max_length=100)] | None = None
    """Each answer to a probe, with an expression for its weight."""
    rating: Entry | None = None
    """An expression from 0 to 1, which is reported on the scale of `answers`."""
    answers: Annotated[tuple[Label, ...], Field(min_length=2, max_length=100)] | None = None
    noise: Entry | None = None
    """The scale of the logistic noise on a rating; 0.1 if not given."""
    every: Count | None = None
    """Simulated participants are probed on every so many trials."""
    step: Annotated[Whole, Field(ge=0)] = 0
    """The step within the trial. An observation may be one past its end: the trial's result."""
    labels: dict[Label, Label | None] = {}
    """What the file writes, with the model's label for it, or null for a missing value."""
    blank: Literal["unseen", "unknown"] | None = None
    """An empty observation: the agent saw nothing (the default), or the record of it is lost."""

    @pydantic.model_validator(mode="after")
    def _check_keys(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise InputError(f"give exactly one of {', '.join(KINDS)}.")
        only_for = {"answers": ("rating",), "noise": ("rating",), "blank": ("observation",)}
        for key, kinds in (only_for | {"every": ("report", "rating")}).items():
            if getattr(self, key) is not None and self.kind not in kinds:
                raise InputError(f"does nothing without `{kinds[0]}`.", (key,))
        if self.kind == "rating" and (not self.answers or len({*self.answers}) < len(self.answers)):
            raise InputError("a rating needs `answers`, each listed once, from lowest to highest.")
        if isinstance(self.noise, float) and self.noise <= 0:
            raise InputError("must be above 0.", ("noise",))
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @property
    def weights(self) -> dict[str, Entry]:
        """The weight of each answer to a probe. A rating is an ordered logit with even bins."""
        if self.answers is None:
            return self.report or {}
        count, noise = len(self.answers), f"max({0.1 if self.noise is None else self.noise}, 1e-6)"
        cuts = [None, *(k / count for k in range(1, count)), None]
        weights: dict[str, Entry] = {}
        # As a product, σ(a) − σ(b) stays accurate far out in the tails.
        for answer, (low, high) in zip(self.answers, itertools.pairwise(cuts), strict=True):
            weight = f"(1 - exp(-{1 / count} / {noise}))" if low and high else "1"
            for cut, sign in ((low, "-"), (high, "")):
                if cut:
                    weight += f" / (1 + exp(min({sign}(({self.rating}) - {cut}) / {noise}, 30)))"
            weights[answer] = weight
        return weights


class Alternative(Record):
    """Another model of the same data, as changes to the config's own."""

    model: Any = None
    params: dict[str, Number] = {}
    fit: dict[str, Prior] = {}
    columns: dict[Label, Column] = {}


class Design(Record):
    """The size of a simulated experiment."""

    participants: Annotated[Whole, Field(ge=4, le=100_000)] = 100
    trials: Count = 400


class Config(Record):
    """What to fit, and to which columns."""

    title: Text | None = None
    name: Text = "full"
    """What to call this model beside its alternatives."""
    model: Any
    params: dict[str, Number] = {}
    fit: dict[str, Prior]
    columns: dict[Label, Column]
    participant: Label = "participant"
    trial: Label = "trial"
    gaps: Literal["refuse", "unknown", "close"] = "refuse"
    """Trial numbers that have no row: an error, trials of which nothing is known, or no trials."""
    alternatives: Annotated[dict[Text, Alternative], Field(max_length=10)] = {}
    identifiable: tuple[str, ...] = ()
    """Parameters that the design is expected to recover, named before trying."""
    design: Design = Design()
    method: Literal["auto", "nuts"] = "auto"
    interval: Annotated[Number, Field(ge=0.5, le=0.99)] = 0.9
    effective_points: Annotated[Whole, Field(ge=20, le=10_000)] = 200
    """Sampling goes on until each participant's weighted points are worth this many draws."""
    starts: Annotated[Whole, Field(ge=1, le=32)] = 4
    particles: Annotated[Whole, Field(ge=2, le=MAX_PARTICLES)] | None = None
    """By default, as many as each participant's likelihood needs."""
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 0

    @pydantic.model_validator(mode="before")
    @classmethod
    def _drop_empty_keys(cls, data: Any) -> Any:
        optional = ("params", "alternatives", "identifiable", "design")
        if not isinstance(data, dict):
            return data
        return {key: v for key, v in data.items() if v is not None or key not in optional}

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.particles and self.particles.bit_count() != 1:
            raise InputError("use a power of 2, such as 128.", ("particles",))
        if self.name in self.alternatives:
            raise InputError("the config's own model has this name.", ("alternatives", self.name))
        for index, name in enumerate(self.identifiable):
            if name not in self.fit:
                raise InputError(f"'{name}' is not under `fit`.", ("identifiable", index))
        return self

"""The keys of a sweep's config."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike, NDArray
from pydantic import BeforeValidator, Discriminator, Field, Strict, Tag

from aif_jax.errors import InputError, Location
from aif_jax.generative.description import Measure, Number, Record, Regime, shorthand

MAX_AGENTS = 1_000_000


def _whole(value: Any) -> Any:
    """Let 1e4 stand for 10000."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Whole = Annotated[int, Strict(), BeforeValidator(_whole)]
Count = Annotated[Whole, Field(ge=1, lt=2**31)]
Text = Annotated[str, Field(coerce_numbers_to_str=True, max_length=200)]


class Interval(Record):
    """The values between two ends."""

    start: Number = Field(alias="from")
    stop: Number = Field(alias="to")
    scale: Literal["linear", "log"] = "linear"

    def at(self, fraction: ArrayLike) -> NDArray[np.float64]:
        """Return the values that lie these fractions of the way along."""
        fraction = np.asarray(fraction, float)
        if self.scale == "log":
            return self.start ** (1 - fraction) * self.stop**fraction
        return self.start * (1 - fraction) + self.stop * fraction

    @pydantic.model_validator(mode="after")
    def _check_ends(self) -> Self:
        for key, end in (("from", self.start), ("to", self.stop)):
            if self.scale == "log" and end <= 0:
                problem = f"a log scale cannot reach {end:g}. Use a number above 0."
                raise InputError(problem, (key,))
        if self.start == self.stop:
            raise InputError("'from' equals 'to'. Give one value under params instead.", ("to",))
        return self


class Range(Interval):
    """Evenly spaced values, both ends included."""

    points: Annotated[Whole, Field(ge=2)]

    def __len__(self) -> int:
        return self.points


def _distinct(values: tuple[float, ...]) -> tuple[float, ...]:
    if not values:
        raise InputError("the list is empty. Give at least one value.")
    unique, counts = np.unique(values, return_counts=True)
    if counts.max() > 1:
        raise InputError(f"{unique[counts.argmax()]:g} is listed twice. Remove one.")
    return values


_Values = Annotated[
    tuple[Number, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, int | float) else value),
    pydantic.AfterValidator(_distinct),
]
Axis = Annotated[
    Annotated[Range, Tag("(range)")] | Annotated[_Values, Tag("(list)")],
    Discriminator(lambda value: "(range)" if isinstance(value, Mapping | Range) else "(list)"),
]


class Case(Record):
    """One listed setting: a label, and any parameters."""

    model_config = pydantic.ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Number] = Field(init=False)  # pyright: ignore[reportIncompatibleVariableOverride]
    label: Text | None = None

    @property
    def params(self) -> dict[str, float]:
        return self.__pydantic_extra__


class Sample(Record):
    """Points spread through a box of parameters."""

    method: Literal["sobol", "latin_hypercube", "sensitivity"] = "sobol"
    points: Annotated[Whole, Field(ge=2)]
    ranges: Annotated[dict[str, Interval], Field(min_length=1)]

    @property
    def size(self) -> int:
        return self.points * (len(self.ranges) + 2 if self.method == "sensitivity" else 1)

    @pydantic.model_validator(mode="after")
    def _check_balance(self) -> Self:
        if self.method != "latin_hypercube" and self.points.bit_count() != 1:
            above = 2 ** self.points.bit_length()
            problem = f"a Sobol sample is even only at a power of 2. Use {above // 2} or {above}."
            raise InputError(problem, ("points",))
        return self


class Refine(Record):
    """Simulate a coarse part of the grid, then only the cells on borders between regimes."""

    levels: Annotated[Whole, Field(ge=1, le=12)] = 3
    """The first pass takes every 2**levels-th value of each range."""


class Cluster(Record):
    """A job array, and what each of its jobs asks for."""

    executor: Literal["slurm", "local"] = "slurm"
    jobs: Annotated[Whole, Field(ge=1, le=1000)] = 8
    gpus: Annotated[Whole, Field(ge=0)] = 1
    cpus: Count = 4
    memory_gb: Annotated[Number, Field(gt=0)] = 8.0
    minutes: Count = 240
    partition: str | None = None
    account: str | None = None
    options: dict[str, str | int | bool] = {}
    """Further sbatch options, such as qos or constraint."""

    @property
    def device(self) -> Literal["cpu", "gpu"]:
        return "gpu" if self.gpus else "cpu"


class Config(Record):
    """What to simulate. Cells are the product of the cases, the sample and the grid."""

    title: Text | None = None
    model: Any
    params: dict[str, Number] = {}
    schedules: dict[str, Any] = {}
    measures: dict[str, Annotated[Measure, shorthand("value", Measure)]] = {}
    regimes: tuple[Regime, ...] | None = None
    sweep: dict[str, Axis] = {}
    cases: tuple[Case, ...] = ()
    sample: Sample | None = None
    refine: Refine | None = None
    agents: Annotated[Whole, Field(ge=1, le=MAX_AGENTS)] = 32
    steps: Count = 400
    burn_in: Annotated[Whole, Field(ge=0)] = 0
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 0
    store: Literal["agents", "cells"] = "agents"
    chunk_cells: Count | None = None
    cluster: Cluster | None = None

    def as_data(self) -> dict[str, Any]:
        """Return the config as JSON data that validates to it again."""
        return self.model_dump(mode="json", by_alias=True)

    @property
    def case_labels(self) -> list[str]:
        return [case.label or f"case {index + 1}" for index, case in enumerate(self.cases)]

    def places(self) -> list[tuple[str, Location]]:
        """Return each parameter that is given a value, with the key that gives it."""
        ranges = self.sample.ranges if self.sample else {}
        cases = reversed(list(enumerate(self.cases)))
        first_case = {name: index for index, case in cases for name in case.params}
        return [
            *((name, ("params", name)) for name in self.params),
            *((name, ("cases", index, name)) for name, index in sorted(first_case.items())),
            *((name, ("sample", "ranges", name)) for name in ranges),
            *((name, ("sweep", name)) for name in self.sweep),
        ]

    @pydantic.model_validator(mode="before")
    @classmethod
    def _drop_empty_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in _MAY_BE_EMPTY}

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.burn_in >= self.steps:
            problem = f"{self.burn_in} leaves none of the {self.steps} steps to measure."
            raise InputError(f"{problem} Lower burn_in or raise steps.", ("burn_in",))
        seen: dict[str, Location] = {}
        for name, place in self.places():
            # Under params, a value serves the cases that do not give their own.
            if name in seen and (seen[name][0], place[0]) != ("params", "cases"):
                raise InputError(f"it is also set under {seen[name][0]}. Keep one.", place)
            seen[name] = place
        if len(set(self.case_labels)) < len(self.cases):
            raise InputError("two cases have the same label. Rename one.", ("cases",))
        has_range = any(isinstance(axis, Range) for axis in self.sweep.values())
        if self.refine and (self.cases or self.sample or not has_range):
            problem = "it needs a grid with a {from, to, points} range, and no cases or sample."
            raise InputError(problem, ("refine",))
        if self.sample and self.sample.method == "sensitivity" and (self.cases or self.sweep):
            problem = "it stands alone. Move the other swept parameters into its ranges."
            raise InputError(problem, ("sample", "method"))
        return self


_MAY_BE_EMPTY = ("params", "schedules", "measures", "sweep", "cases")

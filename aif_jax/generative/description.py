"""What every sweepable model declares: its parameters, its measures and its regimes."""

import functools
import graphlib
import hashlib
import itertools
import keyword
import math
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike, NDArray

from aif_jax.errors import InputError, unknown
from aif_jax.generative import expressions
from aif_jax.generative.files import validated


class _ExplainsErrors(type(pydantic.BaseModel)):
    if not TYPE_CHECKING:

        def __call__(cls, **data: Any) -> Any:
            """Raise one `InputError` for data built in Python, as for data from a file."""
            return validated(cls, data)


class Record(pydantic.BaseModel, metaclass=_ExplainsErrors):
    """Frozen, validated data that refuses unknown keys."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


def checked_entry(value: Any) -> float | str:
    """Return a finite number or a well-formed expression."""
    if isinstance(value, str):
        expressions.names(value)
        return value
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating):
        raise InputError(f"expected a number or an expression, not {value!r}.")
    if not math.isfinite(value):
        raise InputError(f"expected a finite number, not {value}.")
    return float(value)


Entry = Annotated[float | str, pydantic.BeforeValidator(checked_entry)]
"""A number, a parameter's name, or arithmetic on them."""

Number = Annotated[float, pydantic.Strict()]
_Canonical = Annotated[str, pydantic.BeforeValidator(expressions.canonical)]


CLOCK = ("step", "trial", "trial_step")
"""Names that any entry may read: the step and the trial from 0, and the step within the trial."""


def shorthand(key: str, record: type[Record]) -> Any:
    """Let a bare entry stand for a record with only this key."""
    return pydantic.BeforeValidator(
        lambda value: value if isinstance(value, Mapping | Record) else {key: value},
        json_schema_input_type=float | str | record,
    )


class Schedule(Record):
    """Values over time. The first holds before its step, and the last after its own."""

    at: Annotated[tuple[pydantic.StrictInt, ...], pydantic.Field(min_length=1, max_length=256)]
    """Steps, in rising order."""
    values: tuple[Entry, ...]
    shape: Literal["step", "ramp"] = "step"
    """Jump to each value at its step, or move to it in a straight line."""

    @pydantic.model_validator(mode="after")
    def _check_points(self) -> Self:
        if len(self.values) != len(self.at):
            raise InputError(f"give one value for each of the {len(self.at)} steps.", ("values",))
        if self.at[0] < 0 or any(a >= b for a, b in itertools.pairwise(self.at)):
            raise InputError("steps must be 0 or more, and rise.", ("at",))
        return self

    def evaluate(self, values: Mapping[str, Any], xp: Any) -> Any:
        """Return the value at `values["step"]`."""
        step = values["step"]
        levels = [expressions.evaluate(value, values, xp) for value in self.values]
        current = levels[0]
        for (start, stop), target in zip(itertools.pairwise(self.at), levels[1:], strict=True):
            if self.shape == "ramp":
                share = xp.clip((step - start) / (stop - start), 0, 1)
                current = (1 - share) * current + share * target
            else:
                current = xp.where(step >= stop, target, current)
        return current


class Parameter(Record):
    """A number that can be set or swept."""

    default: Entry
    """A number, or an expression in other parameters that it follows unless it is set."""
    schedule: Schedule | None = None
    """Values over time, in place of the default."""
    min: Number | None = None
    max: Number | None = None
    structural: bool = False
    """A whole number that shapes the compiled program, so each value compiles once."""
    symbol: str | None = None
    """How figures label it."""
    about: str = ""

    @property
    def reads(self) -> frozenset[str]:
        """The names that its value follows while it is not set."""
        if self.schedule is None:
            return expressions.names(self.default)
        return frozenset({"step"}).union(*map(expressions.names, self.schedule.values))


class Measure(Record):
    """One agent's mean of `value` over the measured steps, or that over its mean of `per`."""

    value: Entry
    per: Entry | None = None
    summed: pydantic.StrictBool = False
    """True for a count: the sum over the steps, not the mean."""
    unit: str = ""
    about: str = ""


class Regime(Record):
    """A name for the cells whose means meet `when` and no earlier rule."""

    name: str
    when: Entry | None = None
    """None matches every cell that is left."""
    about: str = ""


class Description(Record):
    """A model that can be simulated and swept. Two are equal when their data are equal."""

    name: str = "model"
    about: str = ""
    parameters: dict[_Canonical, Annotated[Parameter, shorthand("default", Parameter)]] = {}
    measures: dict[str, Annotated[Measure, shorthand("value", Measure)]] = {}
    regimes: tuple[Regime, ...] = ()
    """Rules on a cell's means. The first that is met names the cell."""

    @functools.cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.fingerprint == self.fingerprint

    def replace(self, **fields: Any) -> Self:
        """Return a validated copy with some fields changed."""
        current = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**(current | fields))

    def with_defaults(self, **defaults: float) -> Self:
        """Return a copy in which these parameters have other defaults."""
        self.check(defaults, must_be_read=False)
        return self._with_parameter_field("default", defaults)

    def with_schedules(self, schedules: Mapping[str, Any]) -> Self:
        """Return a copy in which these parameters change over time. See `Schedule`."""
        checked = {}
        for name, schedule in schedules.items():
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters, (name,))
            try:
                checked[name] = validated(Schedule, schedule)
            except InputError as error:
                raise error.under(name) from None
        try:
            return self._with_parameter_field("schedule", checked)
        except InputError as error:
            path = error.path[1:2] if error.path[:1] == ("parameters",) else error.path
            raise InputError(error.problem, path) from None

    def _with_parameter_field(self, field: str, values: Mapping[str, Any]) -> Self:
        changed = {name: dict(self.parameters[name]) | {field: v} for name, v in values.items()}
        return self.replace(parameters=self.parameters | changed) if changed else self

    @functools.cached_property
    def parameter_order(self) -> tuple[str, ...]:
        """The parameters, each after those that it follows."""
        reads = {name: sorted(p.reads - set(CLOCK)) for name, p in self.parameters.items()}
        for name, others in reads.items():
            for other in sorted(set(others) - set(reads)):
                raise unknown("parameter", other, reads, ("parameters", name))
        try:
            return tuple(graphlib.TopologicalSorter(reads).static_order())
        except graphlib.CycleError as error:
            circle = " -> ".join(error.args[1])
            raise InputError(f"defaults follow each other: {circle}.", ("parameters",)) from None

    def sources(self, names: Iterable[str], given: Collection[str] = ()) -> frozenset[str]:
        """Return `names` and all that they follow, stopping at the parameters that are given."""
        found = set(names)
        for name in reversed(self.parameter_order):
            if name in found and name not in given:
                found |= self.parameters[name].reads
        return frozenset(found)

    def resolve(self, params: Mapping[str, Any], xp: Any = np) -> dict[str, Any]:
        """Return every parameter's value: the one given, or else its schedule's or its default.

        The time is step 0 unless `params` also holds the names of `CLOCK`.
        """
        values = dict.fromkeys(CLOCK, 0.0) | dict(params)
        for name in self.parameter_order:
            if name not in values:
                parameter = self.parameters[name]
                module = module_for(parameter.reads, values, xp)
                values[name] = (
                    parameter.schedule.evaluate(values, module)
                    if parameter.schedule
                    else expressions.evaluate(parameter.default, values, module)
                )
        return values

    @functools.cached_property
    def reads(self) -> frozenset[str]:
        """The names that the simulation reads."""
        return frozenset(self.parameters)

    def structure(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Return the structural ones among `params`."""
        return {name: value for name, value in params.items() if self.parameters[name].structural}

    def by_structure(
        self, params: Mapping[str, ArrayLike], agents: int
    ) -> list[tuple[dict[str, float], NDArray[np.int_]]]:
        """Return each distinct set of structural values, with the agents that have it."""
        structure = self.structure(params)
        if not any(np.ndim(value) for value in structure.values()):
            return [({name: float(value) for name, value in structure.items()}, np.arange(agents))]
        columns = np.stack([np.broadcast_to(value, agents) for value in structure.values()], 1)
        rows, row_of = np.unique(columns, axis=0, return_inverse=True)
        return [
            (dict(zip(structure, map(float, row), strict=True)), np.flatnonzero(row_of == index))
            for index, row in enumerate(rows)
        ]

    def check(self, params: Mapping[str, ArrayLike], *, must_be_read: bool = True) -> None:
        """Refuse parameter values that this model cannot run with.

        Each value is a scalar or a vector, and vectors have one length. An error's path starts
        with the parameter's name where one parameter is to blame.
        """
        for name in params:
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters, (name,))
            if self.parameters[name].schedule:
                raise InputError("has a schedule, so it cannot also be set or swept.", (name,))
            if must_be_read and name not in self.sources(self.reads, params):
                raise InputError("does nothing in this model: no entry reads it.", (name,))
        given = {name: _numbers(name, value) for name, value in params.items()}
        for step in self._steps_to_check():
            values = self.resolve(given | self.clock(step, self.resolve(given)))
            for name in dict.fromkeys([*given, *self.parameters]):
                _check_range(name, self.parameters[name], np.asarray(values[name]))
            self._check_values(values, frozenset(given))

    def clock(self, step: Any, values: Mapping[str, Any], xp: Any = np) -> dict[str, Any]:
        """Return the names of `CLOCK` at a step. Without trials, the run is one trial."""
        return {"step": step * 1.0, "trial": 0.0, "trial_step": step * 1.0}

    def _check_defaults(self) -> None:
        try:
            self.check({})
        except InputError as error:
            named = len(error.path) == 1 and error.path[0] in self.parameters
            raise (error.under("parameters") if named else error) from None

    def _steps_to_check(self) -> list[int]:
        """Return the steps at which values are checked: each turning point of a schedule."""
        schedules = [p.schedule for p in self.parameters.values() if p.schedule]
        return sorted({0}.union(*(schedule.at for schedule in schedules)))

    def _check_values(self, values: Mapping[str, Any], given: frozenset[str]) -> None:
        """Refuse what ranges alone cannot: a subclass's own conditions on its parameters."""

    @pydantic.model_validator(mode="after")
    def _check_names(self) -> Self:
        structural = {name for name in self.parameter_order if self.parameters[name].structural}
        for name, parameter in self.parameters.items():
            if not name.isidentifier() or keyword.iskeyword(name) or name in (*CLOCK, "lookahead"):
                raise InputError("a parameter cannot have this name.", ("parameters", name))
            if parameter.structural and not parameter.reads <= structural:
                problem = (
                    "is structural, so it can neither change over time nor follow one that can."
                )
                raise InputError(problem, ("parameters", name))
        for index, regime in enumerate(self.regimes):
            for name in sorted(expressions.names(regime.when or 0) - set(self.measures)):
                raise unknown("measure", name, self.measures, ("regimes", index, "when"))
        return self


def module_for(names: frozenset[str], values: Mapping[str, Any], xp: Any) -> Any:
    """Return numpy if all these values are known now, so that they fold into constants."""
    known = int | float | np.ndarray | np.generic
    return np if all(isinstance(values.get(name, 0), known) for name in names) else xp


def _numbers(name: str, value: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(value)
    if array.dtype.kind not in "iuf" or array.ndim > 1:
        shown = f"an array of shape {array.shape}" if array.ndim > 1 else repr(value)[:60]
        raise InputError(f"expected a number or one number per agent, not {shown}.", (name,))
    return array.astype(np.float64)


def _check_range(name: str, parameter: Parameter, value: NDArray[np.float64]) -> None:
    low, high = parameter.min, parameter.max
    conditions = [
        (np.abs(value) < 1e30, "Use a finite number below 1e30."),
        (low is None or value >= low, f"Use {low or 0:g} or more."),
        (high is None or value <= high, f"Use {high or 0:g} or less."),
        (not parameter.structural or value == np.round(value), "Use a whole number."),
    ]
    for met, advice in conditions:
        if not np.all(met):
            raise InputError(f"{value[~np.asarray(met)][0]:g} is out of range. {advice}", (name,))

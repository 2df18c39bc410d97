"""What every sweepable model declares: its parameters, its measures and its regimes."""

import functools
import graphlib
import hashlib
import math
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike, NDArray

from aif_jax.errors import InputError, unknown
from aif_jax.generative import expressions


class Record(pydantic.BaseModel):
    """Frozen, validated data that refuses unknown keys."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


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


def shorthand(key: str) -> Any:
    """Let a bare value stand for `{key: value}`."""
    return pydantic.BeforeValidator(
        lambda value: value if isinstance(value, Mapping | Record) else {key: value}
    )


class Parameter(Record):
    """A number that can be set or swept."""

    default: Entry
    """A number, or an expression in other parameters that it follows unless it is set."""
    min: Number | None = None
    max: Number | None = None
    structural: bool = False
    """A whole number that shapes the compiled program, so each value compiles once."""
    symbol: str | None = None
    """How figures label it."""
    about: str = ""


class Measure(Record):
    """One agent's mean of `value` over the measured steps, or that over its mean of `per`."""

    value: Entry
    per: Entry | None = None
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
    parameters: dict[str, Annotated[Parameter, shorthand("default")]] = {}
    measures: dict[str, Annotated[Measure, shorthand("value")]] = {}
    regimes: tuple[Regime, ...] = ()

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
        self.check(defaults)
        changed = {
            name: self.parameters[name].model_copy(update={"default": checked_entry(value)})
            for name, value in defaults.items()
        }
        return self.replace(parameters=self.parameters | changed) if changed else self

    @functools.cached_property
    def parameter_order(self) -> tuple[str, ...]:
        """The parameters, each after those that its default reads."""
        reads = {name: sorted(expressions.names(p.default)) for name, p in self.parameters.items()}
        for name, others in reads.items():
            for other in set(others) - set(reads):
                raise unknown("parameter", other, reads, ("parameters", name, "default"))
        try:
            return tuple(graphlib.TopologicalSorter(reads).static_order())
        except graphlib.CycleError as error:
            circle = " -> ".join(error.args[1])
            raise InputError(f"defaults follow each other: {circle}.", ("parameters",)) from None

    def resolve(self, params: Mapping[str, Any], xp: Any = np) -> dict[str, Any]:
        """Return every parameter's value: the one given, or else its default."""
        values = dict(params)
        for name in self.parameter_order:
            if name not in values:
                default = self.parameters[name].default
                module = module_for(expressions.names(default), values, xp)
                values[name] = expressions.evaluate(default, values, module)
        return values

    def check(self, params: Mapping[str, ArrayLike]) -> None:
        """Refuse parameter values that this model cannot run with.

        Each value is a scalar or a vector, and vectors have one length. An error's path starts
        with the parameter's name where one parameter is to blame.
        """
        for name in params:
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters, (name,))
        given = {name: _numbers(name, value) for name, value in params.items()}
        values = self.resolve(given)
        for name in dict.fromkeys([*given, *values]):
            _check_range(name, self.parameters[name], np.asarray(values[name]))
        self._check_values(values, frozenset(given))

    def _check_values(self, values: Mapping[str, Any], given: frozenset[str]) -> None:
        """Refuse what ranges alone cannot: a subclass's own conditions on its parameters."""

    @pydantic.model_validator(mode="after")
    def _check_regimes(self) -> Self:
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

"""Priors by name, and the space in which every one of them is a standard normal."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic
from numpy.typing import NDArray
from scipy import special, stats

from aif_jax.errors import InputError
from aif_jax.generative.description import Number, Parameter, Record

Floats = NDArray[np.floating[Any]]
Positive = Annotated[Number, pydantic.Field(gt=0)]

_KEYS = {
    "lognormal": ("median", "sigma"),
    "normal": ("mean", "sd"),
    "uniform": ("min", "max"),
    "loguniform": ("min", "max"),
    "beta": ("a", "b"),
    "gamma": ("shape", "rate"),
}
_KNOTS = np.linspace(-7, 7, 3585)
"""Standard scores at which a prior's quantiles are tabled. Beyond them lies 3e-12 of its mass."""


class Prior(Record):
    """A distribution, cut off at `min` and `max`, or else at the parameter's own limits."""

    prior: Literal["lognormal", "normal", "uniform", "loguniform", "beta", "gamma"]
    min: Number | None = None
    max: Number | None = None
    median: Positive | None = None
    sigma: Annotated[Positive, pydantic.Field(le=4)] | None = None
    mean: Number | None = None
    sd: Positive | None = None
    a: Positive | None = None
    b: Positive | None = None
    shape: Positive | None = None
    rate: Positive | None = None

    @pydantic.model_validator(mode="after")
    def _check_keys(self) -> Self:
        needed, given = _KEYS[self.prior], self.model_dump(exclude_none=True)
        takes = f"A {self.prior} prior takes {' and '.join(needed)}."
        for key in given.keys() - {"prior", "min", "max", *needed}:
            raise InputError(f"does nothing here. {takes}", (key,))
        for key in set(needed) - given.keys():
            raise InputError(f"the key '{key}' is missing. {takes}")
        if given.get("min", -math.inf) >= given.get("max", math.inf):
            raise InputError("must be above min. To fix a parameter, use `params`.", ("max",))
        if self.prior == "loguniform" and given["min"] <= 0:
            raise InputError("a log scale needs a number above 0.", ("min",))
        return self

    @property
    def is_logarithmic(self) -> bool:
        """Whether values are plotted and correlated as logarithms."""
        return self.prior in ("lognormal", "loguniform", "gamma")

    def quantiles(self, parameter: Parameter) -> Floats:
        """Return the value at each knot."""
        lowest, highest = _or(parameter.min, -math.inf), _or(parameter.max, math.inf)
        low, high = _or(self.min, lowest), _or(self.max, highest)
        for key, end in (("min", low), ("max", high)):
            if not lowest <= end <= highest:
                problem = f"{end:g} is outside the model's range, {lowest:g} to {highest:g}."
                raise InputError(problem, (key,))
        whole = self._uncut()
        below, above = whole.cdf(low), whole.sf(high)
        if (mass := 1 - below - above) < 1e-6:
            raise InputError(f"this prior has next to no mass from {low:g} to {high:g}.")
        tail = mass * special.ndtr(-abs(_KNOTS))
        values = np.where(_KNOTS < 0, whole.ppf(below + tail), whole.isf(above + tail))
        return np.clip(values, low, high)

    def _uncut(self) -> Any:
        first, second = (getattr(self, key) for key in _KEYS[self.prior])
        match self.prior:
            case "lognormal":
                return stats.lognorm(second, scale=first)
            case "uniform":
                return stats.uniform(first, second - first)
            case "gamma":
                return stats.gamma(first, scale=1 / second)
        families = {"normal": stats.norm, "loguniform": stats.loguniform, "beta": stats.beta}
        return families[self.prior](first, second)


def _or(value: float | None, otherwise: float) -> float:
    return otherwise if value is None else value


@dataclasses.dataclass(frozen=True, eq=False)
class Space:
    """The fitted parameters as standard scores z: a value is its prior's quantile at Φ(z).

    So one optimiser and one sampler serve all priors, and neither can step over a bound.
    """

    quantiles: Mapping[str, Floats]

    def __len__(self) -> int:
        return len(self.quantiles)

    def values(self, scores: Any, xp: Any = np) -> dict[str, Any]:
        """Return each parameter's values at scores (..., parameter)."""
        tables = enumerate(self.quantiles.items())
        return {name: xp.interp(scores[..., k], _KNOTS, table) for k, (name, table) in tables}

    def stacked(self, scores: Floats) -> Floats:
        """Return the values in the shape of `scores`."""
        return np.stack(list(self.values(scores).values()), -1)

    def slopes(self, scores: Floats) -> Floats:
        """Return d value / d score."""
        step = _KNOTS[1] - _KNOTS[0]
        return (self.stacked(scores + step) - self.stacked(scores - step)) / (2 * step)

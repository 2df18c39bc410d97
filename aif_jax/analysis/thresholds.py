"""Each regime's share of the design as each threshold in the rules moves."""

import ast
import copy
import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float

from aif_jax.analysis.regimes import Means, Rules, RuleSource
from aif_jax.analysis.summary import all_means
from aif_jax.generative import expressions
from aif_jax.sweeps.store import Store

if TYPE_CHECKING:
    import xarray as xr

_POINTS = 41
_MOVED = "_threshold"


@dataclasses.dataclass(frozen=True)
class _Threshold:
    label: str
    value: float
    compared: ast.expr
    """What the threshold is compared with."""
    rules: Rules
    """The rules, with the name `_MOVED` in place of this threshold."""


@dataclasses.dataclass(frozen=True)
class Curve:
    """The regimes' shares as one threshold moves."""

    label: str
    default: float
    values: Float[np.ndarray, " point"]
    shares: Float[np.ndarray, "point regime"]


def threshold_shares(folder: str | Path, *, rules: RuleSource = None) -> "xr.DataArray":
    """Return shares by (`threshold`, `point`, `regime`), among the cells that can be classified.

    One threshold moves at a time, across the values that the cells take. The coordinate `value`
    says where it is, and `default` where the rules have it.
    """
    import xarray as xr  # slow to import, and a report does without it

    store = Store.open(folder)
    ruled = Rules.of(store.outline, rules)
    found = curves(ruled, all_means(store, ruled.measures), store.design.weights)
    coordinates = {
        "threshold": [curve.label for curve in found],
        "regime": list(ruled.names[: ruled.invalid]),
        "default": ("threshold", [curve.default for curve in found]),
        "value": (("threshold", "point"), np.reshape([c.values for c in found], (-1, _POINTS))),
    }
    shares = np.reshape([curve.shares for curve in found], (-1, _POINTS, ruled.invalid))
    return xr.DataArray(shares, coordinates, ("threshold", "point", "regime"), "share")


def curves(rules: Rules, means: Means, weights: np.ndarray) -> list[Curve]:
    """Move each threshold in turn. `weights` says how many places each cell stands for."""
    valid = rules.classify(means, weights.shape) != rules.invalid
    means, weights = {name: values[valid] for name, values in means.items()}, weights[valid]
    found = []
    for threshold in _thresholds(rules) if valid.any() else ():
        values = _span(threshold, means)
        shares = _shares(threshold, values, means, weights)
        found.append(Curve(threshold.label, threshold.value, values, shares))
    return found


def _thresholds(rules: Rules) -> Iterator[_Threshold]:
    """Find each constant that a rule compares its measures with."""
    for index, (name, condition) in enumerate(rules.conditions.items()):
        tree = copy.deepcopy(expressions.parse(str(condition)))
        for node in [node for node in ast.walk(tree) if isinstance(node, ast.Compare)]:
            sides = [node.left, *node.comparators]
            for place, side in enumerate(sides):
                neighbour = place - 1 if place else 1
                if expressions.names(side) or not expressions.names(sides[neighbour]):
                    continue
                first, second = sorted((place, neighbour))
                pair = ast.Compare(sides[first], [node.ops[first]], [sides[second]])
                node.left, *node.comparators = [
                    *sides[:place],
                    ast.Name(_MOVED),
                    *sides[place + 1 :],
                ]
                regimes = list(rules.regimes)
                regimes[index] = regimes[index].model_copy(update={"when": ast.unparse(tree)})
                node.left, *node.comparators = sides
                value = float(expressions.evaluate(side, {}))
                label = f"{name}: {ast.unparse(pair)}"
                yield _Threshold(label, value, sides[neighbour], Rules(regimes))


def _span(threshold: _Threshold, means: Means) -> np.ndarray:
    """Return values that reach across the cells, with the threshold itself in the middle."""
    taken = np.asarray(expressions.evaluate(threshold.compared, means), float)
    ends = np.append(taken[np.isfinite(taken)], threshold.value * np.array([0.95, 1.05]))
    below, above = (
        np.linspace(threshold.value, end, _POINTS // 2 + 1) for end in (ends.min(), ends.max())
    )
    return np.concatenate([below[::-1], above[1:]])


def _shares(
    threshold: _Threshold, values: np.ndarray, means: Means, weights: np.ndarray
) -> np.ndarray:
    rules, regimes = threshold.rules, threshold.rules.invalid
    taken = 1.0 * expressions.evaluate(threshold.compared, means)
    # A cell has one regime while the threshold is below its value, one at it, and one above.
    below, at, above = (
        rules.first_met({**means, _MOVED: np.asarray(moved)}, weights.shape)
        for moved in (-np.inf, taken, np.inf)
    )

    def tally(codes: np.ndarray, first_point: np.ndarray | int) -> np.ndarray:
        bins = np.bincount(first_point * regimes + codes, weights, (len(values) + 1) * regimes)
        return bins.reshape(-1, regimes)

    changes = tally(below, 0)
    points = values.astype(taken.dtype)
    reached, passed = points.searchsorted(taken, "left"), points.searchsorted(taken, "right")
    for point, old, new in ((reached, below, at), (passed, at, above)):
        changes += tally(new, point) - tally(old, point)
    return np.cumsum(changes, axis=0)[:-1] / weights.sum()

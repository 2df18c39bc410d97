"""Each regime's share of the design as each threshold in the rules moves."""

import ast
import copy
import dataclasses
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray as xr

from aif_jax.analysis.regimes import Means, Rules, RuleSource
from aif_jax.analysis.summary import all_means
from aif_jax.generative import expressions
from aif_jax.sweeps.store import Store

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


def threshold_shares(folder: str | Path, *, rules: RuleSource = None) -> xr.DataArray:
    """Return shares by (`threshold`, `point`, `regime`), among the cells that can be classified.

    One threshold moves at a time, across the values that the cells take. The coordinate `value`
    says where it is, and `default` where the rules have it.
    """
    store = Store.open(folder)
    ruled = Rules.of(store.outline, rules)
    means = all_means(store, ruled.measures)
    valid = ruled.classify(means, (store.cells,)) != ruled.invalid
    means = {name: values[valid] for name, values in means.items()}
    thresholds = list(_thresholds(ruled)) if valid.any() else []
    values = np.array([_span(threshold, means) for threshold in thresholds]).reshape(-1, _POINTS)
    shares = np.zeros((*values.shape, ruled.invalid))
    for index, threshold in enumerate(thresholds):
        shares[index] = _shares(threshold, values[index], means, store.design.weights[valid])
    coordinates = {
        "threshold": [threshold.label for threshold in thresholds],
        "regime": list(ruled.names[: ruled.invalid]),
        "default": ("threshold", [threshold.value for threshold in thresholds]),
        "value": (("threshold", "point"), values),
    }
    return xr.DataArray(shares, coordinates, ("threshold", "point", "regime"), "share")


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

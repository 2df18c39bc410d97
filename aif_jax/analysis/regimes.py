"""Naming cells by rules on their means, and how close each cell is to each rule."""

import ast
import functools
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aif_jax.errors import InputError
from aif_jax.generative import expressions, files
from aif_jax.generative.description import Description, Regime
from aif_jax.sweeps import store

Means = Mapping[str, np.ndarray]
Codes = NDArray[np.int16]
RuleSource = str | Path | Sequence[Regime | Mapping[str, Any]] | None
"""A YAML file with a `regimes` key, a list of rules, or None for the sweep's own."""


class Rules:
    """An ordered list of regimes. A cell's code indexes `names`."""

    def __init__(self, regimes: Sequence[Regime]) -> None:
        self.regimes = tuple(regimes)
        self.conditions = {r.name: r.when for r in regimes if r.when is not None}
        left = [] if regimes and regimes[-1].when is None else [store.UNCLASSIFIED]
        self.names = (*(regime.name for regime in regimes), *left, store.INVALID, store.MISSING)
        self.invalid, self.missing = len(self.names) - 2, len(self.names) - 1
        self.measures = sorted(set().union(*map(expressions.names, self.conditions.values())))

    @classmethod
    def of(cls, outline: Description, source: RuleSource = None) -> "Rules":
        """Return the model's rules, or others checked against its measures."""
        if isinstance(source, str | Path):
            data = files.read_yaml(source)
            with files.located(source):
                if not isinstance(data, dict) or data.get("regimes") is None:
                    raise InputError("expected a 'regimes' key with a list of rules.")
                return cls.of(outline, list(np.atleast_1d(data["regimes"])))
        if source is not None:
            outline = files.validated(
                Description, {"measures": outline.measures, "regimes": source}
            )
            store.check_regime_names(outline.regimes)
        return cls(outline.regimes)

    def first_met(self, means: Means, shape: tuple[int, ...]) -> Codes:
        codes = np.zeros(shape, np.int16)
        unmet = np.ones(shape, bool)
        for condition in self.conditions.values():
            unmet &= np.logical_not(expressions.evaluate(condition, means))
            codes += unmet
        return codes

    def classify(self, means: Means, shape: tuple[int, ...]) -> Codes:
        """Return the first rule that each entry meets, or `invalid` if it cannot be judged."""
        codes, finite = self.first_met(means, shape), np.ones(shape, bool)
        for name in self.measures:
            finite &= np.isfinite(means[name])
        codes[~finite] = self.invalid
        return codes

    def margins(self, means: Means) -> dict[str, np.ndarray]:
        """Return how far inside (+) or outside (-) each rule the means lie, in the rule's units."""
        with np.errstate(invalid="ignore"):
            return {
                name: _margin(expressions.parse(str(condition)), means)
                for name, condition in self.conditions.items()
            }


def _margin(node: ast.expr, means: Means) -> Any:
    """An `or` is as near as its nearest part, and an `and` as near as its farthest."""
    match node:
        case ast.BoolOp(op=op, values=parts):
            combine = np.maximum if isinstance(op, ast.Or) else np.minimum
            return functools.reduce(combine, (_margin(part, means) for part in parts))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return -_margin(operand, means)
        case ast.Compare(left=left, ops=ops, comparators=rest):
            sides = itertools.pairwise(1.0 * expressions.evaluate(s, means) for s in [left, *rest])
            gaps = (_gap(op, b - a) for op, (a, b) in zip(ops, sides, strict=True))
            return functools.reduce(np.minimum, gaps)
    return np.where(expressions.evaluate(node, means), np.inf, -np.inf)


def _gap(comparison: ast.cmpop, right_less_left: Any) -> Any:
    match comparison:
        case ast.Lt() | ast.LtE():
            return right_less_left
        case ast.Gt() | ast.GtE():
            return -right_less_left
    return np.abs(right_less_left) * (-1 if isinstance(comparison, ast.Eq) else 1)

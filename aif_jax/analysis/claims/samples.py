"""What one condition's agents did, and means over them."""

import ast
import dataclasses
import functools
from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float

from aif_jax.analysis.regimes import Codes, Rules
from aif_jax.generative import expressions
from aif_jax.generative.description import Entry, Measure, Regime

RESAMPLES = 1000

Weights = Float[np.ndarray, "agent resample"]


@functools.lru_cache(maxsize=8)
def resamples(agents: int, count: int = RESAMPLES) -> Weights:
    """Return the weights of the plain mean, and then of `count` bootstrap resamples of agents.

    Agent i has the same random stream in every condition, so one resample serves them all.
    """
    even = np.full(agents, 1 / agents)
    drawn = np.random.default_rng(0).multinomial(agents, even, count) / agents
    return np.vstack([even, drawn]).T


def with_interval(resampled: Float[np.ndarray, "*grid resample"]) -> Float[np.ndarray, "3 *grid"]:
    """Return the estimate and the two ends of its 95% percentile interval."""
    with np.errstate(invalid="ignore"):
        return np.stack([resampled[..., 0], *np.quantile(resampled[..., 1:], [0.025, 0.975], -1)])


@dataclasses.dataclass(frozen=True)
class Sample:
    """Each agent's mean of each entry in each window, at each point of a grid of parameters."""

    values: Mapping[Entry, Float[np.ndarray, "window *grid agent"]]
    window_steps: int
    measures: Mapping[str, Measure]
    rules: Rules
    thresholds: Mapping[str, np.ndarray | float]
    """The numbers that `rules` read by name."""

    def mean(self, name: str, span: slice, count: int = 0) -> Float[np.ndarray, "*grid resample"]:
        """Return a measure over some windows, followed by `count` resamples of it.

        A regime's name gives the share of the agents whose own means meet its rule.
        """
        weights = resamples(next(iter(self.values.values())).shape[-1], count)
        if name in self.measures:
            return self._measure(name, span, weights)
        own = {measure: self._measure(measure, span, None) for measure in self.rules.measures}
        return (self._classified(own) == self.rules.names.index(name)) @ weights

    def regimes(self, span: slice) -> Codes:
        """Return the regime that the means over agents meet, at each point of the grid."""
        return self._classified({n: self.mean(n, span) for n in self.rules.measures})[..., 0]

    def _classified(self, means: dict[str, np.ndarray]) -> Codes:
        shape = np.broadcast_shapes(*(value.shape for value in means.values()))
        named = Rules(named_thresholds(self.rules.regimes)[0])
        return named.classify(means | {n: np.asarray(v) for n, v in self.thresholds.items()}, shape)

    def _measure(self, name: str, span: slice, weights: Weights | None) -> np.ndarray:
        def averaged(entry: Entry) -> np.ndarray:
            by_agent = self.values[entry][span].mean(0, dtype=float)
            return by_agent if weights is None else by_agent @ weights

        measure = self.measures[name]
        if measure.summed:
            windows = len(self.values[measure.value][span])
            return averaged(measure.value) * windows * self.window_steps
        with np.errstate(all="ignore"):
            return averaged(measure.value) / (1 if measure.per is None else averaged(measure.per))


def named_thresholds(regimes: Sequence[Regime]) -> tuple[list[Regime], dict[str, float]]:
    """Return the rules with a name in place of each number, and those numbers."""
    numbers: dict[str, float] = {}

    class Naming(ast.NodeTransformer):
        def visit_Constant(self, node: ast.Constant) -> ast.Name:
            name = f"threshold_{len(numbers)}"
            numbers[name] = expressions.evaluate(node, {})
            return ast.Name(name)

    def renamed(when: Entry | None) -> str | None:
        return None if when is None else ast.unparse(Naming().visit(ast.parse(f"({when})")))

    return [r.model_copy(update={"when": renamed(r.when)}) for r in regimes], numbers

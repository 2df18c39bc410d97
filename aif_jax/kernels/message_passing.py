"""Approximate smoothing by marginal message passing, in the form pymdp has.

ln q_t = E[ln A(o_t | s)] + ½ ln(B q_t-1) + ½ ln(B† q_t+1) + constant

B† is B normalised over the earlier state. The last step has no future, and its past counts whole.
Each factor keeps its own belief, so the cost does not grow with the joint. Time is a batch axis
here, the last but one, and all steps are updated at once.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jaxtyping import Array

from aif_jax.kernels.arrays import average, contract, outer, stored
from aif_jax.kernels.elementary import exp_of_negative
from aif_jax.kernels.information import LOG_FLOOR, normalise, safe_log, softmax
from aif_jax.kernels.log_sums import LOG_ZERO, RULED_OUT
from aif_jax.kernels.perception import Belief, infer_mean_field
from aif_jax.kernels.precision import two_step_posterior
from aif_jax.kernels.smoothing import Graph, Moment, Smoothed


def pass_messages(
    graph: Graph,
    starts: Sequence[Belief],
    moments: Moment,
    iterations: int,
    lag: int | None = None,
) -> Smoothed:
    """Smooth `moments`, whose first axis is time.

    With `lag`, each step's window starts at that step, from the filtered prediction.
    """
    if lag is None:
        return _smooth_window(graph, starts, moments, iterations)

    def from_window(priors: list[Belief], time: Array) -> tuple[list[Belief], Smoothed]:
        times = time + jnp.arange(lag + 1)
        window = jax.tree.map(lambda a: a[times], moments)
        inside = window.continues & (times < time + lag)[:, None]
        smoothed = _smooth_window(graph, priors, window._replace(continues=inside), iterations)
        terms = [jnp.maximum(term[0], LOG_FLOOR) for term in window.terms]
        pairs = list(zip(graph.terms, terms, strict=True))
        now = infer_mean_field(list(map(safe_log, priors)), pairs, {}, iterations).beliefs
        following = [
            jnp.broadcast_to(average(jnp.exp(move[0]), [now[f] for f in parents]), prior.shape)
            for move, parents, prior in zip(window.moves, graph.moves, priors, strict=True)
        ]
        return following, jax.tree.map(lambda a: a[0], smoothed)

    return jax.lax.scan(from_window, list(starts), jnp.arange(len(moments.continues)))[1]


def _smooth_window(
    graph: Graph, starts: Sequence[Belief], moments: Moment, iterations: int
) -> Smoothed:
    window = _Window(graph, starts, jax.tree.map(lambda a: jnp.moveaxis(a, 0, -2), moments))

    def update_each(_: int, before: list[Belief]) -> list[Belief]:
        beliefs = list(before)
        for factor in range(len(beliefs)):
            beliefs[factor] = window.update(factor, beliefs)
        return beliefs

    flat = [jnp.full((len(d), len(moments.continues), d.shape[-1]), 1 / len(d)) for d in starts]
    found = window.summary(jax.lax.fori_loop(0, iterations, update_each, flat))
    return jax.tree.map(lambda a: jnp.moveaxis(a, -2, 0), found)


class _Window:
    """The tables of some consecutive steps."""

    def __init__(self, graph: Graph, starts: Sequence[Belief], moments: Moment) -> None:
        self.graph, self.starts, self.logs = graph, starts, moments.terms
        self.terms = [stored(jnp.maximum(log, LOG_FLOOR)) for log in moments.terms]
        self.moves = [stored(exp_of_negative(log)) for log in moments.moves]
        self.half = jnp.where(moments.continues, 0.5, 0.0)[None]
        # With one parent, B† does not depend on any belief.
        self.reversed = {
            child: stored(normalise(self.moves[child].swapaxes(0, 1)))
            for child, parents in enumerate(graph.moves)
            if len(parents) == 1
        }

    def update(self, factor: int, beliefs: Sequence[Belief]) -> Belief:
        predicted = average(self.moves[factor], [beliefs[f] for f in self.graph.moves[factor]])
        predicted = jnp.broadcast_to(predicted, beliefs[factor].shape)
        past = stored(jnp.concatenate([self.starts[factor][:, None], predicted[:, :-1]], 1))
        logits = (1 - self.half) * safe_log(past)
        for term, parents in zip(self.terms, self.graph.terms, strict=True):
            logits += _given(factor, term, parents, beliefs) if factor in parents else 0.0
        for child, parents in enumerate(self.graph.moves):
            if factor in parents:
                reverse = self.reversed.get(child)
                if reverse is None:
                    reverse = normalise(_given(factor, self.moves[child], parents, beliefs, 1))
                logits += self.half * safe_log(stored(contract(reverse, _next(beliefs[child]))))
        return softmax(stored(jnp.where(past > 0, logits, LOG_ZERO)))[0]

    def summary(self, beliefs: list[Belief]) -> Smoothed:
        pairs = []
        for move, parents, belief in zip(self.moves, self.graph.moves, beliefs, strict=True):
            predicted = move * outer([beliefs[f] for f in parents])[None] if parents else move
            pairs.append(two_step_posterior(predicted, _next(belief)))
        impossible = jnp.zeros(beliefs[0].shape[1:], bool)
        for log, parents in zip(self.logs, self.graph.terms, strict=True):
            impossible |= average((log > RULED_OUT) * 1.0, [beliefs[f] for f in parents]) == 0
        return Smoothed(beliefs, pairs, impossible, None)


def _given(
    factor: int, table: Array, parents: tuple[int, ...], beliefs: Sequence[Belief], rows: int = 0
) -> Array:
    """Average a table over its other parents, and put this factor's axis first."""
    moved = jnp.moveaxis(table, rows + parents.index(factor), 0)
    return average(moved, [beliefs[other] for other in parents if other != factor])


def _next(belief: Belief) -> Belief:
    return stored(jnp.roll(belief, -1, axis=1))

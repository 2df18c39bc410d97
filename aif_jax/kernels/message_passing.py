"""Approximate smoothing by marginal message passing (Parr et al. 2019), in the form pymdp has.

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
from aif_jax.kernels.information import LOG_FLOOR, normalise, safe_log, softmax
from aif_jax.kernels.perception import Belief, infer_mean_field
from aif_jax.kernels.precision import two_step_posterior
from aif_jax.kernels.smoothing import LOG_ZERO, RULED_OUT, Graph, Moment, Smoothed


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
    logs, log_moves, continues = jax.tree.map(lambda a: jnp.moveaxis(a, 0, -2), moments)
    terms = [stored(jnp.maximum(log, LOG_FLOOR)) for log in logs]
    moves = [stored(jnp.exp(log)) for log in log_moves]
    half = jnp.where(continues, 0.5, 0.0)[None]

    def update_each(_: int, before: list[Belief]) -> list[Belief]:
        beliefs = list(before)
        for factor, start in enumerate(starts):
            predicted = average(moves[factor], [beliefs[f] for f in graph.moves[factor]])
            predicted = jnp.broadcast_to(predicted, beliefs[factor].shape)
            past = jnp.concatenate([start[:, None], predicted[:, :-1]], 1)
            logits = (1 - half) * safe_log(past)
            for term, parents in zip(terms, graph.terms, strict=True):
                logits += _given(factor, term, parents, beliefs) if factor in parents else 0.0
            for child, parents in enumerate(graph.moves):
                if factor in parents:
                    reverse = normalise(_given(factor, moves[child], parents, beliefs, rows=1))
                    logits += half * safe_log(contract(reverse, _next(beliefs[child])))
            beliefs[factor] = softmax(stored(jnp.where(past > 0, logits, LOG_ZERO)))[0]
        return beliefs

    flat = [jnp.full((len(d), len(continues), d.shape[-1]), 1 / len(d)) for d in starts]
    beliefs = jax.lax.fori_loop(0, iterations, update_each, flat)
    pairs = [
        two_step_posterior(move * outer([beliefs[f] for f in of])[None] if of else move, _next(q))
        for move, of, q in zip(moves, graph.moves, beliefs, strict=True)
    ]
    impossible = jnp.zeros(beliefs[0].shape[1:], bool)
    for log, parents in zip(logs, graph.terms, strict=True):
        impossible |= average((log > RULED_OUT) * 1.0, [beliefs[f] for f in parents]) == 0
    found = Smoothed(beliefs, pairs, impossible, None)
    return jax.tree.map(lambda a: jnp.moveaxis(a, -2, 0), found)


def _given(
    factor: int, table: Array, parents: tuple[int, ...], beliefs: Sequence[Belief], rows: int = 0
) -> Array:
    """Average a table over its other parents, and put this factor's axis first."""
    moved = jnp.moveaxis(table, rows + parents.index(factor), 0)
    return average(moved, [beliefs[other] for other in parents if other != factor])


def _next(belief: Belief) -> Belief:
    return jnp.roll(belief, -1, axis=1)

"""Beliefs about hidden states, given this step's outcomes.

q(s) ∝ prior(s) · Π_m Ā_m(o_m | s)^w · exp(messages)
F    = KL[q ‖ prior] - Σ_m w E_q ln Ā_m(o_m | s)

Messages from the level below shape q but add no term to F, so no outcome is counted twice.
"""

import functools
from collections.abc import Mapping, Sequence

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from aif_jax.kernels.arrays import average, merge_leading, place, stored, sum_axes, total
from aif_jax.kernels.information import PerAgent, kl_from_logs, safe_log, softmax

Belief = Float[Array, "_state *#batch"]
Term = tuple[tuple[int, ...], Float[Array, "..."]]
"""A log likelihood (*parents, *batch), after the positions of its parents among the factors."""


class Posterior(eqx.Module):
    """Beliefs about a group of factors."""

    beliefs: list[Belief]
    log_beliefs: list[Belief]
    free_energy: PerAgent
    joint: Float[Array, "..."] | None
    """(*states, *batch) after exact inference; None where it is the product of `beliefs`."""


def infer_exact(
    log_priors: Sequence[Belief], terms: Sequence[Term], messages: Mapping[int, Belief]
) -> Posterior:
    """Apply Bayes' rule to the joint. Then F = -ln Z + E_q[messages], with Z the normaliser."""
    rank = len(log_priors)
    singles = [((factor,), log) for factor, log in [*enumerate(log_priors), *messages.items()]]
    logits = stored(_add([place(log, parents, rank) for parents, log in [*singles, *terms]]))
    flat, log_flat, log_evidence = softmax(merge_leading(logits, rank))
    joint = flat.reshape(logits.shape)
    if rank == 1:
        beliefs, log_beliefs = [flat], [log_flat]
    else:
        beliefs = [stored(marginal(joint, rank, [factor])) for factor in range(rank)]
        log_beliefs = [safe_log(belief) for belief in beliefs]
    heard = [total(beliefs[factor] * message) for factor, message in messages.items()]
    return Posterior(beliefs, log_beliefs, jnp.maximum(_add([-log_evidence, *heard]), 0.0), joint)


def infer_mean_field(
    log_priors: Sequence[Belief],
    terms: Sequence[Term],
    messages: Mapping[int, Belief],
    iterations: int,
) -> Posterior:
    """Update one factor at a time, given the others. Unlike updating all at once, F cannot rise."""
    terms = _pool(terms)
    arrays = [(1, log) for log in (*log_priors, *messages.values())]
    arrays += [(len(parents), log) for parents, log in terms]
    batch = jnp.broadcast_shapes(*(log.shape[rank:] for rank, log in arrays))
    local = [
        stored(_add([log_prior, messages.get(f, 0.0), *(t for p, t in terms if p == (f,))]))
        for f, log_prior in enumerate(log_priors)
    ]

    def update_each(_: int, before: list[Belief]) -> list[Belief]:
        beliefs = list(before)
        for factor in range(len(beliefs)):
            expected = [
                average(
                    jnp.moveaxis(log, parents.index(factor), 0),
                    [beliefs[other] for other in parents if other != factor],
                    keep=False,
                )
                for parents, log in terms
                if factor in parents and len(parents) > 1
            ]
            beliefs[factor] = softmax(stored(_add([local[factor], *expected])))[0]
        return [jnp.broadcast_to(belief, (len(belief), *batch)) for belief in beliefs]

    start = [jnp.broadcast_to(softmax(log)[0], (len(log), *batch)) for log in local]
    beliefs = jax.lax.fori_loop(0, iterations, update_each, start)
    log_beliefs = [safe_log(belief) for belief in beliefs]
    complexity = map(kl_from_logs, beliefs, log_beliefs, log_priors)
    accuracy = [average(log, [beliefs[factor] for factor in parents]) for parents, log in terms]
    return Posterior(beliefs, log_beliefs, _add([*complexity]) - _add(accuracy), None)


def marginal(joint: Float[Array, "..."], rank: int, keep: Sequence[int]) -> Float[Array, "..."]:
    """Sum a joint over `rank` factors down to those in `keep`, in that order."""
    summed = sum_axes(joint, [axis for axis in range(rank) if axis not in keep])
    return jnp.moveaxis(summed, [sorted(keep).index(axis) for axis in keep], range(len(keep)))


def _pool(terms: Sequence[Term]) -> list[Term]:
    """Add up the terms that have the same parents, so that each iteration reads them once."""
    pooled: dict[tuple[int, ...], list[Array]] = {}
    for parents, log in terms:
        pooled.setdefault(parents, []).append(log)
    return [(parents, stored(_add(logs))) for parents, logs in pooled.items()]


def _add(terms: Sequence[Array | float]) -> Array:
    return jnp.asarray(functools.reduce(jnp.add, terms))

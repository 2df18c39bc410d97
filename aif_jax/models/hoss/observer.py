"""Exact inference about what was shown and whether anything was (Fleming 2020, equations 1 to 3).

P(w, e | x) ∝ P(e) Σ_a P(a) P(w | a) N(x; μ_w, Σ_w / γ_e)

The last content w is "absent", and it is the only one under the awareness state a = absent. The
state e sets the precision, as open or closed eyes do. Batch axes are last and have one rank.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float

from aif_jax.kernels.arrays import contract, largest, merge_leading, stored, total
from aif_jax.kernels.information import PerAgent, kl_divergence, softmax


class Percept(NamedTuple):
    content: Float[Array, "content *batch"]
    awareness: Float[Array, "2 *batch"]
    joint: Float[Array, "precision 2 *batch"]
    confidence: PerAgent
    kl_content: PerAgent
    kl_awareness: PerAgent
    log_evidence: PerAgent


def perceive(
    x: Float[Array, "feature *#batch"],
    means: Float[Array, "feature content *#batch"],
    whitening: Float[Array, "feature feature #content *#batch"],
    prior: Float[Array, "content *#batch"],
    precisions: Float[Array, "precision *#batch"],
    precision_prior: Float[Array, "precision *#batch"],
) -> Percept:
    """Return the beliefs after one sample. It is pure, for your own `jit`, `vmap` and `grad`.

    `whitening` is the inverse of the Cholesky factor of Σ, and `prior` is P(w) = Σ_a P(a) P(w | a).
    """
    errors = contract(whitening, stored(x[:, None] - means))
    log_scale = total(jnp.log(jnp.moveaxis(jnp.diagonal(whitening), -1, 0)))
    gamma = precisions[:, None]
    log_likelihood = (
        len(x) / 2 * jnp.log(gamma / (2 * jnp.pi))
        + log_scale[None]
        - gamma * stored(total(errors**2))[None] / 2
    )
    logits = stored(log_likelihood + _log(prior)[None] + _log(precision_prior)[:, None])
    flat, _, log_evidence = softmax(merge_leading(logits, 2))
    by_precision = flat.reshape(logits.shape)
    content = total(by_precision)
    joint = _by_awareness(by_precision.swapaxes(0, 1)).swapaxes(0, 1)
    awareness = total(joint)
    return Percept(
        content,
        awareness,
        joint,
        confidence=largest(content[:-1]),
        kl_content=kl_divergence(content, prior),
        kl_awareness=kl_divergence(awareness, _by_awareness(prior)),
        log_evidence=log_evidence,
    )


def content_prior(
    p_present: PerAgent, given_present: Float[Array, "shown *#batch"]
) -> Float[Array, "content *batch"]:
    """Return P(w): each content that can be shown, then absent."""
    shown = p_present[None] * given_present
    return jnp.concatenate([shown, jnp.broadcast_to(1 - p_present, shown.shape[1:])[None]])


def _by_awareness(content: Float[Array, "content *batch"]) -> Float[Array, "2 *batch"]:
    return jnp.stack([content[-1], total(content[:-1])])


def _log(probability: Array) -> Array:
    """Keep zeros impossible. A floor would not do, as a Gaussian's evidence can outweigh any."""
    possible = probability > 0
    return jnp.where(possible, jnp.log(jnp.where(possible, probability, 1.0)), -jnp.inf)

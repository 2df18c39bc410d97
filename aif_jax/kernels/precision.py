"""Evidence about precisions, and beliefs about them.

A charge is c = dL/dγ, where L is the log probability that the precision γ governs.
"""

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from aif_jax.kernels.arrays import largest, merge_leading, total
from aif_jax.kernels.information import PROBABILITY_FLOOR, PerAgent
from aif_jax.kernels.planning import policy_posterior

CHARGE_CAP = 0.99
"""A charge is held below this share of the rate that it is taken from, so rates stay positive."""
POLICY_PRECISION_ITERATIONS = 16


class Charge(eqx.Module):
    """The slope and curvature of L at the precision that was in force."""

    slope: PerAgent
    curvature: PerAgent
    """The Fisher information, -d²L/dγ² had the states been seen."""


class Evidence(eqx.Module):
    """Past charges as one line in γ: their sum would now be intercept - curvature · γ."""

    intercept: PerAgent
    curvature: PerAgent


def score(
    tempered: Float[Array, "category *columns"], log_table: Float[Array, "category *columns"]
) -> Float[Array, "category *columns"]:
    """Return d ln Ā / dγ = ln A - Σ_k Ā_k ln A_k."""
    return log_table - total(tempered * log_table)[None]


def table_charge(
    happened: Float[Array, "category *columns"],
    tempered: Float[Array, "category *columns"],
    log_table: Float[Array, "category *columns"],
    rank: int,
) -> Charge:
    """Return the charge of a table with `rank` axes, given the posterior of each of its cells.

    `happened` is w o q for γA, the two-step posterior for γB and the outcome for γC.
    """
    slopes = score(tempered, log_table)
    variance = total(tempered * slopes**2)
    return Charge(
        total(merge_leading(happened * slopes, rank)),
        total(merge_leading(happened * variance[None], rank)),
    )


def two_step_posterior(
    predicted: Float[Array, "state *parents"], belief: Float[Array, "state *#batch"]
) -> Float[Array, "state *parents"]:
    """Return ξ_ij = q'_i B̄_ij q_j / (B̄q)_i, from the joint prediction B̄_ij q_j and the new q'.

    The plain product q'_i q_j would make the world look more random than it is.
    """
    parents = tuple(range(1, 1 + predicted.ndim - belief.ndim))
    prior = predicted.sum(parents, keepdims=True)
    reached = prior > PROBABILITY_FLOOR**0.5  # whose square, in the gradient, is still a float32
    return jnp.where(reached, predicted / jnp.where(reached, prior, 1.0), 0.0) * jnp.expand_dims(
        belief, parents
    )


def policy_charge(
    log_habit: Float[Array, "policy *#batch"],
    expected_free_energy: Float[Array, "policy *#batch"],
    log_evidence: Float[Array, "policy *#batch"],
    gamma: PerAgent,
) -> PerAgent:
    """Return c = (π - π̄) · G, where π̄ also weighs each policy's evidence for the new outcome."""
    before = policy_posterior(log_habit, expected_free_energy, gamma)
    after = policy_posterior(log_habit + log_evidence, expected_free_energy, gamma)
    return total((before.probabilities - after.probabilities) * expected_free_energy)


def settle_policy_rate(
    rate: PerAgent,
    prior_rate: PerAgent,
    log_habit: Float[Array, "policy *#batch"],
    expected_free_energy: Float[Array, "policy *#batch"],
    log_evidence: Float[Array, "policy *#batch"],
    least: PerAgent | float = 0.0,
) -> Float[Array, "iteration *batch"]:
    """Iterate β̄ ← β̄ - (β̄ - β + c) / 2 as SPM does, and return each β̄ = 1/γG."""

    def iterate(current: PerAgent, _: None) -> tuple[PerAgent, PerAgent]:
        charge = policy_charge(log_habit, expected_free_energy, log_evidence, 1 / current)
        updated = jnp.maximum(current - (current - prior_rate + charge) / 2, least)
        return updated, updated

    return jax.lax.scan(iterate, rate, length=POLICY_PRECISION_ITERATIONS)[1]


def accumulate(
    evidence: Evidence, charge: Charge, gamma: PerAgent, retention: PerAgent
) -> Evidence:
    """Fade the old evidence by `retention` and add a charge that was taken at `gamma`."""
    return Evidence(
        retention * evidence.intercept + charge.slope + charge.curvature * gamma,
        retention * evidence.curvature + charge.curvature,
    )


def posterior_precision(evidence: Evidence, prior_gamma: PerAgent) -> PerAgent:
    """Solve 1/γ = β - c(γ) for γ, where β = 1/prior_gamma and c(γ) is the summed charge.

    This is the update β̄ = β - c, with each old charge moved to the precision now believed. Its
    root is positive, tends to the prior as the evidence fades, and else to where c(γ) = 0.
    """
    # In units of the prior the equation is a·x² + b·x = 1, which holds at prior_gamma = 0 too.
    a = evidence.curvature * prior_gamma**2
    b = 1 - evidence.intercept * prior_gamma
    spread = jnp.abs(b) + jnp.sqrt(b**2 + 4 * a)
    ratio = jnp.where(
        b > 0, 2 / spread, spread / (2 * jnp.where(b > 0, 1.0, jnp.maximum(a, 1e-12)))
    )
    return prior_gamma * ratio


def charge_message(
    charge: PerAgent, gammas: Float[Array, "gain *#batch"], prior: Float[Array, "gain *#batch"]
) -> tuple[Float[Array, "gain *batch"], Bool[Array, " *batch"]]:
    """Return m_k = ln(1 - c/β) - ln(1 - c γ_k) (Hesp et al. 2021), and whether c was capped.

    β is the mean of 1/γ_k under the prior belief about which gain is in force.
    """
    gammas = jnp.maximum(gammas, 1e-12)
    cap = CHARGE_CAP / largest(gammas)
    held = jnp.minimum(charge, cap)
    rate = total(prior / gammas)
    return jnp.log1p(-held / rate)[None] - jnp.log1p(-held[None] * gammas), charge > cap

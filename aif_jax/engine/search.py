"""Sophisticated inference (Friston et al. 2021): plan by imagining outcomes and learning from them.

G(u) = G_1(u) + Σ_o P(o | u) Σ_u' π(u' | o, u) G(u' | o, u)

Each step of the search adds batch axes for the outcomes and the actions, so the whole tree is
scored at once. Pruning gives branches no weight; it does not save their time.
"""

import math
from collections.abc import Mapping

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from aif_jax.engine.perception import infer_group, lift
from aif_jax.engine.prediction import forecast
from aif_jax.engine.process import Indices
from aif_jax.engine.tables import Tables
from aif_jax.generative.wiring import Site
from aif_jax.kernels.arrays import largest, stored, total
from aif_jax.kernels.information import normalise, safe_log, softmax
from aif_jax.kernels.perception import Belief
from aif_jax.kernels.planning import policy_posterior

_PRUNED = -1e9
"""Added to the log prior of an action that is not followed."""

Terms = dict[str, Array]


def search(
    tables: Tables, level: str, beliefs: Mapping[str, Belief], taken: Indices, lookahead: int = 1
) -> tuple[Terms, Array]:
    """Return the terms of G for each first action, and ln E with the pruned actions barred."""
    policies, settings = tables.wiring.policies[level], tables.wiring.levels[level].sophisticated
    assert settings is not None
    older = next(iter(beliefs.values())).ndim - 2
    indices = np.unravel_index(np.arange(policies.count), policies.choices)
    choices = {
        c: i.reshape(-1, *(1,) * older) for c, i in zip(policies.controls, indices, strict=True)
    }
    ahead = forecast(
        tables, level, {f: q[:, None] for f, q in beliefs.items()}, choices, taken, lookahead
    )
    zero = jnp.zeros((policies.count,) + (1,) * (older + 1))
    terms = {n: sum(getattr(ahead, n).values(), zero) for n in ("risk", "ambiguity", "novelty")}

    log_habit = lift(tables[Site("E", level)].log, older)
    appeal = _posterior(tables, level, log_habit, terms)
    followed = _is_followed(appeal, tables.number(settings.prune_actions))
    if lookahead < tables.wiring.horizons[level]:
        weights, posteriors = _imagine_outcomes(tables, level, ahead.states)
        weights = normalise(
            jnp.where(_is_followed(weights, tables.number(settings.prune_outcomes)), weights, 0.0)
        )
        later, log_prior = search(tables, level, posteriors, {}, lookahead + 1)
        choice = _posterior(tables, level, log_prior, later)
        terms = {n: terms[n] + total(weights * total(choice * later[n])) for n in terms}
    return terms, log_habit + jnp.where(followed, 0.0, _PRUNED)


def _posterior(tables: Tables, level: str, log_prior: Array, terms: Terms) -> Array:
    G = stored(terms["risk"] + terms["ambiguity"] - terms["novelty"])
    gamma = lift(tables.gamma(Site("G", level)), G.ndim - 2)
    return policy_posterior(log_prior, G, gamma).probabilities


def _is_followed(probabilities: Array, threshold: Array) -> Array:
    """Keep what is above the threshold, and the most probable whatever it is."""
    above = probabilities > jnp.expand_dims(threshold, range(probabilities.ndim - 1))
    return above | (probabilities >= largest(probabilities)[None])


def _imagine_outcomes(
    tables: Tables, level: str, predicted: Mapping[str, Belief]
) -> tuple[Array, dict[str, Belief]]:
    """Return the probability of each joint outcome, and the beliefs that each would lead to."""
    wiring = tables.wiring
    modalities = list(wiring.levels[level].modalities)
    sizes = [len(wiring.outcomes[modality]) for modality in modalities]
    count, older = math.prod(sizes), next(iter(predicted.values())).ndim - 2
    log_likelihoods = {}
    for modality, outcomes in zip(
        modalities, np.indices(sizes).reshape(len(sizes), count), strict=True
    ):
        rows = jnp.moveaxis(tables[Site("A", modality)].log[outcomes], 0, -2)
        log_likelihoods[modality] = lift(stored(tables.gated(modality, rows)), older)
    log_priors = {factor: stored(safe_log(belief))[:, None] for factor, belief in predicted.items()}
    beliefs, log_evidence = {}, jnp.zeros((count,) + (1,) * (older + 1))
    for group in wiring.groups[level]:
        posterior = infer_group(wiring, level, group, log_priors, log_likelihoods, {})
        beliefs.update(zip(group.factors, posterior.beliefs, strict=True))
        log_evidence -= posterior.free_energy
    return softmax(log_evidence)[0], beliefs

"""A level scores its policies and draws its actions."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from aif_jax.engine.draws import Draws
from aif_jax.engine.perception import lifted
from aif_jax.engine.prediction import Forecast, forecast
from aif_jax.engine.process import Indices
from aif_jax.engine.search import search
from aif_jax.engine.tables import Tables
from aif_jax.generative.policies import Policies
from aif_jax.generative.wiring import Site
from aif_jax.kernels.arrays import contract, pick, stored, sum_axes
from aif_jax.kernels.information import normalise
from aif_jax.kernels.perception import Belief
from aif_jax.kernels.planning import policy_posterior
from aif_jax.kernels.sampling import thresholds
from aif_jax.kernels.tempering import Categorical, temper

ByPolicy = Float[Array, "policy #agent"]


@dataclasses.dataclass
class Plan:
    """G = risk + ambiguity - novelty, and the posterior that it leads to."""

    expected_free_energy: ByPolicy
    terms: dict[str, ByPolicy]
    log_prior: ByPolicy
    """ln E, less any policies that a search has pruned."""
    posterior: Categorical
    forecasts: list[Forecast]


def plan(tables: Tables, level: str, beliefs: Mapping[str, Belief], taken: Indices) -> Plan:
    """Score every policy. `taken` holds the actions that lower levels have just drawn."""
    policies, horizon = tables.wiring.policies[level], tables.wiring.horizons[level]
    log_prior, forecasts = tables[Site("E", level)].log, []
    if tables.wiring.levels[level].sophisticated and horizon:
        terms, log_prior = search(tables, level, beliefs, taken)
        G = terms["risk"] + terms["ambiguity"] - terms["novelty"]
    else:
        states = lifted(beliefs, len(policies.shape))
        for step in range(horizon):
            choices = {control: policies.actions(step, control) for control in policies.controls}
            forecasts.append(
                forecast(tables, level, states, choices, {} if step else taken, step + 1)
            )
            states = forecasts[-1].states
        signs = {"risk": 1, "ambiguity": 1, "novelty": -1}
        terms = {name: _sum_terms(policies, forecasts, {name: 1}) for name in signs}
        G = stored(_sum_terms(policies, forecasts, signs))
    return Plan(
        G,
        terms,
        log_prior,
        policy_posterior(log_prior, G, tables.gamma(Site("G", level))),
        forecasts,
    )


def _sum_terms(policies: Policies, forecasts: list[Forecast], signs: Mapping[str, int]) -> ByPolicy:
    """Add up each site's terms first, while they span only that site's branches of the tree."""
    by_site: dict[Site, list[Array]] = {}
    for ahead in forecasts:
        for name, sign in signs.items():
            for site, term in getattr(ahead, name).items():
                by_site.setdefault(site, []).append(sign * term)
    return flatten(
        policies, (stored(functools.reduce(jnp.add, terms)) for terms in by_site.values())
    )


def flatten(policies: Policies, terms: Iterable[Array], batch_rank: int = 1) -> Array:
    """Add arrays over the policy axes, and list the result by policy."""
    summed = functools.reduce(jnp.add, terms, jnp.zeros(policies.shape + (1,) * batch_rank))
    return summed.reshape(policies.count, *summed.shape[-batch_rank:])


def first_choices(tables: Tables, level: str, posterior: Categorical) -> Array:
    """Return the probability of drawing each combination of first actions: (*choices, *batch)."""
    policies, alpha = tables.wiring.policies[level], tables.wiring.levels[level].action_precision
    sharpened = posterior if alpha == 1 else temper(posterior.log, tables.number(alpha))
    probabilities = sharpened.probabilities
    batch, combinations = probabilities.shape[1:], int(np.prod(policies.choices))
    if policies.listed is None:
        summed = sum_axes(probabilities.reshape(combinations, -1, *batch), [1])
    else:
        members = jnp.asarray(np.arange(combinations)[:, None] == policies.first_choice, float)
        summed = contract(members.reshape(*members.shape, *(1,) * len(batch)), probabilities)
    return summed.reshape(*policies.choices, *batch)


def act(tables: Tables, level: str, chosen: Plan, draws: Draws) -> tuple[Indices, dict[str, Array]]:
    """Draw the first step of a policy, and return each control's marginal beside its action.

    Controls are drawn in turn, each given those before it, which draws from their joint.
    """
    policies = tables.wiring.policies[level]
    none = jnp.zeros(draws.noise.shape[1:], jnp.int32)
    actions = dict.fromkeys(tables.wiring.levels[level].controls, none)
    marginals = dict.fromkeys(actions, jnp.ones((1, 1)))
    joint = remaining = stored(first_choices(tables, level, chosen.posterior))
    for position, control in enumerate(policies.controls):
        marginals[control] = sum_axes(joint, [a for a in range(joint.ndim - 1) if a != position])
        weights = stored(sum_axes(remaining, range(1, remaining.ndim - 1)))
        actions[control] = draws(f"action_{control}", thresholds(weights), normalise(weights))
        remaining = pick(remaining, actions[control])
    return actions, marginals

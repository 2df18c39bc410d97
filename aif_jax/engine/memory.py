"""What a step leaves for the next one to judge: its predictions, and how it chose its actions."""

import math

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from aif_jax.engine.perception import lift, lifted
from aif_jax.engine.planning import Plan, first_choices, flatten
from aif_jax.engine.prediction import predict_factor, predict_states, under_actions
from aif_jax.engine.process import Indices
from aif_jax.engine.state import Memory
from aif_jax.engine.tables import Tables
from aif_jax.generative.parts import Link
from aif_jax.generative.wiring import Node, Site
from aif_jax.kernels.arrays import SHORT_AXIS, average, column, one_hot, outer, stored, total
from aif_jax.kernels.information import safe_log
from aif_jax.kernels.perception import Belief
from aif_jax.kernels.planning import policy_posterior
from aif_jax.kernels.tempering import floored_log


def is_charged(node: Node) -> bool:
    """Say whether this precision's charge is needed."""
    return node.precision.inferred or sends(node, "charge")


def sends(node: Node, message: str) -> bool:
    return node.link is not None and node.link.message == message


def remember(tables: Tables, plans: dict[str, Plan], actions: Indices) -> Memory:
    """Keep only what the model's messages, inferred precisions and learning will read."""
    memory: Memory = {}
    for name, node in tables.wiring.of_kind("B").items():
        memory[Site("B", name)] = _transition(tables, name, node, actions)
    for level, chosen in plans.items():
        site = Site("G", level)
        if tables.wiring.horizons[level]:
            memory[site] = _policies(tables, level, tables.wiring.nodes[site], chosen, actions)
    for link in tables.model.links:
        if link.sets == "gamma_C" and link.message == "evidence":
            memory[Site("C", link.of[0])] = {
                "message": _choice_evidence(tables, link, plans, actions)
            }
    return {site: kept for site, kept in memory.items() if kept}


def _transition(tables: Tables, factor: str, node: Node, actions: Indices) -> dict[str, Array]:
    site, kept = Site("B", factor), {}
    parents = [tables.beliefs[parent] for parent in node.parents]
    if node.learning or is_charged(node) or tables.wiring.nodes[Site("D", factor)].learning:
        tempered = transition_taken(tables, factor, actions)
        kept["predicted"] = tempered * outer(parents)[None] if parents else tempered
        if is_charged(node):
            kept["tempered"] = tempered
            kept["log_table"] = floored_log(
                under_actions(tables, factor, tables.base(site), actions)
            )
            kept["gamma"] = tables.gamma(site)
    if node.learning and node.controls:
        sizes = [len(tables.wiring.actions[control]) for control in node.controls]
        kept["actions"] = outer(
            [one_hot(actions[c], n) for c, n in zip(node.controls, sizes, strict=True)]
        )
    if sends(node, "evidence"):
        table = under_actions(tables, factor, tables.by_gain(site).probabilities, actions, 2)
        kept["priors"] = average(table, [lift(parent, 1) for parent in parents])
    return kept


def transition_taken(tables: Tables, factor: str, actions: Indices) -> Array:
    """Return B̄ for the actions taken, with all that has been learned by now."""
    site = Site("B", factor)
    if site in tables.learned:
        base = under_actions(tables, factor, tables.base(site), actions)
        return tables.derive(site, base).probabilities
    return under_actions(tables, factor, tables[site].probabilities, actions)


def next_prior(tables: Tables, factor: str, plans: dict[str, Plan], actions: Indices) -> Belief:
    """Return B̄ q for the actions taken.

    Unless B is small, choosing among the predictions for every action is quicker than choosing
    among the tables, and planning has often made them already.
    """
    wiring, site = tables.wiring, Site("B", factor)
    node = wiring.nodes[site]
    sizes = {c: len(wiring.actions[c]) for c in node.controls if len(wiring.actions[c]) > 1}
    policies, forecasts = wiring.policies[str(node.level)], plans[str(node.level)].forecasts
    is_small = node.table is None or math.prod(node.table.shape) <= 2 * SHORT_AXIS
    if site in tables.learned or is_small or math.prod(sizes.values()) > 2 * SHORT_AXIS:
        parents = [tables.beliefs[parent] for parent in node.parents]
        return average(transition_taken(tables, factor, actions), parents)
    if forecasts and policies.listed is None and set(sizes) <= set(policies.controls):
        sizes = {control: sizes[control] for control in policies.controls if control in sizes}
        predicted = forecasts[0].states[factor]
    else:
        choices = dict(zip(sizes, np.indices(list(sizes.values()), sparse=True), strict=True))
        predicted = predict_factor(tables, factor, lifted(tables.beliefs, len(sizes)), choices, {})
    by_action = predicted.reshape(len(predicted), *sizes.values(), predicted.shape[-1])
    return column(by_action, [actions[control] for control in sizes])


def _policies(
    tables: Tables, level: str, node: Node, chosen: Plan, actions: Indices
) -> dict[str, Array]:
    if not (is_charged(node) or sends(node, "evidence")):
        return {}
    site, policies = Site("G", level), tables.wiring.policies[level]
    indices = np.unravel_index(np.arange(np.prod(policies.choices)), policies.choices)
    beliefs = lifted({f: tables.beliefs[f] for f in tables.wiring.levels[level].factors}, 1)
    predicted = predict_states(
        tables, beliefs, dict(zip(policies.controls, indices, strict=True)), actions
    )
    kept = {f"prior of {factor}": prior for factor, prior in predicted.items()}
    if is_charged(node):
        kept |= {
            "log_prior": chosen.log_prior,
            "G": chosen.expected_free_energy,
            "gamma": tables.gamma(site),
        }
    if sends(node, "evidence"):
        log_prior, G = lift(chosen.log_prior, 1), lift(chosen.expected_free_energy, 1)
        choices = first_choices(tables, level, policy_posterior(log_prior, G, tables.gammas(site)))
        kept["choices"] = choices.reshape(-1, *choices.shape[-2:])
    return kept


def _choice_evidence(tables: Tables, link: Link, plans: dict[str, Plan], actions: Indices) -> Array:
    """Return ln P_k(the actions just taken), had γC had each gain k and all else been the same."""
    message = jnp.zeros((len(link.gains), 1))
    for level, chosen in plans.items():
        policies = tables.wiring.policies[level]
        modalities = [m for m in link.of if m in tables.wiring.levels[level].modalities]
        changes = [
            _change_in_risk(tables, modality, ahead.outcomes[modality], step + 1)
            for modality in modalities
            for step, ahead in enumerate(chosen.forecasts)
        ]
        if changes and policies.controls:
            G = stored(lift(chosen.expected_free_energy, 1) + flatten(policies, changes, 2))
            gamma = lift(tables.gamma(Site("G", level)), 1)
            posterior = policy_posterior(lift(chosen.log_prior, 1), G, gamma)
            taken = column(
                first_choices(tables, level, posterior)[None],
                [actions[c] for c in policies.controls],
            )
            message += safe_log(taken[0])
    return message


def _change_in_risk(tables: Tables, modality: str, outcomes: Array, lookahead: int) -> Array:
    now = lift(tables.preferences(modality, lookahead).log, 1)
    change = now - tables.by_gain(Site("C", modality), lookahead).log
    by_policy = jnp.expand_dims(change, range(1, outcomes.ndim - 1))
    return tables.gated(modality, total(lift(outcomes, 1) * by_policy))

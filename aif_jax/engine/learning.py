"""Dirichlet learning of A, B, D and E, within and across trials."""

import jax.numpy as jnp
from jaxtyping import Array, Bool

from aif_jax.engine.messages import Witness
from aif_jax.engine.planning import Plan
from aif_jax.engine.state import Memory
from aif_jax.engine.tables import Tables
from aif_jax.generative.wiring import Site
from aif_jax.kernels.arrays import contract, stored, sum_axes
from aif_jax.kernels.information import normalise
from aif_jax.kernels.learning import learn


def nothing_learned(tables: Tables) -> Memory:
    """Return the state of learning before the first step."""
    learned: Memory = {}
    for site, node in tables.wiring.nodes.items():
        if node.learning:
            zeros = jnp.zeros_like(tables.prior_counts(site))
            learned[site] = {"gained": zeros}
            if site.kind == "D":
                learned[site]["origin"] = jnp.eye(len(zeros))[..., None]
            elif node.learning.when == "trial":
                learned[site]["pending"] = zeros
    return learned


def update_counts(
    tables: Tables,
    witnesses: dict[str, Witness],
    plans: dict[str, Plan],
    ended: Bool[Array, " #agent"] | None,
) -> Memory:
    """Return the state of learning after this step."""
    updated: Memory = {}
    for site, before in tables.learned.items():
        node = tables.wiring.nodes[site]
        assert node.learning is not None
        level, after = str(node.level), {}
        if site.kind == "D":
            origin = _trace_back(witnesses[level], site.name, before["origin"])
            happened = contract(origin, tables.beliefs[site.name])
            after["origin"] = _where(ended, jnp.eye(len(origin))[..., None], origin)
        elif site.kind == "E":
            happened = plans[level].posterior.probabilities
        else:
            happened = _by_cell(witnesses[level], site, before["gained"])
        if "pending" in before:
            happened = before["pending"] + happened
            after["pending"] = _where(ended, jnp.zeros_like(happened), happened)
        rate, forgetting = (
            tables.number(node.learning.rate),
            tables.number(node.learning.forgetting),
        )
        if site.kind == "A" and "pending" not in before:
            forgetting = forgetting * witnesses[level].percept.weights[site.name]
        gained = learn(before["gained"], happened, tables.prior_counts(site), rate, forgetting)
        updated[site] = after | {
            "gained": stored(_where(ended, gained, before["gained"]) if after else gained)
        }
    return updated


def _by_cell(witness: Witness, site: Site, counts: Array) -> Array:
    if not witness.can_judge(site):
        return jnp.zeros_like(counts)
    happened, actions = witness.happened(site), witness.memory.get(site, {}).get("actions")
    if actions is None:
        return happened
    controls = range(happened.ndim - 1, counts.ndim - 1)
    return jnp.expand_dims(happened, controls) * jnp.expand_dims(actions, range(happened.ndim - 1))


def _trace_back(witness: Witness, factor: str, origin: Array) -> Array:
    """Carry P(first state of the trial | present state) over the transition just made.

    This lets evidence that comes late in a trial teach D, without keeping the trial's history.
    """
    site = Site("B", factor)
    if not witness.can_judge(site):
        return origin
    parents = witness.tables.wiring.nodes[site].parents
    others = [1 + axis for axis, parent in enumerate(parents) if parent != factor]
    backward = normalise(sum_axes(witness.memory[site]["predicted"], others).swapaxes(0, 1))
    moved = contract(origin[:, :, None], backward)
    return _where(witness.tables.number("trial_step") == 0, origin, moved)


def _where(condition: Array | None, then: Array, otherwise: Array) -> Array:
    assert condition is not None
    return jnp.where(jnp.expand_dims(condition, range(then.ndim - 1)), then, otherwise)

"""Exact zeros: states that are ruled out, and outcomes that no state explains.

Logarithms are floored, so on their own they leave 1e-30 on a state that is ruled out. That could
hide an impossible outcome, or grow over many steps, unless the process is the model itself.
"""

import functools
import math
from collections.abc import Mapping

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool

from aif_jax.engine.process import Indices
from aif_jax.engine.tables import Tables
from aif_jax.generative.wiring import MAX_EXACT_STATES, Group, Site
from aif_jax.kernels.arrays import merge_leading, outer, pick, place, total
from aif_jax.kernels.information import PROBABILITY_FLOOR, PerAgent, normalise
from aif_jax.kernels.perception import Posterior, marginal


def keep_zeros(
    tables: Tables,
    group: Group,
    posterior: Posterior,
    outcomes: Indices,
    weights: Mapping[str, PerAgent],
    is_own_process: bool,
) -> tuple[Posterior, Bool[Array, " #agent"]]:
    """Return the posterior with its zeros exact, and whether the outcomes were impossible.

    Impossible is judged on the untempered tables. It rules nothing out, so the agent can recover.
    """
    impossible = jnp.zeros(1, bool)
    for name in () if is_own_process else group.modalities:
        impossible |= outcomes[name] >= len(tables.wiring.outcomes[name])
    if not _may_have_zeros(tables, group) or (is_own_process and _knows_process(tables, group)):
        return posterior, impossible
    beliefs = dict(zip(group.factors, posterior.beliefs, strict=True))
    for factors, modalities in _parts(tables, group):
        allowed = outer([(tables.beliefs[factor] > 0) * 1.0 for factor in factors])
        fits = {m: _fits(tables, m, factors, outcomes[m], weights[m]) for m in modalities}
        impossible |= _is_empty(
            functools.reduce(jnp.multiply, fits.values(), allowed), len(factors)
        )
        strict = [fit for m, fit in fits.items() if tables.is_plain(Site("A", m))]
        allowed = functools.reduce(jnp.multiply, strict, allowed)
        nowhere = _is_empty(allowed, len(factors))
        for axis, factor in enumerate(factors):
            kept = marginal(allowed, len(factors), [axis]) > 0
            exact = jnp.where(kept, jnp.maximum(beliefs[factor], PROBABILITY_FLOOR), 0.0)
            beliefs[factor] = jnp.where(nowhere[None], beliefs[factor], normalise(exact))
    return eqx.tree_at(lambda p: p.beliefs, posterior, list(beliefs.values())), impossible


def _parts(tables: Tables, group: Group) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Judge the group as a whole if its joint is small, and else one modality at a time."""
    if (
        math.prod(len(tables.wiring.states[f]) for f in group.factors) <= MAX_EXACT_STATES
        or group.exact
    ):
        return [(group.factors, group.modalities)]
    return [(tables.wiring.nodes[Site("A", m)].parents, (m,)) for m in group.modalities]


def _fits(
    tables: Tables, modality: str, factors: tuple[str, ...], outcome: Array, weight: PerAgent
) -> Array:
    """Return 1 for the joint states that can cause the outcome, and 0 for the others."""
    site = Site("A", modality)
    table = tables.base(site)
    row = pick(table, jnp.clip(outcome, 0, len(table) - 1))
    fits = (row > 0) | (jnp.expand_dims(weight, range(row.ndim - 1)) == 0)
    axes = [factors.index(parent) for parent in tables.wiring.nodes[site].parents]
    return place(fits * 1.0, axes, len(factors))


def _is_empty(allowed: Array, rank: int) -> Bool[Array, " #agent"]:
    return total(merge_leading(allowed, rank)) == 0


def _sites(group: Group) -> list[Site]:
    return [Site("A", m) for m in group.modalities] + [
        Site(k, f) for k in "BD" for f in group.factors
    ]


def _may_have_zeros(tables: Tables, group: Group) -> bool:
    def is_positive(site: Site) -> bool:
        node = tables.wiring.nodes[site]
        table = node.counts.build(tables.values, jnp) if node.counts else tables.written(site)
        return isinstance(table, np.ndarray) and bool((table > 0).all())

    return not all(map(is_positive, _sites(group)))


def _knows_process(tables: Tables, group: Group) -> bool:
    """Say whether the whole level's process is the agent's own untempered tables."""
    nodes = tables.wiring.nodes
    level = str(nodes[Site("B", group.factors[0])].level)
    for site in (site for other in tables.wiring.groups[level] for site in _sites(other)):
        real = Site(f"true_{site.kind}", site.name)
        if real not in nodes or nodes[real].table is not nodes[site].table:
            return False
        if nodes[site].counts or not tables.is_plain(real):
            return False
    return tables.wiring.persistent == tables.wiring.truly_persistent

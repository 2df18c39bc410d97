"""A level's view one step ahead: predicted states, and what they cost in G."""

import dataclasses
from collections.abc import Mapping

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array
from numpy.typing import NDArray

from aif_jax.engine.perception import lift
from aif_jax.engine.process import Indices
from aif_jax.engine.tables import Tables, by_action, pattern
from aif_jax.generative.wiring import Site
from aif_jax.kernels.arrays import (
    are_apart,
    average,
    merge_leading,
    one_hot,
    outer,
    pick,
    stored,
    total,
)
from aif_jax.kernels.learning import novelty
from aif_jax.kernels.perception import Belief
from aif_jax.kernels.planning import ambiguity, risk
from aif_jax.kernels.sparse import contract_sparse

Choices = Mapping[str, NDArray[np.int_]]
"""Each of the level's controls' actions, as arrays over the batch axes before the agent's."""


@dataclasses.dataclass
class Forecast:
    """Terms of G are by the site that they come from, so each spans only the policies it must."""

    states: dict[str, Belief]
    outcomes: dict[str, Array]
    risk: dict[Site, Array]
    ambiguity: dict[Site, Array]
    novelty: dict[Site, Array]


def predict_states(
    tables: Tables, beliefs: Mapping[str, Belief], choices: Choices, taken: Indices
) -> dict[str, Belief]:
    """Return B̄ s for each factor. Other levels' actions are those `taken`, or else their habits."""
    return {f: predict_factor(tables, f, beliefs, choices, taken) for f in beliefs}


def predict_factor(
    tables: Tables, factor: str, beliefs: Mapping[str, Belief], choices: Choices, taken: Indices
) -> Belief:
    site = Site("B", factor)
    node = tables.wiring.nodes[site]
    parents = [beliefs[parent] for parent in node.parents]
    index = _action_index(tables, factor, choices, beliefs[factor].ndim - 2)
    is_chosen = all(c in choices or len(tables.wiring.actions[c]) == 1 for c in node.controls)
    if is_chosen and pattern(node) and all(are_apart(index.shape, p.shape[1:-1]) for p in parents):
        return _apply_sparse(tables, site, index, parents)
    return _apply(tables, factor, tables[site].probabilities, beliefs, choices, taken)


def forecast(
    tables: Tables,
    level: str,
    beliefs: Mapping[str, Belief],
    choices: Choices,
    taken: Indices,
    lookahead: int,
) -> Forecast:
    """Predict the step that is `lookahead` from now, from beliefs about the one before it."""
    ahead = Forecast(predict_states(tables, beliefs, choices, taken), {}, {}, {}, {})
    axes = next(iter(beliefs.values())).ndim - 2
    for modality in tables.wiring.levels[level].modalities:
        site = Site("A", modality)
        likelihood = tables[site]
        assert likelihood.entropy is not None
        parents = [ahead.states[factor] for factor in tables.wiring.nodes[site].parents]
        if likelihood.sparse:
            outcomes = _apply_sparse(tables, site, np.zeros((1,) * axes, int), parents)
        else:
            outcomes = average(lift(likelihood.probabilities, axes), parents)
        ahead.outcomes[modality] = outcomes
        preferred = lift(tables.preferences(modality, lookahead).log, axes)
        ahead.risk[site] = tables.gated(modality, risk(outcomes, preferred))
        ahead.ambiguity[site] = tables.gated(
            modality, ambiguity(lift(likelihood.entropy, axes), parents)
        )
        if _seeks_novelty(tables, site):
            gains = average(lift(stored(novelty(tables.counts(site))), axes), parents)
            ahead.novelty[site] = tables.gated(modality, total(outcomes * gains))
    for factor, predicted in ahead.states.items():
        if _seeks_novelty(tables, site := Site("B", factor)):
            table = stored(novelty(tables.counts(site)))
            ahead.novelty[site] = total(
                predicted * _apply(tables, factor, table, beliefs, choices, taken)
            )
    return ahead


def under_actions(
    tables: Tables, factor: str, table: Array, actions: Indices, batch_rank: int = 1
) -> Array:
    """Return the slice of a transition table for the actions that each agent took."""
    for control in reversed(tables.wiring.nodes[Site("B", factor)].controls):
        table = pick(table, actions[control], table.ndim - batch_rank - 1)
    return table


def _seeks_novelty(tables: Tables, site: Site) -> bool:
    learning = tables.wiring.nodes[site].learning
    return learning is not None and learning.novelty is not False


def _apply(
    tables: Tables,
    factor: str,
    table: Array,
    beliefs: Mapping[str, Belief],
    choices: Choices,
    taken: Indices,
) -> Array:
    """Average a table shaped like this factor's B over its parents, for each choice of action."""
    node = tables.wiring.nodes[Site("B", factor)]
    first_control = 1 + len(node.parents)
    for position, control in reversed(list(enumerate(node.controls))):
        if control not in choices:
            moved = jnp.moveaxis(table, first_control + position, -2)
            table = average(moved, [_expected_action(tables, control, taken)])
    merged = table.reshape(*table.shape[:first_control], -1, table.shape[-1])
    index = _action_index(tables, factor, choices, beliefs[factor].ndim - 2)
    return average(by_action(merged, index), [beliefs[parent] for parent in node.parents])


def _apply_sparse(
    tables: Tables, site: Site, index: NDArray[np.int_], parents: list[Belief]
) -> Array:
    found, sparse = pattern(tables.wiring.nodes[site]), tables[site].sparse
    assert found is not None and sparse is not None
    joint = merge_leading(stored(outer(parents)), len(parents))
    table = jax.tree.map(lambda part: by_action(part, index), sparse)
    return stored(contract_sparse(table, found.columns[..., index], joint))


def _action_index(tables: Tables, factor: str, choices: Choices, axes: int) -> NDArray[np.int_]:
    """Return each choice's flat index over those of the factor's controls that are chosen."""
    index = np.zeros((1,) * axes, int)
    for control in tables.wiring.nodes[Site("B", factor)].controls:
        if control in choices:
            index = index * len(tables.wiring.actions[control]) + choices[control]
    return index


def _expected_action(tables: Tables, control: str, taken: Indices) -> Array:
    size = len(tables.wiring.actions[control])
    if control in taken and size > 1:
        return one_hot(taken[control], size)
    return tables.base(Site("habit", control))

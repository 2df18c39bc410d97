"""One level's inference about its states."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from aif_jax.engine.process import Indices
from aif_jax.engine.support import keep_zeros
from aif_jax.engine.tables import Tables
from aif_jax.generative.wiring import Group, Site, Wiring
from aif_jax.kernels.arrays import outer, pick, stored
from aif_jax.kernels.information import PerAgent, safe_log
from aif_jax.kernels.perception import Belief, Posterior, infer_exact, infer_mean_field, marginal


@dataclasses.dataclass
class Percept:
    """What one level made of this step's outcomes."""

    log_priors: dict[str, Belief]
    log_likelihoods: dict[str, Array]
    """Gated: w ln Ā(o | parents)."""
    weights: dict[str, PerAgent]
    """Each modality's gate, or 0 where its outcome is missing."""
    messages: dict[str, Belief]
    """The log messages that this level's factors heard from below."""
    posteriors: dict[Group, Posterior]
    impossible: Bool[Array, " #agent"]

    @property
    def beliefs(self) -> dict[str, Belief]:
        pairs = (zip(g.factors, p.beliefs, strict=True) for g, p in self.posteriors.items())
        return {factor: belief for pair in pairs for factor, belief in pair}

    @property
    def log_beliefs(self) -> dict[str, Belief]:
        pairs = (zip(g.factors, p.log_beliefs, strict=True) for g, p in self.posteriors.items())
        return {factor: log for pair in pairs for factor, log in pair}

    def joint(self, factors: Sequence[str]) -> Float[Array, "..."]:
        """Return the posterior over factors that one modality couples."""
        group = next(group for group in self.posteriors if factors[0] in group.factors)
        joint = self.posteriors[group].joint
        if joint is None or len(factors) == 1:
            return outer([self.beliefs[factor] for factor in factors])
        return marginal(joint, len(group.factors), [group.factors.index(f) for f in factors])


def infer(
    tables: Tables,
    level: str,
    outcomes: Indices,
    messages: Mapping[str, Belief],
    is_own_process: bool,
) -> Percept:
    """Update a level's beliefs from its priors, its outcomes and the messages from below.

    `is_own_process` says that the outcomes come from the model's process, so none is missing.
    """
    wiring = tables.wiring
    log_priors = {f: stored(safe_log(tables.beliefs[f])) for f in wiring.levels[level].factors}
    weights, log_likelihoods = {}, {}
    for modality in wiring.levels[level].modalities:
        weights[modality] = tables.gamma(Site("gate", modality))
        if not is_own_process:
            known = (outcomes[modality] >= 0) & (
                outcomes[modality] < len(wiring.outcomes[modality])
            )
            weights[modality] = jnp.where(known, weights[modality], 0.0)
        table = tables[Site("A", modality)].log
        log_likelihoods[modality] = log_likelihood(table, outcomes[modality], weights[modality])
    posteriors, impossible = {}, jnp.zeros(1, bool)
    for group in wiring.groups[level]:
        posterior = infer_group(wiring, level, group, log_priors, log_likelihoods, messages)
        posteriors[group], unexplained = keep_zeros(
            tables, group, posterior, outcomes, weights, is_own_process
        )
        impossible |= unexplained
    heard = {factor: log for factor, log in messages.items() if factor in log_priors}
    return Percept(log_priors, log_likelihoods, weights, heard, posteriors, impossible)


def log_likelihood(log_table: Array, outcome: Array, weight: PerAgent) -> Array:
    """Return w ln Ā(o | parents)."""
    row = pick(log_table, jnp.clip(outcome, 0, len(log_table) - 1))
    return row * jnp.expand_dims(weight, range(row.ndim - 1))


def infer_group(
    wiring: Wiring,
    level: str,
    group: Group,
    log_priors: Mapping[str, Belief],
    log_likelihoods: Mapping[str, Array],
    messages: Mapping[str, Belief],
) -> Posterior:
    """Infer the factors that modalities couple, by the method that the group has."""
    position = {factor: index for index, factor in enumerate(group.factors)}
    priors = [log_priors[factor] for factor in group.factors]
    terms = [
        (tuple(position[f] for f in wiring.nodes[Site("A", m)].parents), log_likelihoods[m])
        for m in group.modalities
    ]
    heard = {position[factor]: log for factor, log in messages.items() if factor in position}
    if group.exact:
        return infer_exact(priors, terms, heard)
    return infer_mean_field(priors, terms, heard, wiring.levels[level].iterations)


def log_evidence(
    wiring: Wiring,
    level: str,
    percept: Percept,
    extra_axes: int,
    log_priors: Mapping[str, Belief],
    log_likelihoods: Mapping[str, Array],
) -> Array:
    """Return the log probability of this step's outcomes under other priors or likelihoods.

    The replacements have `extra_axes` batch axes before the agent's. Groups that they do not touch
    would add a constant, and are left out.
    """
    priors = lifted(percept.log_priors, extra_axes) | dict(log_priors)
    likelihoods = lifted(percept.log_likelihoods, extra_axes) | dict(log_likelihoods)
    evidence = jnp.zeros((1,) * (extra_axes + 1))
    for group in wiring.groups[level]:
        touched = _meets(group.factors, log_priors) or _meets(group.modalities, log_likelihoods)
        if touched and group.modalities:
            evidence -= infer_group(wiring, level, group, priors, likelihoods, {}).free_energy
    return evidence


def lift(array: Array, axes: int) -> Array:
    """Insert batch axes of size 1 before the agent's."""
    return array.reshape(*array.shape[:-1], *(1,) * axes, array.shape[-1])


def lifted(arrays: Mapping[str, Array], axes: int) -> dict[str, Array]:
    return {name: lift(array, axes) for name, array in arrays.items()}


def _meets(names: Iterable[str], others: Mapping[str, Array]) -> bool:
    return any(name in others for name in names)

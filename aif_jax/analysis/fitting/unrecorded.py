"""Which unrecorded draws bear on which recorded values, found by changing one draw at a time.

Each participant's record is followed once, and then three more times for each kind of draw: with
its first possible value at every step, with its last, and with other random ones. So a lone missing
response is tried both ways, and a draw that is certain, or that nothing reads, changes nothing.
"""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from aif_jax.analysis.fitting.layout import Codes, Data
from aif_jax.analysis.fitting.study import Candidate
from aif_jax.analysis.fitting.tiling import Tiling
from aif_jax.batch import compiler
from aif_jax.batch.loops import Agents
from aif_jax.batch.particles import Record, Scoring, answer_weights, summed_along
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError

_VARIANT = "(variant)"
_WAYS = 3
_ROUNDING = 1e-3
"""Nats, over a whole session, below which a change is no change."""


@dataclasses.dataclass(frozen=True)
class Influence:
    follows: Mapping[str, frozenset[str]]
    """For each recorded value, the unrecorded draws that change its probability."""
    impossible: NDArray[np.int_]
    """Each participant's steps with outcomes that the model rules out, whatever was drawn."""

    def closure(self, scored: set[str]) -> tuple[set[str], tuple[str, ...]]:
        """Return all the values that must be scored along with these, and the hidden draws."""
        hidden = frozenset[str]().union(*(self.follows[key] for key in scored))
        telling = {key for key, draws in self.follows.items() if draws & hidden}
        return (
            (scored, tuple(sorted(hidden))) if telling <= scored else self.closure(scored | telling)
        )


def influence(
    candidate: Candidate, record: Mapping[str, Codes], data: Data, seed: int
) -> Influence:
    engine, reports = Engine(candidate.model), candidate.layout.reports
    draws, people = list(engine._slots), len(data.participants)
    variants = 1 + _WAYS * len(draws)
    # Few participants are each tried at several points of the prior.
    tries = np.arange(max(people, 16))
    scores = np.random.default_rng(seed).normal(size=(len(tries), len(candidate.space)))
    params = candidate.space.values(scores.repeat(variants, 0))
    params[_VARIANT] = np.tile(np.arange(variants), len(tries))
    scoring = Scoring(tuple(sorted(record.keys() - dict(reports).keys())), reports)
    terms, impossible, invalid = jax.tree.map(
        lambda found: found.reshape(len(tries), variants),
        Tiling.fitting(engine.floats_per_agent, 512).run(
            _compiled(engine, scoring),
            params,
            tries.repeat(variants) % people,
            jax.device_put(record),
            tries.repeat(variants),
            seed,
        ),
    )
    for field in candidate.layout.fields:
        if field.is_report and invalid[field.key].any():
            problem = (
                "its weights must be finite, none below 0 and not all 0, but at times are not."
            )
            raise InputError(problem, ("columns", field.name))
    follows = {}
    for key, term in terms.items():
        moved = abs(term[:, 1:] - term[:, :1]) > _ROUNDING + 1e-6 * abs(term[:, :1])
        moved = moved.reshape(len(tries), len(draws), _WAYS).any((0, 2))
        follows[key] = frozenset(name for name, does in zip(draws, moved, strict=True) if does)
    return Influence(follows, impossible[:people].min(1).round().astype(int))


@functools.lru_cache(maxsize=64)
def _compiled(engine: Engine, scoring: Scoring) -> Any:
    def follow_variants(agents: Agents, record: Record) -> Any:
        params = dict(agents.params)
        slot, way = jnp.divmod(params.pop(_VARIANT)[None] - 1, _WAYS)

        def noise(step: Any) -> jax.Array:
            usual = agents.noise(engine, step)
            other = jnp.where(way == 0, (usual + 0.5) % 1, (way - 1) * (1 - 2.0**-24))
            return jnp.where(jnp.arange(engine.draws)[:, None] == slot, other, usual)

        def read(quantities: Mapping[str, jax.Array], recorded: Mapping[str, jax.Array]) -> Any:
            invalid = {}
            for name, entries in scoring.reports:
                weights = answer_weights(entries, quantities)
                is_valid = (weights >= 0).all(0) & (weights.sum(0) > 0) & (weights.sum(0) < jnp.inf)
                invalid[name] = (~is_valid & (recorded[name] >= 0)) * 1.0
            impossible = jnp.broadcast_to(quantities["impossible"] * 1.0, agents.index.shape)
            return scoring.terms(quantities, recorded), impossible, invalid

        return summed_along(engine, params, record, noise, read)

    return compiler.jit(Tiling.taking_participants(follow_variants))

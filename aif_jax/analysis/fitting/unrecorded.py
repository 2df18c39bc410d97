"""Which unrecorded draws bear on which recorded values, found by changing one draw at a time.

Each participant's record is followed once, and then three more times for each kind of draw: with
its first possible value at every step, with its last, and with other random ones. So a lone missing
response is tried both ways, and a draw that is certain, or that nothing reads, changes nothing.
"""

import dataclasses
import functools
import itertools
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from aif_jax.analysis.fitting.layout import Codes, Data
from aif_jax.analysis.fitting.study import Candidate
from aif_jax.analysis.fitting.tiling import Tiling, by_participant
from aif_jax.batch import compiler
from aif_jax.batch.loops import Agents
from aif_jax.batch.particles import Record, Scoring, answer_weights, summed_along
from aif_jax.engine.state import MISSING, UNRECORDED
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError

_VARIANT, _JUDGED = "(variant)", "(judged)"
_USUAL, _BLIND, _CHANGED = range(3)
"""Variants: the record as it is, with only its own outcomes seen, and then each change."""
_WAYS = 3
_FEWEST_TRIES = 16
_ROUNDING = 1e-3
"""Nats, over a whole session, below which a change is no change."""


@dataclasses.dataclass(frozen=True)
class Influence:
    follows: Mapping[str, frozenset[str]]
    """For each recorded value, the unrecorded draws that change its probability."""
    impossible: NDArray[np.int_]
    """Each participant's steps with recorded outcomes that the model rules out."""

    def closure(self, scored: set[str]) -> tuple[set[str], tuple[str, ...]]:
        """Return all the values that must be scored along with these, and the hidden draws."""
        hidden = frozenset[str]().union(*(self.follows[key] for key in scored))
        telling = {key for key, draws in self.follows.items() if draws & hidden}
        if telling <= scored:
            return scored, tuple(sorted(hidden))
        return self.closure(scored | telling)


def influence(
    candidate: Candidate, record: Mapping[str, Codes], data: Data, seed: int
) -> Influence:
    draws = list(Engine(candidate.model).slots)
    terms, impossible, invalid = _variants(candidate, record, len(data.participants), seed)
    for field in candidate.layout.fields:
        if field.is_report and invalid[field.key].any():
            problem = (
                "its weights must be finite, none below 0 and not all 0. At times they are not."
            )
            raise InputError(problem, ("columns", field.name))
    follows = {}
    for key, term in terms.items():
        usual, others = term[:, _USUAL, None], term[:, _CHANGED:]
        moved = abs(others - usual) > _ROUNDING + 1e-6 * abs(usual)
        moved = moved.reshape(len(term), len(draws), _WAYS).any((0, 2))
        follows[key] = frozenset(itertools.compress(draws, moved))
    return Influence(follows, impossible[: len(data.participants), _BLIND].round().astype(int))


def _variants(candidate: Candidate, record: Mapping[str, Codes], people: int, seed: int) -> Any:
    """Return sums over each session, by (try, variant). Few participants get several tries each."""
    engine, reports = Engine(candidate.model), candidate.layout.reports
    variants, tries = _CHANGED + _WAYS * engine.draws, np.arange(max(people, _FEWEST_TRIES))
    scores = np.random.default_rng(seed).normal(size=(len(tries), len(candidate.space)))
    params = candidate.space.values(scores.repeat(variants, 0))
    params[_VARIANT] = np.tile(np.arange(variants), len(tries))
    scoring = Scoring(tuple(sorted(record.keys() - dict(reports).keys())), reports)
    streams = tries.repeat(variants)
    found = Tiling.fitting(engine.floats_per_agent, len(streams)).run(
        _compiled(engine, scoring), params, streams % people, by_participant(record), streams, seed
    )
    return jax.tree.map(lambda sums: sums.reshape(len(tries), variants), found)


@functools.lru_cache(maxsize=64)
def _compiled(engine: Engine, scoring: Scoring) -> Any:
    def follow_variants(agents: Agents, record: Record) -> Any:
        params = dict(agents.params)
        variant = params.pop(_VARIANT)[None]
        slot, way = jnp.divmod(variant - _CHANGED, _WAYS)

        def noise(step: Any) -> jax.Array:
            usual = agents.noise(engine, step)
            other = jnp.where(way == 0, (usual + 0.5) % 1, (way - 1) * (1 - 2.0**-24))
            return jnp.where(jnp.arange(engine.draws)[:, None] == slot, other, usual)

        own = _for_judging(engine, record, variant == _BLIND)
        return summed_along(engine, params, own, noise, functools.partial(_read, scoring))

    return compiler.jit(Tiling.taking_participants(follow_variants))


def _for_judging(engine: Engine, record: Record, is_blind: jax.Array) -> Record:
    """Keep drawn outcomes from blind agents, and mark the steps that follow known actions.

    What is drawn may well contradict what is recorded, which is no fault of the data.
    """
    own = dict(record)
    nothing = jnp.full_like(next(iter(record.values())), UNRECORDED)
    for key in (f"observation_{name}" for name in engine.wiring.outcomes):
        codes = record.get(key, nothing)
        own[key] = jnp.where(is_blind & (codes == UNRECORDED), MISSING, codes)
    known = [codes >= 0 for key, codes in record.items() if key.startswith("action_")]
    all_known = functools.reduce(jnp.logical_and, known, nothing < 0)
    return own | {_JUDGED: jnp.roll(all_known, 1, axis=0).at[0].set(True)}


def _read(
    scoring: Scoring, quantities: Mapping[str, jax.Array], recorded: Mapping[str, jax.Array]
) -> Any:
    invalid = {}
    for name, entries in scoring.reports:
        weights = answer_weights(entries, quantities)
        is_valid = (weights >= 0).all(0) & (weights.sum(0) > 0) & (weights.sum(0) < jnp.inf)
        invalid[name] = (~is_valid & (recorded[name] >= 0)) * 1.0
    impossible = (quantities["impossible"] & recorded[_JUDGED]) * 1.0
    return scoring.terms(quantities, recorded), impossible, invalid

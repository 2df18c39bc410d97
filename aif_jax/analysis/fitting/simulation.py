"""Simulated participants, as the same `Data` that a file gives."""

import functools
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aif_jax.analysis.fitting.layout import Codes, Data, Layout
from aif_jax.analysis.fitting.study import Candidate, Study
from aif_jax.analysis.fitting.tiling import Rows, Tiling, by_participant
from aif_jax.batch import compiler, loops
from aif_jax.batch.particles import Record
from aif_jax.batch.streams import uniforms
from aif_jax.engine.state import UNRECORDED
from aif_jax.engine.step import Engine
from aif_jax.kernels.sampling import draw, thresholds

_QUANTITIES = {"observation": "outcome", "action": "action", "state": "true"}


def from_prior(
    candidate: Candidate, participants: int, trials: int, seed: int, first: int = 0
) -> tuple[Data, pd.DataFrame]:
    """Return an experiment on participants drawn from the prior, and their true parameters."""
    layout, numbers = candidate.layout, np.arange(first, first + participants)
    layout.check_size(participants, trials)
    size = len(candidate.space)
    scores = np.array([np.random.default_rng([seed, int(n)]).normal(size=size) for n in numbers])
    truth, same = candidate.space.values(scores), np.zeros(participants, int)
    blank = by_participant(layout.record({}, trials, 1))
    codes = simulated(candidate, truth, blank, same, numbers, seed)
    for field in layout.fields:
        codes[field.name][np.arange(1, trials + 1) % (field.column.every or 1) != 0] = UNRECORDED
    names = tuple(f"simulated_{number + 1:03}" for number in numbers)
    table = pd.DataFrame(truth, pd.Index(names, name="participant"))
    return Data(names, np.full(participants, trials), codes), table


def simulated(
    candidate: Candidate,
    params: Mapping[str, NDArray[Any]],
    rows: Rows,
    participant: NDArray[Any],
    streams: NDArray[Any],
    seed: int,
) -> dict[str, Codes]:
    """Return each column (trial, agent), for agents who face a participant's record."""
    engine, layout = Engine(candidate.model), candidate.layout
    trials = (next(iter(rows.values())).shape[1] - layout.steps(0)) // layout.trial_length
    function = _compiled(engine, layout, trials)
    tiling = Tiling.fitting(engine.floats_per_agent, max(len(participant), 512))
    return tiling.run(function, params, participant, rows, streams, seed)


def as_table(data: Data, study: Study) -> pd.DataFrame:
    """Return the long table that `read` would turn into these data."""
    trials = np.arange(data.trials.max())
    who, when = np.nonzero(trials[None] < data.trials[:, None])
    config = study.config
    table = {config.participant: np.array(data.participants)[who], config.trial: when + 1}
    for field in study.main.layout.fields:
        table[field.name] = np.array([*field.spellings, "", ""])[data.codes[field.name][when, who]]
    return pd.DataFrame(table)


@functools.lru_cache(maxsize=64)
def _compiled(engine: Engine, layout: Layout, trials: int) -> Any:
    sources = {
        f.key: f"{_QUANTITIES[f.column.kind]}.{getattr(f.column, f.column.kind)}"
        for f in layout.fields
        if not f.is_report
    }
    sources |= {f"{key}/{k}": f"({w})" for key, own in layout.reports for k, w in enumerate(own)}

    def run(agents: loops.Agents, record: Record) -> dict[str, jax.Array]:
        traced = loops.trace_record(engine, sources, agents, record)
        count = engine.draws + len(layout.reports)
        steps = jnp.arange(layout.steps(trials))
        noise = jax.vmap(lambda step: uniforms(agents.seed, agents.index, step, count))(steps)
        for slot, (key, own) in enumerate(layout.reports, start=engine.draws):
            weights = jnp.stack([traced[f"{key}/{k}"] for k in range(len(own))])
            traced[key] = draw(thresholds(weights), noise[:, slot])
        return {
            f.name: traced[f.key][layout.rows(f, trials)].astype(jnp.int32) for f in layout.fields
        }

    return compiler.jit(Tiling.taking_participants(run))

"""Posterior predictive checks: the fitted participants do the experiment again."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from aif_jax.analysis.fitting.config import Config
from aif_jax.analysis.fitting.layout import Codes, Data, Field
from aif_jax.analysis.fitting.simulation import simulated
from aif_jax.analysis.fitting.study import Candidate
from aif_jax.analysis.fitting.tiling import by_participant
from aif_jax.generative.wiring import Node, Site, Wiring

REPLICATES = 100
BY_BLOCK, BY_PARTICIPANT = "(block of trials)", "(participant)"
_BLOCKS = 8
_CELLS_AT_ONCE = 2**21
_MOST_CONDITIONS = 12

Split = tuple[str, Sequence[str], Codes]
"""What trials are split by, the name of each part, and each trial's part."""


def checks(candidate: Candidate, data: Data, posterior: xr.Dataset, config: Config) -> pd.DataFrame:
    """Return each answer's observed and predicted share: by condition, block and participant."""
    fields = candidate.layout.fields
    counts: dict[tuple[Field, str, tuple[str, ...]], list[np.ndarray]] = {}
    for codes in _repeats(candidate, data, posterior["draws"].values, config.seed):
        for field in (field for field in fields if field.is_response):
            for by, parts, part_of in _splits(field, fields, codes):
                tally = _tally(codes[field.name], len(field.labels), part_of, len(parts))
                counts.setdefault((field, by, tuple(parts)), []).append(tally)
    tables = []
    for (field, by, parts), tallies in counts.items():
        tally = np.concatenate(tallies)
        tables.append(_shares(field, by, parts, tally.sum(0), config.interval))
        if by == BY_BLOCK:
            each = tally.sum(2).swapaxes(0, 1)
            tables.append(_shares(field, BY_PARTICIPANT, data.participants, each, config.interval))
    return pd.concat(tables, ignore_index=True)


def _repeats(
    candidate: Candidate, data: Data, draws: np.ndarray, seed: int
) -> Iterator[dict[str, Codes]]:
    """Yield the columns of some participants at a time, beside those of their repeats."""
    people, trials = np.arange(len(data.participants)), int(data.trials.max())
    given = {field.name: data.codes[field.name] for field in imposed(candidate)}
    rows = by_participant(candidate.layout.record(given, trials, len(people)))
    batches = min(len(people), math.ceil(len(people) * trials * REPLICATES / _CELLS_AT_ONCE))
    for members in np.array_split(people, batches):
        values = draws[members, :REPLICATES].reshape(-1, len(candidate.space))
        params = dict(zip(candidate.priors, values.T, strict=True))
        streams = (data.streams[members, None] + np.arange(REPLICATES, dtype=np.uint32)).ravel()
        again = simulated(candidate, params, rows, members.repeat(REPLICATES), streams, seed)
        yield {name: _beside(data.codes[name][:, members], again[name]) for name in again}


def _beside(observed: Codes, again: Codes) -> Codes:
    """Return (trial, participant, run), with the data first and their blanks in every run."""
    runs = np.concatenate([observed[..., None], again.reshape(*observed.shape, -1)], -1)
    return np.where(observed[..., None] < 0, np.int32(-1), runs)


def _splits(field: Field, fields: Sequence[Field], codes: Mapping[str, Codes]) -> Iterator[Split]:
    own = codes[field.name]
    edges = np.unique(np.linspace(0, len(own), _BLOCKS + 1).astype(int))
    blocks = [f"{start + 1} to {stop}" for start, stop in itertools.pairwise(edges)]
    block_of = np.arange(len(blocks), dtype=np.int32).repeat(np.diff(edges))
    yield BY_BLOCK, blocks, block_of[:, None, None]
    for other in (other for other in fields if len(other.labels) <= _MOST_CONDITIONS):
        # An action is split by what came before it, which may be in the last trial's row.
        is_earlier = other.column.step < field.column.step + (not other.is_response)
        if other is not field and (is_earlier or field.is_report):
            yield other.name, other.labels, codes[other.name]
        elif not field.is_report:
            last = np.concatenate([np.full_like(own[:1], -1), codes[other.name][:-1]])
            yield f"last {other.name}", other.labels, last


def _tally(answers: Codes, options: int, part_of: Codes, parts: int) -> np.ndarray:
    """Count answers (trial, participant, run) into (participant, run, part, answer)."""
    runs = np.arange(answers[0].size, dtype=np.int32).reshape(answers.shape[1:])
    cells = ((runs * parts + part_of) * options + answers)[(answers >= 0) & (part_of >= 0)]
    return np.bincount(cells, minlength=runs.size * parts * options).reshape(*runs.shape, parts, -1)


def _shares(
    field: Field, by: str, parts: Sequence[str], tally: np.ndarray, interval: float
) -> pd.DataFrame:
    """Turn counts (run, part, answer) into rows, for the parts that the data and some run have."""
    totals = tally.sum(-1, keepdims=True)
    seen = (totals[0, :, 0] > 0) & totals[1:, :, 0].any(0)
    shares = (tally / np.where(totals > 0, totals, np.nan))[:, seen]
    levels = [0.5, (1 - interval) / 2, (1 + interval) / 2]
    runs = shares[1:].reshape(len(shares) - 1, -1)
    predicted = np.nanquantile(runs, levels, axis=0) if seen.any() else np.empty((3, 0))
    return pd.DataFrame(
        {
            "column": field.name,
            "by": by,
            "part": np.array(parts, object)[seen].repeat(len(field.labels)),
            "answer": list(field.labels) * seen.sum(),
            "count": totals[0, seen, 0].repeat(len(field.labels)),
            "observed": shares[0].ravel(),
        }
        | dict(zip(("predicted", "low", "high"), predicted, strict=True))
    )


def imposed(candidate: Candidate) -> list[Field]:
    """Return the columns that a repeat keeps: stimuli that no action bears on.

    A stimulus is drawn afresh if its unrecorded cause also causes something that is drawn afresh.
    """
    wiring, inputs = (
        candidate.model.wiring(),
        [f for f in candidate.layout.fields if not f.is_response],
    )
    kept = {
        f.key
        for f in inputs
        if not any(_node(wiring, k).controls for k in _causes(wiring, [f.key]))
    }
    while True:
        others = {f"observation_{name}" for name in wiring.outcomes} | candidate.states_read
        drawn = _causes(wiring, (others | {field.key for field in inputs}) - kept, kept)
        still = {key for key in kept if drawn.isdisjoint(_causes(wiring, [key], kept))}
        if still == kept:
            return [field for field in inputs if field.key in kept]
        kept = still


def _node(wiring: Wiring, key: str) -> Node:
    kind, _, name = key.partition("_")
    return wiring.nodes[Site("true_A" if kind == "observation" else "true_B", name)]


def _causes(wiring: Wiring, keys: Iterable[str], known: Iterable[str] = ()) -> set[str]:
    """Return these outcomes and states, with the states behind them as far back as known ones."""
    found, waiting = set(), set(keys)
    while waiting:
        found.add(key := waiting.pop())
        node = _node(wiring, key)
        factors = [*node.parents, *([node.link.factor] if node.link else [])]
        waiting |= {f"state_{f}" for f in factors if f in wiring.true_states} - found - set(known)
    return found

"""The cross-entropy method, with common random numbers.

Outcomes and actions are discrete draws. A gradient through a rollout holds them fixed, and so
misses how a precision changes what happens. This search only compares whole rollouts. Every
candidate meets the same random numbers, and the winner is measured on agents that it never saw.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from aif_jax.analysis.claims.design import Experiment, Search
from aif_jax.analysis.claims.lab import Lab
from aif_jax.analysis.claims.samples import Sample
from aif_jax.analysis.claims.settings import Cell

_FIRST_STREAM = 2**30
_SHARE_OF_AGENTS = 16
_FEWEST_AGENTS = 4
_ELITE_SHARE = 4
_FIRST_SPREAD = 0.35
_SPREAD_KEPT = 0.5
"""Of the last generation's spread. It keeps the search from closing in too soon."""


def measured(
    lab: Lab, experiment: Experiment, cells: Sequence[tuple[str, Cell]]
) -> list[tuple[Cell, Sample]]:
    """Run cells, each named by its condition, after any search that the condition asks for."""
    placed = [cell for _, cell in cells]
    for name, condition in experiment.conditions.items():
        own = {index: cell for index, (owner, cell) in enumerate(cells) if owner == name}
        if condition.search and own:
            found = at_minimum(lab, experiment, condition.search, list(own.values()))
            for index, cell in zip(own, found, strict=True):
                placed[index] = cell
    return list(zip(placed, lab.run(experiment, placed), strict=True))


def at_minimum(
    lab: Lab, experiment: Experiment, search: Search, cells: Sequence[Cell]
) -> list[Cell]:
    """Return the cells with the searched parameters where the measure is lowest, in each."""
    rng = np.random.default_rng(experiment.seed)
    size = len(search.over)
    centres = [np.full((*cell.streams.shape[:-1], size), 0.5) for cell in cells]
    spreads = [np.full_like(centre, _FIRST_SPREAD) for centre in centres]
    for _ in range(search.generations):
        steps = rng.standard_normal((search.candidates, size))
        points = [
            np.clip(centre + spread * np.expand_dims(steps, tuple(range(1, centre.ndim))), 0, 1)
            for centre, spread in zip(centres, spreads, strict=True)
        ]
        trials = [_trial(cell, search, at) for cell, at in zip(cells, points, strict=True)]
        for index, sample in enumerate(lab.run(experiment, trials)):
            ranked = np.argsort(sample.mean(search.minimise, slice(None)), 0, stable=True)
            elite = np.take_along_axis(points[index], ranked, 0)[: len(steps) // _ELITE_SHARE]
            centres[index] = elite.mean(0)
            spreads[index] = _SPREAD_KEPT * spreads[index] + (1 - _SPREAD_KEPT) * elite.std(0)
    return [_placed(cell, search, centre) for cell, centre in zip(cells, centres, strict=True)]


def _placed(cell: Cell, search: Search, at: Float[np.ndarray, "*grid parameter"]) -> Cell:
    found = {name: span.at(at[..., [i]]) for i, (name, span) in enumerate(search.over.items())}
    return dataclasses.replace(cell, params={**cell.params, **found})


def _trial(cell: Cell, search: Search, at: Float[np.ndarray, "candidate *grid parameter"]) -> Cell:
    few = cell.streams[..., : max(cell.streams.shape[-1] // _SHARE_OF_AGENTS, _FEWEST_AGENTS)]
    streams = np.broadcast_to(_FIRST_STREAM + few, (len(at), *few.shape))
    return dataclasses.replace(_placed(cell, search, at), streams=streams)

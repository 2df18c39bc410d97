"""How far a sweep has come."""

import dataclasses
from pathlib import Path

from aif_jax.sweeps import cluster
from aif_jax.sweeps.folder import Folder
from aif_jax.sweeps.store import Store


@dataclasses.dataclass(frozen=True)
class Status:
    folder: Path
    device: str
    cells: int
    cells_done: int
    chunks: int
    chunks_done: int
    agent_steps: int
    agent_steps_done: int
    damaged: list[int]
    failed: dict[int, str]
    """Why each unfinished chunk stopped, where that is known."""
    working: list[str]
    """The commands and jobs that are running or queued."""
    complete: bool
    """Every chunk is done and sound, and no round of refinement is left."""


def status(folder: str | Path) -> Status:
    """Check every chunk of a sweep against its checksum, and say what is left to do."""
    store = Store.open(folder)
    config, place = store.config, Folder(store.folder)
    array = cluster.queued(place)
    cells = agents = 0
    left, damaged = set(), []
    for chunk, block in zip(store.chunks, store.blocks(), strict=True):
        finished = block.agents_done == config.agents
        cells, agents = cells + int(finished.sum()), agents + int(block.agents_done.sum())
        if not finished.all():
            left.add(chunk)
        if block.damaged:
            damaged.append(chunk)
    return Status(
        folder=store.folder,
        device=store.header.device,
        cells=len(store.design),
        cells_done=cells,
        chunks=len(store.chunks),
        chunks_done=len(store.chunks) - len(left),
        agent_steps=store.cells * config.agents * config.steps,
        agent_steps_done=agents * config.steps,
        damaged=damaged,
        failed={chunk: why for chunk, why in sorted(place.failures().items()) if chunk in left},
        working=place.workers() + [f"SLURM job {array}"] * bool(array),
        complete=not left and (not config.refine or store.header.refinement_round < 0),
    )

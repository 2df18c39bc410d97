"""Simulating chunks into a store. Every kind of worker ends up here."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from aif_jax import models
from aif_jax.generative.description import Description
from aif_jax.sweeps import moments
from aif_jax.sweeps.background import one_behind
from aif_jax.sweeps.errors import SweepError
from aif_jax.sweeps.folder import Folder
from aif_jax.sweeps.stopping import exiting_at_once
from aif_jax.sweeps.store import Block, Store

if TYPE_CHECKING:
    from aif_jax.batch.runner import Measured

Device = Literal["auto", "cpu", "gpu"]


@dataclasses.dataclass(frozen=True)
class Job:
    """Some chunks of a stored sweep, for another process to simulate."""

    folder: str
    chunks: list[int]
    name: str
    device: Device
    threads: int | None = None

    def __call__(self, advance: Callable[[int], None] | None = None) -> None:
        import jax

        folder = Folder(self.folder)
        with folder.lock("setup"):
            place = folder.hold(self.name)
        with exiting_at_once(), place:
            store = Store.open(self.folder, "r+")
            jax.config.update("jax_enable_x64", store.header.dtype == "float64")
            model = models.from_description(store.header.model)
            chunks = [chunk for chunk in self.chunks if chunk in store.chunks]
            simulate(store, model, chunks, self.device, self.threads, advance)

    def checkpoint(self) -> Any:
        """Have submitit requeue this job as it is: it skips the chunks that are done."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self)


def split(folder: Path, chunks: list[int], owner: str, count: int, **settings: Any) -> list[Job]:
    """Deal the chunks out to at most `count` jobs."""
    return [
        Job(str(folder.resolve()), chunks[index::count], f"{owner}-job-{index + 1}", **settings)
        for index in range(min(count, len(chunks)))
    ]


def simulate(
    store: Store,
    model: Description,
    chunks: Iterable[int],
    device: Device,
    threads: int | None = None,
    advance: Callable[[int], None] | None = None,
) -> None:
    """Simulate what these chunks lack, writing each while the next one runs."""
    from aif_jax.batch import devices

    options = {"devices": devices.select(device), "threads": threads, "progress": advance}
    with one_behind() as later:
        for chunk in chunks:
            block = store.read(chunk)
            if (block.agents_done == store.config.agents).all():
                continue
            try:
                batches = list(_measure(block, store, model, options))
            except (MemoryError, RuntimeError) as error:
                raise _failure(store, chunk, f"{type(error).__name__}: {error}") from error
            later(_write, store, chunk, block, batches)


@dataclasses.dataclass(frozen=True)
class _Batch:
    """The agents from `first` on, in some cells of a block."""

    cells: np.ndarray
    first: int
    measured: "Measured"


def _measure(
    block: Block, store: Store, model: Description, options: dict[str, Any]
) -> Iterator[_Batch]:
    """Simulate the agents that each of a block's cells lacks."""
    from aif_jax.batch import runner

    config, done = store.config, block.agents_done
    for first in np.unique(done[done < config.agents]):
        cells, agents = np.flatnonzero(done == first), np.arange(first, config.agents)
        swept = {
            name: np.tile(values[block.cells][cells], len(agents))
            for name, values in store.design.values.items()
        }
        measured = runner.measure(
            model,
            config.params | swept,
            np.repeat(agents, len(cells)),
            seed=config.seed,
            steps=config.steps,
            burn_in=config.burn_in,
            windows=min(2, config.steps - config.burn_in),
            tile=store.header.tile,
            **options,
        )
        yield _Batch(cells, first, measured)


def _add(batch: _Batch, block: Block, store: Store) -> None:
    cells, first = batch.cells, batch.first
    for index, (name, measure) in enumerate(store.outline.measures.items()):
        values = batch.measured.means[name].astype(store.header.dtype).reshape(-1, len(cells))
        halves = batch.measured.by_window[name].reshape(-1, *values.shape)
        with np.errstate(invalid="ignore"):
            drift = halves[-1] - halves[0]
        added = moments.of(values, drift, ratio=measure.per is not None)
        held = block.statistics[:, index]
        held[:, cells] = moments.merged(held[:, cells], added) if first else added
        if block.by_agent:
            block.by_agent[name][cells, first:] = values.T


def _write(store: Store, chunk: int, block: Block, batches: list[_Batch]) -> None:
    for batch in batches:
        _add(batch, block, store)
    try:
        store.write(block)
    except OSError as error:
        raise _failure(store, chunk, f"cannot write to {store.path}: {error.strerror}") from error
    Folder(store.folder).clear_failure(chunk)


def _failure(store: Store, chunk: int, reason: str) -> SweepError:
    Folder(store.folder).note_failure(chunk, reason)
    return SweepError(f"chunk {chunk} failed: {reason}")


def unfinished(store: Store, chunks: Iterable[int]) -> list[int]:
    """Return those of these chunks that are not marked as done."""
    return [
        chunk
        for chunk in chunks
        if not store.is_begun(chunk)
        or store.read(chunk, ()).agents_done.min() < store.config.agents
    ]


def raise_for_jobs(store: Store, failed: list[tuple[Job, str]]) -> None:
    """Record why each job ended early against the chunk that it had reached, and name the first."""
    for job, reason in failed:
        for chunk in unfinished(store, job.chunks)[:1]:
            Folder(store.folder).note_failure(chunk, reason)
    if failed:
        (job, reason), *others = failed
        more = f". So did {len(others)} more: see 'aif-jax status {store.folder}'" * bool(others)
        raise SweepError(f"job {job.name.rpartition('-')[2]} failed: {reason}{more}")

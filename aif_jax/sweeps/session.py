"""One command's work on a sweep: create, resume or extend its store, then fill it."""

import contextlib
import dataclasses
import functools
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from aif_jax.errors import InputError
from aif_jax.sweeps import changes, cluster, cost, designs, layout, work, workers
from aif_jax.sweeps.designs import Design
from aif_jax.sweeps.folder import Folder, check_unused
from aif_jax.sweeps.plan import Plan
from aif_jax.sweeps.progress import Progress
from aif_jax.sweeps.store import NAME, DamagedError, Header, Store


@dataclasses.dataclass(frozen=True)
class Options:
    """How to run a sweep. None of these changes a result."""

    workers: int = 1
    shard: tuple[int, int] | None = None
    """(i, N), counting from 0: do every N-th chunk."""
    device: work.Device = "auto"
    extend: bool = False
    wait: bool = True

    def check(self, plan: Plan) -> None:
        config = plan.config
        most = max(8, os.cpu_count() or 1)
        if not 1 <= self.workers <= most:
            raise InputError(f"--workers is {self.workers}. Use 1 or more, and at most {most}.")
        if self.shard and not 0 <= self.shard[0] < self.shard[1]:
            raise InputError("--shard i/N counts from 0: use 0/4, 1/4, 2/4 and 3/4 for four.")
        if config.refine and (self.shard or not self.wait):
            option = "--shard" if self.shard else "--no-wait"
            raise InputError(f"each round of refine needs the last one's results. Drop {option}.")
        if config.cluster and (self.shard or self.workers > 1):
            raise InputError("drop --workers and --shard, or add --set cluster=null.", ("cluster",))
        if not config.cluster and not self.wait:
            raise InputError("--no-wait is for a config with a 'cluster' section.")
        if config.cluster:
            if self.device not in ("auto", config.cluster.device):
                problem = f"its jobs run on the {config.cluster.device.upper()}. Drop --device."
                raise InputError(f"{problem} Or change this key.", ("cluster", "gpus"))
            cluster.check_available(config.cluster)


class Session:
    """A store that matches a plan, while this command holds a place in its folder."""

    store: Store

    def __init__(self, plan: Plan, out: Path, options: Options, progress: Progress) -> None:
        options.check(plan)
        self.plan, self.folder, self.options, self.progress = plan, Folder(out), options, progress
        self.header = layout.header(plan, options.device)
        self.simulated = 0
        """The agent-steps that this command has added."""

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        folder, shard = self.folder, self.options.shard
        if not folder.private.exists():
            self._check_folder()
        with folder.lock("setup"):
            folder.recover()
            # Shards work side by side. Anything else would only repeat another's work.
            others = folder.workers()
            if any(not (shard and name.startswith("shard")) for name in others):
                raise folder.busy()
            if array := cluster.queued(folder):
                raise InputError(
                    f"SLURM job {array} is still working on {folder.path}. "
                    f"Wait for it, or run 'scancel {array}'."
                )
            self._check_folder()
            if (folder.path / NAME).exists():
                self._resume(alone=not others)
            else:
                self._replace(self.header, self.plan.design)
            if not others:
                for partial in self.store.path.rglob("*.partial"):
                    partial.unlink()
            place = folder.hold(self._name)
        with place:
            yield

    @property
    def _name(self) -> str:
        return "shard-{}-of-{}".format(*self.options.shard) if self.options.shard else "sweep"

    def _check_folder(self) -> None:
        if (self.folder.path / NAME).exists():
            stored = Store.open(self.folder.path).header
            if not changes.needs_extending(stored, self.header, self.options.extend):
                return
        else:
            check_unused(self.folder.path)
        cost.check_disk(self.plan.config, self.plan.model, self.folder.path)

    def _resume(self, alone: bool) -> None:
        self.store = Store.open(self.folder.path, "r+")
        if alone and self.store.is_empty:  # its layout may suit a device that it never reached
            return self._replace(self.header, self.plan.design)
        self._repair_design()
        stored = self.store.header
        wording = {key: getattr(self.header, key) for key in ("config", "model", "outline")}
        if changes.needs_extending(stored, self.header, self.options.extend):
            if not alone:
                raise self.folder.busy()
            # A pilot's narrow tile would slow down all that is added to it.
            grown = {"refinement_round": 0, "tile": self.header.tile}
            header = stored.model_copy(update=wording | grown)
            self._replace(header, self._extended_design(), self.store)
        elif (reworded := stored.model_copy(update=wording)) != stored:
            # The order of the axes is the stored design's, whatever the file's is now.
            reworded.config = reworded.config | {
                key: stored.config[key] for key in ("sweep", "sample")
            }
            self.store = self.store.write_header(reworded)

    def _record_machine(self) -> None:
        """Add this device and these versions to the header, where earlier chunks had others."""
        stored, now = self.store.header, self.header
        versions = {name: _joined(stored.versions.get(name), v) for name, v in now.versions.items()}
        found = {"device": _joined(stored.device, now.device), "versions": versions}
        if (header := stored.model_copy(update=found)) != stored:
            self.progress.note(
                f"Earlier chunks ran on {stored.device} with jax {stored.versions['jax']} "
                f"and aif-jax {stored.versions['aif-jax']}. New chunks may round differently."
            )
            self.store = self.store.write_header(header)

    def _repair_design(self) -> None:
        try:
            _ = self.store.design
        except DamagedError:
            design = designs.build(self.store.config, self.plan.model)
            if len(design) != self.store.cells:
                problem = f"the list of cells in {self.store.path} is damaged. Use a new folder."
                raise InputError(problem) from None
            self.progress.note("The stored list of cells was damaged, and is written again.")
            self.store.write_design(design)

    def _extended_design(self) -> Design:
        old, config, model = self.store.design, self.plan.config, self.plan.model
        full = designs.build(config.model_copy(update={"refine": None}), model)
        advice = "--extend only adds. Keep every old value, or choose another folder."
        if set(old.values) != set(full.values):
            swept = [", ".join(design.values) or "nothing" for design in (old, full)]
            raise InputError(f"the results sweep {swept[0]}, and this sweeps {swept[1]}. {advice}")
        kept = old.cells_in(full)
        if kept.min() < 0:
            lost = ", ".join(f"{name}={v[kept.argmin()]:g}" for name, v in old.values.items())
            raise InputError(f"the stored cell {lost} is not in the new design. {advice}")
        return designs.build(config, model, np.union1d(kept, self.plan.design.position))

    def add_cells(self, position: designs.Indices, refinement_round: int) -> None:
        """Begin a round of refinement, which adds the cells at these places in the grid."""
        union = np.union1d(self.store.design.position, position)
        design = designs.build(self.store.config, self.plan.model, union)
        header = self.store.header.model_copy(update={"refinement_round": refinement_round})
        with self.folder.lock("setup"):
            self._replace(header, design, self.store)

    def _replace(self, header: Header, design: Design, old: Store | None = None) -> None:
        """Build a store aside and swap it in, so that a kill leaves the old one or the new."""
        header = header.model_copy(update={"chunk_cells": layout.chunk_cells(design, header.tile)})
        with self.folder.staging() as path:
            new = Store.create(path, header, design)
            if old:
                _copy(old, new)
        for chunk in self.folder.failures():
            self.folder.clear_failure(chunk)
        self.store = Store.open(self.folder.path, "r+")

    def fill(self, label: str = "Simulating") -> None:
        """Check this command's chunks, and simulate whatever they lack."""
        store, config = self.store, self.plan.config
        first, stride = self.options.shard or (0, 1)
        lacking, total, damaged = {}, 0, 0
        for chunk in store.chunks[first::stride]:
            cells = store.cells_of(chunk)
            agents = (cells.stop - cells.start) * config.agents
            total += agents * config.steps
            if store.is_begun(chunk):
                block = store.read(chunk)
                agents, damaged = agents - int(block.agents_done.sum()), damaged + block.damaged
            if agents:
                lacking[chunk] = agents * config.steps
            else:
                self.folder.clear_failure(chunk)
        if damaged:
            self.progress.note(f"{damaged} damaged chunk(s) will be simulated again.")
        if not lacking:
            return
        self._record_machine()
        self.progress.start(
            total, total - sum(lacking.values()), f"{label} on {self.header.device}"
        )
        try:
            self._dispatch(lacking)
        finally:
            self.progress.stop()
        self.simulated += sum(lacking.values()) if self.options.wait else 0

    def _dispatch(self, lacking: dict[int, int]) -> None:
        from aif_jax.batch import devices

        store, options, array = self.store, self.options, self.plan.config.cluster
        split = functools.partial(work.split, self.folder.path, list(lacking), self._name)
        if array:
            jobs = split(array.jobs, device=array.device, threads=array.cpus)
            handles = cluster.submit(store, array, jobs)
            self.progress.note(f"Submitted {len(jobs)} job(s), from {handles[0].job_id}.")
            if options.wait:
                cluster.wait(store, jobs, handles, lacking, self.progress)
        elif (count := min(options.workers, len(lacking))) > 1:
            threads = -(-devices.usable_cores() // count)
            workers.run(store, split(count, device=options.device, threads=threads), self.progress)
        else:
            work.simulate(
                store, self.plan.model, lacking, options.device, None, self.progress.advance
            )


def _joined(earlier: str | None, now: str) -> str:
    return "; ".join(dict.fromkeys([*(earlier or now).split("; "), now]))


def _copy(old: Store, new: Store) -> None:
    """Carry over every result that the new store has a cell for."""
    source, size = new.design.cells_in(old.design), old.header.chunk_cells
    read = functools.lru_cache(maxsize=1)(old.read)
    for chunk in new.chunks:
        block = new.blank(chunk)
        origin = source[block.cells]
        for old_chunk in np.unique(origin[origin >= 0] // size):
            held, here = read(int(old_chunk)), origin // size == old_chunk
            there = origin[here] % size
            block.statistics[..., here] = held.statistics[..., there]
            for name in block.by_agent:
                block.by_agent[name][here, : old.config.agents] = held.by_agent[name][there]
        if block.agents_done.any():
            new.write(block)

"""Simulate the cells of many experiments with as few compiled programs as can serve them.

Compiling takes longer than most experiments do. So every parameter is given for each agent, every
tile has one width, and a model sums all that any of its experiments reads.
"""

import collections
import itertools
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from typing import Any

import numpy as np

from aif_jax.analysis.claims.design import Experiment, Pruning
from aif_jax.analysis.claims.samples import Sample
from aif_jax.analysis.claims.settings import Cell
from aif_jax.analysis.claims.study import PRUNING_MEASURES, Study
from aif_jax.analysis.reduction import reduce_parent
from aif_jax.analysis.regimes import Rules
from aif_jax.batch import devices, runner
from aif_jax.batch.arguments import check_memory
from aif_jax.batch.datasets import as_dataset, floats_in
from aif_jax.batch.priors import prior_counts
from aif_jax.batch.programs import program_for
from aif_jax.generative.description import CLOCK, Description, Entry, Measure

_CPU_TILE = 128
_GPU_TILE = 8192


class Lab:
    """Runs cells. Several threads may call it at once."""

    def __init__(self, studies: Iterable[Study], device: str = "auto") -> None:
        self.devices = devices.select(device)
        entries: dict[Description, set[Entry]] = collections.defaultdict(set)
        for study in studies:
            for model in {*study.models.values(), *study.variants.values()}:
                entries[model] |= study.entries(model)
        self._rigs = {model: _Rig(model, read) for model, read in entries.items()}
        self._is_closed = False

    def close(self) -> None:
        """Make what is still running stop at the end of its tile."""
        self._is_closed = True

    def _go_on(self, _: int) -> None:
        if self._is_closed:
            raise CancelledError

    def run(self, experiment: Experiment, cells: Sequence[Cell]) -> list[Sample]:
        """Return a sample for each cell."""
        samples: dict[int, Sample] = {}
        for model in dict.fromkeys(cell.model for cell in cells):
            own = {index: cell for index, cell in enumerate(cells) if cell.model == model}
            values = self._simulate(experiment, self._rigs[model], list(own.values()))
            measures = model.measures | experiment.measures
            measures |= {name: Measure(value=name) for name in PRUNING_MEASURES if name in values}
            edges = np.cumsum([0, *(cell.streams.size for cell in own.values())])
            for (index, cell), (a, b) in zip(own.items(), itertools.pairwise(edges), strict=True):
                part = {e: v[:, a:b].reshape(-1, *cell.streams.shape) for e, v in values.items()}
                samples[index] = Sample(
                    part, experiment.window_steps, measures, Rules(model.regimes), cell.thresholds
                )
        return [samples[index] for index in range(len(cells))]

    def _simulate(
        self, experiment: Experiment, rig: "_Rig", cells: Sequence[Cell]
    ) -> dict[Entry, np.ndarray]:
        streams = np.concatenate([cell.streams.ravel() for cell in cells])
        floats = len(rig.model.parameters) + experiment.windows * rig.floats_in_a_window
        check_memory(len(streams) * floats, "agents")
        each = [rig.every_parameter(cell) for cell in cells]
        params = {name: np.concatenate([values[name] for values in each]) for name in each[0]}
        rig.model.check(params, must_be_read=False)
        is_cpu = self.devices[0].platform == "cpu"
        measured = runner.measure(
            rig.model,
            params,
            streams,
            seed=experiment.seed,
            steps=experiment.steps,
            burn_in=experiment.burn_in,
            windows=experiment.windows,
            tile=(_CPU_TILE if is_cpu else _GPU_TILE) * len(self.devices),
            devices=self.devices,
            progress=self._go_on,
        )
        values = {entry: measured.by_window[name] for name, entry in rig.entries.items()}
        if experiment.pruning:
            values |= _reduced(experiment.pruning, rig.model, params, measured.results)
        return values


class _Rig:
    """A model that measures these entries, and takes a value of every parameter for each agent."""

    def __init__(self, model: Description, entries: set[Entry]) -> None:
        self.entries = {f"entry_{i}": entry for i, entry in enumerate(sorted(entries, key=str))}
        self._moving = {n for n in model.parameters if not model.sources([n]).isdisjoint(CLOCK)}
        parameters: dict[str, Any] = dict(model.parameters)
        # What moves with time cannot be given as a number. Switches let some agents hold it still.
        self._switched = {name for name in self._moving if not model.parameters[name].schedule}
        for name in sorted(self._switched):
            default = f"{name}_held if {name}_is_held else ({model.parameters[name].default})"
            parameters[name] = dict(model.parameters[name]) | {"default": default}
            parameters |= {f"{name}_held": 0.0, f"{name}_is_held": 0.0}
        self.model = model.replace(parameters=parameters, measures=self.entries, regimes=())
        variables = program_for(self.model, {}).variables.values()
        learned = [variable for variable in variables if variable.attrs.get("role") == "counts"]
        self.floats_in_a_window = 2 * len(self.entries) + floats_in(learned)

    def every_parameter(self, cell: Cell) -> dict[str, np.ndarray]:
        given = dict(cell.params)
        for name in self._switched.intersection(cell.params):
            given |= {f"{name}_held": given.pop(name), f"{name}_is_held": 1.0}
        values = self.model.resolve(given)
        return {
            name: np.broadcast_to(values[name], cell.streams.shape).ravel()
            for name in self.model.parameters
            if name not in self._moving
        }


def _reduced(
    pruning: Pruning, model: Any, params: dict[str, np.ndarray], results: dict[str, np.ndarray]
) -> dict[Entry, np.ndarray]:
    """Return the log evidence for dropping a parent, and where it is decisive: (window, agent)."""
    variables = program_for(model, {}).variables
    windows = {"window": np.arange(len(results[pruning.counts]))}
    learned = as_dataset(results, variables, windows)[pruning.counts]
    prior = prior_counts(model, params)[pruning.counts]
    evidence = reduce_parent(learned, prior, pruning.parent).log_evidence.to_numpy().T
    found = (evidence, evidence > pruning.decisive, evidence < -pruning.decisive)
    return dict(zip(PRUNING_MEASURES, found, strict=True))

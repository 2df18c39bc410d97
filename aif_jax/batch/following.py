"""What `replay` and `smooth` share: from their arguments to tiles, and on to a dataset."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch import runner, tiles
from aif_jax.batch.arguments import agent_count, checked_params
from aif_jax.batch.datasets import as_dataset
from aif_jax.batch.devices import Device
from aif_jax.batch.loops import Agents
from aif_jax.batch.pure import engine_for_record
from aif_jax.batch.records import Recording, read_recording
from aif_jax.engine.program import Variable
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError
from aif_jax.generative.model import Model


@dataclasses.dataclass(frozen=True)
class Followers:
    """Agents, each with a record to follow."""

    engine: Engine
    recording: Recording
    params: Mapping[str, NDArray[np.float64]]
    agents: int

    @classmethod
    def checked(cls, model: Model, params: Mapping[str, ArrayLike] | None, *sequences: Any) -> Self:
        """`sequences` are the observations, actions and states."""
        if not isinstance(model, Model):
            raise InputError(f"expected a model made of levels, not {model!r:.60}.", ("model",))
        values, agents = checked_params(model, params, None)
        (structure, _), *others = model.by_structure(values, agents)
        if others:
            raise InputError("give one value of each structural parameter.", ("params",))
        recording = read_recording(model.wiring(structure), *sequences)
        if recording.is_batch:
            agents = agent_count(values, len(recording.lengths))
        engine = engine_for_record(model, structure, list(recording.columns))
        return cls(engine, recording, values, agents)

    @property
    def steps(self) -> int:
        return int(self.recording.lengths.max())

    def collect(
        self, function: Callable[[Agents, Any, Any], Any], width: int, devices: Sequence[Device]
    ) -> dict[str, NDArray[Any]]:
        """Call `function` on each tile of agents, with their columns and lengths."""

        def run_tile(tile: Agents) -> Any:
            columns = {name: tiles.own_part(c, tile) for name, c in self.recording.columns.items()}
            return function(tile, columns, tiles.own_part(self.recording.lengths, tile))

        traced = runner.traced_params(self.engine.model, self.params, np.arange(self.agents))
        return tiles.collect(run_tile, traced, self.agents, 0, width=width, devices=devices)

    def dataset(
        self, arrays: Mapping[str, NDArray[Any]], variables: Mapping[str, Variable], **attrs: Any
    ) -> xr.Dataset:
        """Label the arrays. A lone agent's have no `agent` axis."""
        data = as_dataset(arrays, variables, {"time": np.arange(self.steps)})
        data.attrs = {"model": self.engine.model.name, **attrs}
        is_batch = self.recording.is_batch or any(value.ndim for value in self.params.values())
        return data if is_batch else data.isel(agent=0, drop=True)

"""Run agents on the runner's tiles, each along one participant's record."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any, Self

import jax
import numpy as np
from jaxtyping import Array, Int
from numpy.typing import NDArray

from aif_jax.batch import devices, runner, tiles
from aif_jax.batch.loops import Agents
from aif_jax.batch.particles import Record

Rows = Mapping[str, Int[Array, "participant time"]]

_PARTICIPANT = "(participant)"
"""Travels among the parameters, under a name that no parameter can have."""


def by_participant(record: Mapping[str, NDArray[Any]]) -> Rows:
    """Put a record on the device, turned so that a tile reads only its own participants' rows."""
    return jax.device_put({name: values.T for name, values in record.items()})


def of_participants(rows: Rows, participant: Any) -> Record:
    return {name: values[participant].T for name, values in rows.items()}


@dataclasses.dataclass(frozen=True)
class Tiling:
    width: int

    @classmethod
    def fitting(cls, floats_per_agent: int, agents: int, steps: float = math.inf) -> Self:
        return cls(tiles.width_for(floats_per_agent, agents, devices.select()[:1], steps))

    def divided(self, particles: int) -> "Tiling":
        return Tiling(max(1, min(self.width, 2**16) // particles))

    @staticmethod
    def taking_participants(function: Callable[[Agents, Record], Any]) -> Callable[..., Any]:
        """Wrap a function of agents and their records, to be compiled and passed to `run`."""

        def wrapped(agents: Agents, rows: Rows) -> Any:
            params = dict(agents.params)
            own = of_participants(rows, params.pop(_PARTICIPANT))
            return function(agents._replace(params=params), own)

        return wrapped

    def run(
        self,
        function: Callable[[Agents, Rows], Any],
        params: Mapping[str, NDArray[Any]],
        participant: NDArray[Any],
        rows: Rows,
        streams: NDArray[Any] | None = None,
        seed: int = 0,
    ) -> Any:
        """Return the function's arrays, with an entry on the last axis for each agent."""
        given = {name: np.asarray(value, runner.float_type()) for name, value in params.items()}
        parts: dict[int, Any] = {}
        tiles.run_tiles(
            lambda agents: function(agents, rows),
            given | {_PARTICIPANT: participant.astype(np.int32)},  # pyright: ignore[reportArgumentType]
            participant if streams is None else streams,
            seed,
            width=self.width,
            devices=devices.select()[:1],
            threads=None,
            receive=lambda part, found: parts.__setitem__(part.start, found),
        )
        ordered = [parts[first] for first in sorted(parts)]
        return jax.tree.map(lambda *arrays: np.concatenate(arrays, -1), *ordered)

"""Split agents into tiles, and run the tiles on every core or device."""

import collections
import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from numpy.typing import NDArray

from aif_jax.batch.devices import Device, usable_cores
from aif_jax.batch.loops import Agents

_CPU_TILES = ((1024, 2**18), (64, 2**20), (16, 2**25))
"""The most agents and floats in a tile that fits a core's own cache, the shared cache, or memory.

A narrow tile pays more for each operation's start, so it is worth outgrowing a cache to avoid one.
"""
_BRIEF = 2**24
"""Floats over all steps that one core gets through in a few milliseconds, before threads pay."""
_WIDEST_GPU_TILE = 2**20
_GPU_MEMORY_SHARE = 1 / 8


def width_for(
    floats_per_agent: int, agents: int, devices: Sequence[Device], steps: float = math.inf
) -> int:
    """Return the agents in a tile: what fits a core's cache, or a share of the GPUs' memory.

    Give `steps` only where other steps would compile anew in any case.
    """
    if devices[0].platform == "cpu":
        is_brief = floats_per_agent * agents * steps < _BRIEF
        lanes = max(len(devices), 1 if is_brief else usable_cores())
        fits = max(min(widest, floats // floats_per_agent) for widest, floats in _CPU_TILES)
    else:
        lanes = len(devices)
        memory = min((device.memory_stats() or {}).get("bytes_limit", 2**32) for device in devices)
        fits = min(int(memory * _GPU_MEMORY_SHARE) // (4 * floats_per_agent), _WIDEST_GPU_TILE)
    # Powers of two, so that nearby numbers of agents share one compiled program.
    enough = 1 << (-(-agents // lanes) - 1).bit_length()
    return min(1 << max(fits, 1).bit_length() - 1, enough) * len(devices)


def run_tiles(
    function: Callable[[Agents], Any],
    params: Mapping[str, NDArray[np.floating]],
    index: NDArray[np.integer],
    seed: int,
    *,
    width: int,
    devices: Sequence[Device],
    threads: int | None,
    receive: Callable[[slice, Any], None],
) -> None:
    """Call `function` on each tile, and hand its arrays to `receive` with the tile's agents.

    The last tile is padded with copies of its last agent, because the width affects rounding.
    """
    place = _placement(devices)

    def start(first: int) -> Any:
        members = np.minimum(np.arange(first, first + width), len(index) - 1)
        own = {
            name: value[members] if value.ndim else value[None] for name, value in params.items()
        }
        agents = Agents(own, index[members].astype(np.uint32), np.uint32(seed))
        return function(place(agents, width))

    # The call compiles and returns. Were it left to the threads, each of them would compile.
    started = {0: start(0)}

    def run_tile(first: int) -> None:
        result = started.pop(first) if first in started else start(first)
        count = min(width, len(index) - first)
        receive(
            slice(first, first + count), jax.tree.map(lambda a: np.asarray(a)[..., :count], result)
        )

    firsts = range(0, len(index), width)
    # A GPU needs a second thread only to copy one tile's results while the next tile runs.
    is_plain_cpu = devices[0].platform == "cpu" and len(devices) == 1
    workers = min(len(firsts), threads or (usable_cores() if is_plain_cpu else 2))
    if workers == 1:
        collections.deque(map(run_tile, firsts), maxlen=0)
        return
    # JAX's settings are per thread.
    precise = jax.config.read("jax_enable_x64")
    pool = ThreadPoolExecutor(workers)

    def in_thread(first: int) -> None:
        with jax.enable_x64(precise):
            run_tile(first)

    try:
        collections.deque(pool.map(in_thread, firsts), maxlen=0)
    finally:
        pool.shutdown(cancel_futures=True)


def collect(
    function: Callable[[Agents], Mapping[str, Any]],
    params: Mapping[str, NDArray[np.floating]],
    agents: int,
    seed: int,
    *,
    width: int,
    devices: Sequence[Device],
) -> dict[str, NDArray[Any]]:
    """Run agents 0 to `agents` - 1 in tiles, and join each array along its last axis."""
    arrays: dict[str, NDArray[Any]] = {}

    def receive(part: slice, tile: dict[str, NDArray[Any]]) -> None:
        for name, value in tile.items():
            if name not in arrays:
                # Another thread may get here first.
                arrays.setdefault(name, np.empty((*value.shape[:-1], agents), value.dtype))
            arrays[name][..., part] = value

    index = np.arange(agents)
    run_tiles(
        function, params, index, seed, width=width, devices=devices, threads=None, receive=receive
    )
    return arrays


def own_part(array: NDArray[Any], tile: Agents) -> NDArray[Any]:
    """Return what belongs to a tile of `collect`, from an array whose last axis is the agent."""
    if array.shape[-1] == 1:
        return array
    members = np.asarray(tile.index)
    part = array[..., members[0] : members[-1] + 1]
    return np.ascontiguousarray(part if part.shape[-1] == len(members) else array[..., members])


def _placement(devices: Sequence[Device]) -> Callable[[Agents, int], Agents]:
    """Return a function that spreads a tile's agents over the devices."""
    if list(devices) == jax.local_devices()[:1]:
        return lambda agents, _: agents
    mesh = Mesh(np.array(devices), ("agent",))
    split, shared = (
        NamedSharding(mesh, PartitionSpec("agent")),
        NamedSharding(mesh, PartitionSpec()),
    )
    return lambda agents, width: jax.device_put(
        agents, jax.tree.map(lambda a: split if np.shape(a) == (width,) else shared, agents)
    )

"""Each agent's measures, for any number of agents."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch import compiler, loops, tiles
from aif_jax.batch.devices import Device, select
from aif_jax.batch.programs import program_for
from aif_jax.engine.program import Program
from aif_jax.generative.description import Description, Entry, Measure

ProgramFor = Callable[[Any, Mapping[str, float]], Program]


@dataclasses.dataclass(frozen=True)
class Measured:
    """Arrays whose last axis is the agent."""

    means: dict[str, NDArray[np.floating]]
    by_window: dict[str, NDArray[np.floating]]
    """The same over equal, consecutive parts of the measured steps: (window, agent)."""
    results: dict[str, NDArray[np.floating]]
    """What stood at the end of each window, such as learned counts: (window, *axes, agent)."""


def tile_width(
    model: Description,
    params: Mapping[str, ArrayLike],
    agents: int,
    devices: Sequence[Device] | None = None,
) -> int:
    """Return the tile width that suits this model and these devices."""
    size = max(map(np.size, params.values()), default=1)
    programs = [program_for(model, structure) for structure, _ in model.by_structure(params, size)]
    return tiles.width_for(max(p.floats_per_agent for p in programs), agents, devices or select())


def measure(
    model: Description,
    params: Mapping[str, ArrayLike],
    agent_index: ArrayLike,
    *,
    seed: int,
    steps: int,
    burn_in: int = 0,
    windows: int = 1,
    tile: int | None = None,
    devices: Sequence[Device] | None = None,
    threads: int | None = None,
    progress: Callable[[int], None] | None = None,
    build: ProgramFor = program_for,
) -> Measured:
    """Simulate, and average the model's measures over the steps after `burn_in`.

    The caller has checked `params`. `agent_index` picks each agent's random stream. `progress` is
    called, from any thread, with the agent-steps of each tile that finishes.
    """
    devices, index = devices or select(), np.asarray(agent_index)
    width = tile or tile_width(model, params, len(index), devices)
    entries = summed_entries(model)
    ends = burn_in + np.arange(windows + 1) * (steps - burn_in) // windows
    edges = np.concatenate([[0], ends]).astype(np.int32)
    sums = np.empty((windows, len(entries), len(index)), float_type())
    results: dict[str, NDArray[np.floating]] = {}

    def receive(members: NDArray[np.int_], part: slice, found: Any) -> None:
        sums[..., members[part]] = found[0][1:]
        for name, value in found[1].items():
            if name not in results:
                results.setdefault(name, np.empty((*value[1:].shape[:-1], len(index)), value.dtype))
            if results[name].shape[1:-1] == value.shape[1:-1]:
                results[name][..., members[part]] = value[1:]
        if progress:
            progress((part.stop - part.start) * steps)

    for structure, members in model.by_structure(params, len(index)):
        compiled = _compiled_sums(
            build(model, structure), entries, devices[0].platform, width < compiler.VECTOR
        )
        tiles.run_tiles(
            functools.partial(compiled, edges=edges),
            traced_params(model, params, members),
            index[members],
            seed,
            width=width,
            devices=devices,
            threads=threads,
            receive=functools.partial(receive, members),
        )
    by_entry = dict(zip(entries, sums.swapaxes(0, 1), strict=True))
    lengths = np.diff(ends).astype(sums.dtype)[:, None]
    by_window = {name: _mean(m, by_entry, lengths) for name, m in model.measures.items()}
    if windows == 1:
        return Measured({name: value[0] for name, value in by_window.items()}, by_window, results)
    whole = {entry: value.sum(0) for entry, value in by_entry.items()}
    means = {name: _mean(m, whole, lengths.sum()) for name, m in model.measures.items()}
    return Measured(means, by_window, results)


def summed_entries(model: Description) -> tuple[Entry, ...]:
    """Return what the measures need summed over time, each once."""
    pairs = ((m.value, m.per) for m in model.measures.values())
    return tuple(dict.fromkeys(entry for pair in pairs for entry in pair if entry is not None))


def float_type() -> np.dtype[Any]:
    """Return float32, or float64 if the user has turned it on in JAX."""
    return np.dtype(jax.dtypes.canonicalize_dtype(float))


def traced_params(
    model: Description, params: Mapping[str, ArrayLike], members: NDArray[np.int_]
) -> dict[str, NDArray[np.floating]]:
    """Return the values for these agents of the parameters that are not structural."""
    values = {
        n: np.asarray(v, float_type())
        for n, v in params.items()
        if not model.parameters[n].structural
    }
    return {name: value[members] if value.ndim else value for name, value in values.items()}


def _mean(
    measure: Measure, sums: Mapping[Entry, NDArray[np.floating]], steps: Any
) -> NDArray[np.floating]:
    if measure.summed:
        return sums[measure.value]
    divisor = steps if measure.per is None else sums[measure.per]
    return sums[measure.value] / np.where(divisor == 0, np.nan, divisor).astype(float_type())


@functools.lru_cache(maxsize=64)
def _compiled_sums(
    program: Program, entries: tuple[Entry, ...], platform: str, few_agents: bool
) -> Any:
    run = functools.partial(loops.sums, program, entries)
    return compiler.jit(run, platform=platform, few_agents=few_agents)

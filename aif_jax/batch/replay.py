"""`replay`: what an agent believes and prefers along a recorded sequence."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from aif_jax.batch import compiler, devices, loops, tiles
from aif_jax.batch.arguments import check_memory
from aif_jax.batch.datasets import floats_in
from aif_jax.batch.following import Followers
from aif_jax.batch.pure import recorded_variables
from aif_jax.engine.state import UNRECORDED
from aif_jax.engine.step import Engine
from aif_jax.generative.model import Model


def replay(
    model: Model,
    observations: Any,
    actions: Any = None,
    *,
    states: Any = None,
    params: Mapping[str, ArrayLike] | None = None,
    variables: Sequence[str] | None = None,
    device: str = "auto",
) -> xr.Dataset:
    """Return beliefs, policy posteriors and free energies by `time`, along a recorded sequence.

    Each sequence is a table of indices or labels, or a mapping from names to columns. For several
    agents, pass a list of sequences, or vectors in `params`: the result is then also by `agent`,
    and is NaN, or -1, past the end of a shorter sequence, where learned counts hold still.

    Args:
        model: The agent.
        observations: (time, modality). -1 or None is a missing outcome.
        actions: (time, control). `actions[t]` follows `observations[t]`; the last may be left out.
        states: (time, factor), the true states. Needed where a precision follows one.
        params: For each parameter to set, one number, or one for each agent.
        variables: Names to return; all if None. `log_likelihood` is ln P(each step's actions).
        device: "cpu", "gpu", or "auto" for a GPU if there is one.
    """
    followers = Followers.checked(model, params, observations, actions, states)
    engine, recording, steps = followers.engine, followers.recording, followers.steps
    wanted = recorded_variables(
        engine, list(recording.columns), True if variables is None else variables
    )
    size = floats_in(wanted.values())
    check_memory(followers.agents * steps * size, "trace")

    sources = tuple((name, variable.source) for name, variable in wanted.items())
    found = devices.select(device)
    width = tiles.width_for(engine.floats_per_agent + steps * size // 64, followers.agents, found)
    run = _compiled(engine, sources, found[0].platform, width < compiler.VECTOR)
    is_ragged = bool((recording.lengths < steps).any())

    def run_tile(tile: loops.Agents, record: Any, lengths: Any) -> dict[str, Any]:
        return run(tile, record, lengths if is_ragged else None)

    arrays = followers.collect(run_tile, width, found)
    _blank_unrecorded(
        arrays, wanted, recording.columns, recording.lengths, list(engine.wiring.actions)
    )
    return followers.dataset(arrays, wanted, **engine.attrs)


def _blank_unrecorded(
    arrays: dict[str, Any],
    variables: Mapping[str, Any],
    columns: Mapping[str, Any],
    lengths: Any,
    controls: list[str],
) -> None:
    """Show no value for steps past a sequence's end, nor for an action that was not recorded."""
    for position, control in enumerate(controls if "action" in arrays else ()):
        if (column := columns.get(f"action_{control}")) is not None:
            arrays["action"][:, position] = np.where(column == UNRECORDED, -1, column)
    for name, array in arrays.items():
        if variables[name].attrs.get("role") != "counts" and (lengths < len(array)).any():
            past = np.arange(len(array)).reshape(-1, *(1,) * (array.ndim - 1)) >= lengths
            np.copyto(array, np.nan if array.dtype.kind == "f" else -1, where=past)


@functools.lru_cache(maxsize=64)
def _compiled(
    engine: Engine, sources: tuple[tuple[str, str], ...], platform: str, few_agents: bool
) -> Any:
    run = functools.partial(loops.trace_record, engine, dict(sources))
    return compiler.jit(run, platform=platform, few_agents=few_agents)

"""Recorded outcomes, actions and states as users give them, checked and padded."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aif_jax.engine.state import MISSING, UNRECORDED
from aif_jax.errors import InputError, Location, unknown
from aif_jax.generative.tables import Axis
from aif_jax.generative.wiring import Wiring

_FILLERS = {"observation": MISSING, "action": UNRECORDED, "state": 0}


@dataclasses.dataclass(frozen=True)
class Recording:
    """Integer columns (time, agent), by the name of the draw that each stands for."""

    columns: dict[str, NDArray[np.int32]]
    lengths: NDArray[np.int32]
    is_batch: bool


def read_recording(
    wiring: Wiring, observations: Any, actions: Any, states: Any = None
) -> Recording:
    """Read one agent's sequences, or a list of such with any lengths."""
    is_batch = _is_batch(observations)
    given = [observations, actions, states]
    if is_batch:
        for name, value in (("actions", actions), ("states", states)):
            if value is not None and (
                isinstance(value, Mapping) or len(value) != len(observations)
            ):
                raise InputError(
                    f"give a list for the {len(observations)} agents of `observations`.", (name,)
                )
        if all(_is_block(value) for value in given if value is not None):
            return _read_blocks(wiring, given)
        lists = [[None] * len(observations) if value is None else value for value in given]
        agents = [
            _read_agent(wiring, o, a, s, (i,))
            for i, (o, a, s) in enumerate(zip(*lists, strict=True))
        ]
    else:
        agents = [_read_agent(wiring, observations, actions, states, ())]
    lengths = np.array([length for length, _ in agents], np.int32)
    columns = {}
    for name in agents[0][1]:
        filler = _FILLERS[name.partition("_")[0]]
        columns[name] = np.full((lengths.max(), len(agents)), filler, np.int32)
        for index, (_, own) in enumerate(agents):
            if name not in own:
                raise InputError(f"agent {index} lacks {name}, which agent 0 has.")
            columns[name][: len(own[name]), index] = own[name]
    return Recording(columns, lengths, is_batch)


def _is_block(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 3 and value.dtype.kind in "iuf"


def _read_blocks(wiring: Wiring, given: list[Any]) -> Recording:
    """Read arrays (agent, time, column) in one pass, once the first agent has passed."""
    seen, done, real = (None if block is None else np.asarray(block)[0] for block in given)
    steps, _ = _read_agent(wiring, seen, done, real, (0,))
    parts = {"modality": wiring.outcomes, "control": wiring.actions, "factor": wiring.true_states}
    columns, agents = {}, len(given[0])
    for (kind, filler), (part, axes), block in zip(
        _FILLERS.items(), parts.items(), given, strict=True
    ):
        for name, values in () if block is None else zip(axes, np.asarray(block).T, strict=False):
            lowest = MISSING if kind == "observation" else 0
            column = _in_range(values, axes[name], part, lowest, (f"{kind}s",))
            last = np.full((steps - len(column), agents), filler, np.int32)
            columns[f"{kind}_{name}"] = np.concatenate([column, last]) if len(last) else column
    return Recording(columns, np.full(agents, steps, np.int32), True)


def _is_batch(observations: Any) -> bool:
    if (
        isinstance(observations, Mapping)
        or not hasattr(observations, "__len__")
        or not len(observations)
    ):
        return False
    return isinstance(observations[0], Mapping) or np.ndim(np.asarray(observations[0], object)) >= 2


def _read_agent(
    wiring: Wiring, observations: Any, actions: Any, states: Any, agent: Location
) -> tuple[int, dict[str, NDArray[np.int32]]]:
    seen = _columns(observations, wiring.outcomes, "modality", MISSING, ("observations", *agent))
    for name in wiring.outcomes:
        if name not in seen:
            raise InputError(
                f"lacks '{name}'. Use -1 or None for a missing outcome.", ("observations", *agent)
            )
    steps = max(map(len, seen.values()), default=0)
    if not steps:
        raise InputError("needs at least one step.", ("observations", *agent))
    done = (
        {}
        if actions is None
        else _columns(actions, wiring.actions, "control", 0, ("actions", *agent))
    )
    for name, axis in wiring.actions.items():
        if name not in done and len(axis) > 1:
            raise InputError(f"lacks the control '{name}'.", ("actions", *agent))
    real = (
        {}
        if states is None
        else _columns(states, wiring.true_states, "factor", 0, ("states", *agent))
    )
    columns = {}
    for kind, found in (("observation", seen), ("action", done), ("state", real)):
        for name, values in found.items():
            # The action after the last outcome may be left out: nothing depends on it.
            if len(values) != steps and (kind, len(values)) != ("action", steps - 1):
                problem = f"has {len(values)} steps of '{name}', but the observations have {steps}."
                raise InputError(problem, (f"{kind}s", *agent))
            columns[f"{kind}_{name}"] = values
    return steps, columns


def _columns(
    given: Any, axes: Mapping[str, Axis], part: str, lowest: int, path: Location
) -> dict[str, NDArray[np.int32]]:
    """Read a table (time, part), or a mapping from names to sequences."""
    if not isinstance(given, Mapping):
        table = np.asarray(given) if hasattr(given, "shape") else np.array(given, object)
        table = (
            table.reshape(-1, 1)
            if table.ndim == 1 and (len(axes) == 1 or not table.size)
            else table
        )
        if table.ndim != 2 or (table.size and table.shape[1] != len(axes)):
            problem = (
                f"has shape {table.shape}, but needs (time, {len(axes)}): a column per {part}."
            )
            raise InputError(problem, path)
        given = dict(zip(axes, table.T if table.size else [[]] * len(axes), strict=True))
    for name in given:
        if str(name) not in axes:
            raise unknown(part, name, axes, path)
    return {
        str(n): _indices(values, axes[str(n)], part, lowest, path) for n, values in given.items()
    }


def _indices(values: Any, axis: Axis, part: str, lowest: int, path: Location) -> NDArray[np.int32]:
    array = np.asarray(values) if hasattr(values, "shape") else np.array(values, object)
    if array.ndim != 1:
        raise InputError(f"{part} '{axis.name}' needs one value for each step.", path)
    if array.dtype.kind in "OUS":
        positions: dict[Any, int] = {None: MISSING} | {
            label: i for i, label in enumerate(axis.labels)
        }
        for step, value in enumerate(array):
            if isinstance(value, str) and value not in positions:
                raise unknown(f"label of '{axis.name}' at step {step}", value, axis.labels, path)
        array = np.array([positions.get(value, value) for value in array], float)
    return _in_range(array, axis, part, lowest, path)


def _in_range(
    array: NDArray[Any], axis: Axis, part: str, lowest: int, path: Location
) -> NDArray[np.int32]:
    """Check numbers by time, or by time and agent. NaN stands for missing."""
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), MISSING, array)
    is_whole = array.dtype.kind != "f" or (array == np.round(array)).all()
    if not array.flags.forc:
        array = array.copy("K")  # a column of a table is strided, and slow to read twice
    if not is_whole or array.min(initial=0) < lowest or array.max(initial=0) >= len(axis):
        is_bad = (array < lowest) | (array >= len(axis)) | (array != np.round(array))
        step, *agent = np.argwhere(is_bad)[0].tolist()
        raise InputError(
            f"step {step} of {part} '{axis.name}' is {array[step, *agent]:g}, but must be a whole "
            f"number from 0 to {len(axis) - 1}{', or -1 if missing' if lowest < 0 else ''}.",
            (*path, *agent),
        )
    return array.astype(np.int32, copy=False)

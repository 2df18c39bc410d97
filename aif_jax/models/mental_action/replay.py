"""The published agent along given true states."""

import functools
from collections.abc import Mapping
from typing import Any, cast

import jax
import jax.numpy as jnp
import numpy as np
import xarray as xr
from jaxtyping import Array, Int
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch import compiler
from aif_jax.batch.arguments import check_memory, checked_params
from aif_jax.batch.datasets import as_dataset, floats_in
from aif_jax.errors import InputError, unknown
from aif_jax.models.catalogue import builtin
from aif_jax.models.inputs import common_shape, numbers
from aif_jax.models.mental_action.description import Published
from aif_jax.models.mental_action.program import PublishedProgram, State
from aif_jax.models.stepping import Values

_OF_THE_WORLD = ("deviant_every", "change_at")


def replay_published(
    stimuli: ArrayLike,
    attention: ArrayLike,
    meta_awareness: ArrayLike | None = None,
    *,
    params: Mapping[str, ArrayLike] | None = None,
) -> xr.Dataset:
    """Return the published agent's beliefs, priors, charges, G, policy and action by `time`.

    Each sequence holds 0 and 1, or their labels, by (time,) or (agent, time). If any has an agent
    axis, or `params` holds vectors, so has the result.

    Args:
        stimuli: 0 is standard, 1 deviant.
        attention: The true state: 0 is focused, 1 distracted.
        meta_awareness: The true state: 0 is high, 1 low. Without it the agent has two levels
            (Figures 7 and 10), and with it three (Figure 11).
        params: For each parameter to set, one number, or one for each agent.
    """
    suffix = "_two_level" if meta_awareness is None else ""
    model = cast(Published, builtin(f"mental_action_published{suffix}"))
    given = {"stimuli": stimuli, "attention": attention, "meta_awareness": meta_awareness}
    pairs = zip(given.items(), model.states.values(), strict=False)
    sequences = {name: _indices(name, value, labels) for (name, value), labels in pairs}
    *batch, steps = _shape(sequences)
    values, agents = checked_params(model, params, batch[0] if batch else None)
    for name in set(values).intersection(_OF_THE_WORLD):
        raise InputError("does nothing in a replay, where the states are given.", ("params", name))

    program = PublishedProgram(model)
    check_memory(agents * steps * floats_in(program.variables.values()), "trace")
    columns = [np.broadcast_to(s, (agents, steps)).T for s in sequences.values()]
    arrays = _compiled(program)(
        {name: value.reshape(-1) for name, value in values.items()},
        dict(zip(model.states, columns, strict=True)),
    )
    arrays = {name: np.array(value) for name, value in arrays.items()}
    data = as_dataset(arrays, program.variables, {"time": np.arange(steps)})
    data.attrs = {"model": model.name}
    is_batch = batch or any(value.ndim for value in values.values())
    return data if is_batch else data.isel(agent=0, drop=True)


def _indices(name: str, value: Any, labels: tuple[str, str]) -> NDArray[np.int32]:
    if isinstance(value, list | tuple | np.ndarray) and len(value) and _starts_with_text(value):
        texts = np.char.lower(np.asarray(value, str))
        for text in np.setdiff1d(texts, labels):
            raise unknown("label", text, labels, (name,))
        value = texts == labels[1]
    array = numbers(name, value, 0, 1)
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"expected shape (time,) or (agent, time), not {array.shape}.", (name,))
    if (between := array[(array > 0) & (array < 1)]).size:
        problem = f"expected 0 ({labels[0]}) or 1 ({labels[1]}), not {between[0]:g}."
        raise InputError(problem, (name,))
    return array.astype(np.int32)


def _starts_with_text(value: Any) -> bool:
    return np.asarray(value[0]).dtype.kind == "U"


def _shape(sequences: Mapping[str, NDArray[np.int32]]) -> tuple[int, ...]:
    lengths = {name: sequence.shape[-1] for name, sequence in sequences.items()}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise InputError(f"the sequences need the same number of steps, but {listed}.")
    return common_shape({name: sequence.shape for name, sequence in sequences.items()})


def _follow(
    program: PublishedProgram, params: Values, record: Mapping[str, Int[Array, "time agent"]]
) -> dict[str, Array]:
    def one_step(priors: Any, true: dict[str, Array]) -> tuple[Any, dict[str, Array]]:
        priors, quantities = program.follow(program.values(params), State(true, true, priors))
        return priors, {name: quantities[v.source] for name, v in program.variables.items()}

    start = program.start(params, jnp.zeros_like(record["attention"][:1]))
    return jax.lax.scan(one_step, start.priors, dict(record))[1]


@functools.cache
def _compiled(program: PublishedProgram) -> Any:
    return compiler.jit(functools.partial(_follow, program))

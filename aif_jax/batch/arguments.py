"""Checks on what users pass to `simulate` and `replay`."""

import numbers
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch.programs import program_for
from aif_jax.batch.runner import float_type
from aif_jax.errors import InputError
from aif_jax.generative.description import Description

MAX_RESULT_BYTES = 4 * 2**30
MAX_AGENTS = 10**8
MAX_LEARNING_STEPS = 2**23
"""Past about twice this many counts, float32 no longer registers one more."""


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, if it is a whole number in range."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or not low <= value <= high or value % 1:  # pyright: ignore[reportOperatorIssue]
        raise InputError(f"expected a whole number from {low} to {high:,}, not {value!r}.", (name,))
    return int(value)  # pyright: ignore[reportArgumentType]


def checked_params(
    model: Description,
    params: Mapping[str, ArrayLike] | None,
    agents: int | None,
    any_is_read: bool = False,
) -> tuple[dict[str, NDArray[np.float64]], int]:
    """Return the parameters as scalars and vectors that the model accepts, and the agents."""
    if not isinstance(model, Description):
        raise InputError(
            f"expected a model, such as `models.mpe()`, not {model!r:.60}.", ("model",)
        )
    values = {name: np.asarray(value) for name, value in (params or {}).items()}
    agents = agent_count(values, agents)
    try:
        model.check(values, must_be_read=not any_is_read)
    except InputError as error:
        raise (error.under("params") if len(error.path) == 1 else error) from None
    return {name: value.astype(np.float64) for name, value in values.items()}, agents


def agent_count(params: Mapping[str, NDArray[np.generic]], agents: int | None) -> int:
    """Return the agents, by default the vectors' length. Each vector needs a value for each."""
    lengths = {name: len(value) for name, value in params.items() if value.ndim == 1}
    longest = max(lengths.values(), default=1)
    agents = whole_number("agents", longest if agents is None else agents, 1, MAX_AGENTS)
    for name, length in lengths.items():
        if length != agents:
            advice = f"Give one number, or one for each of the {agents} agents."
            raise InputError(f"has {length} values. {advice}", ("params", name))
    return agents


def check_steps(model: Description, steps: int) -> None:
    """Refuse a run so long that a model's counts could stop growing."""
    if steps > MAX_LEARNING_STEPS and float_type() == np.float32:
        variables = program_for(model, model.structure({})).variables.values()
        if any(variable.attrs.get("role") == "counts" for variable in variables):
            raise InputError(
                f"after {MAX_LEARNING_STEPS:,} steps, float32 counts could stop growing. Use fewer "
                "steps, or turn on jax_enable_x64.",
                ("steps",),
            )


def check_memory(floats: int, key: str) -> None:
    """Refuse a result that would not fit in memory."""
    if (size := floats * float_type().itemsize) > MAX_RESULT_BYTES:
        advice = (
            "Use fewer agents or steps, or list the variables to keep."
            if key == "trace"
            else "Run it as a sweep."
        )
        raise InputError(
            f"the result would take {size / 2**30:.3g} GiB; the limit is "
            f"{MAX_RESULT_BYTES / 2**30:g} GiB. {advice}",
            (key,),
        )

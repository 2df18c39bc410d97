"""Checks on the lists and arrays that users pass to functions."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aif_jax.errors import InputError
from aif_jax.generative.tables import SUM_TOLERANCE


def numbers(
    name: str, value: ArrayLike, low: float = -np.inf, high: float = np.inf
) -> NDArray[np.float64]:
    """Return an array of finite numbers from `low` to `high`."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError("its rows have different lengths.", (name,)) from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"expected numbers, not {value!r:.60}.", (name,))
    array = array.astype(np.float64, copy=False)
    if not (fits := np.isfinite(array) & (array >= low) & (array <= high)).all():
        where = np.argwhere(~fits)[0]
        span = f"from {low:g} to {high:g}" if high < np.inf else f"finite and {low:g} or more"
        subject = f"entry {where.tolist()}" if array.ndim else "it"
        need = span if low > -np.inf else "finite"
        raise InputError(f"{subject} is {array[*where]:g}; it must be {need}.", (name,))
    return array


def along(name: str, array: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    """Return the array with this axis last."""
    if not -array.ndim <= axis < array.ndim:
        problem = f"expected a list of values along axis {axis}, not shape {array.shape}."
        raise InputError(problem, (name,))
    return np.moveaxis(array, axis, -1)


def distributions(name: str, value: ArrayLike, axis: int) -> NDArray[np.float64]:
    """Return probabilities with their categories last. Rounded ones are normalised."""
    array = along(name, numbers(name, value, 0), axis)
    sums = array.sum(-1, keepdims=True)
    if (off := np.abs(sums - 1) > SUM_TOLERANCE + 1e-9).any():
        where = np.argwhere(off)[0]
        place = f" along axis {axis}, at {where[:-1].tolist()}," if array.ndim > 1 else ""
        problem = f"the entries{place} sum to {sums[*where]:.4g}, not 1."
        if array.ndim == 2 and np.allclose(array.sum(0), 1, rtol=0, atol=SUM_TOLERANCE):
            problem += " They do along the other axis: transpose it."
        raise InputError(problem, (name,))
    return array / sums


def common_shape(shapes: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    """Return the shape that the arguments' batch axes broadcast to."""
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} has {shape}" for name, shape in shapes.items() if shape)
        raise InputError(f"the shapes do not match: {listed}.") from None

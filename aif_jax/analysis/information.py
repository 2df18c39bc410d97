"""Surprise, entropy, divergence and free energy of lists and arrays, in nats and float64.

Categories lie along `axis`, and the other axes broadcast. Unlike the kernels beneath them, these
check their input and put no floor under a probability: the impossible is infinitely surprising.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike, NDArray

from aif_jax.errors import InputError
from aif_jax.kernels import information as kernels
from aif_jax.models.inputs import along, common_shape, distributions, numbers

Nats = NDArray[np.float64] | np.float64


@dataclasses.dataclass(frozen=True)
class FreeEnergy:
    """F = complexity - accuracy = divergence + surprise."""

    value: Nats
    complexity: Nats
    """KL[q(s) ‖ p(s)]: how far the belief has moved from the prior."""
    accuracy: Nats
    """E_q ln p(o | s): how well it explains the outcome."""
    divergence: Nats
    """KL[q(s) ‖ p(s | o)]: how far it is from the exact posterior. NaN if o is impossible."""
    surprise: Nats
    """-ln p(o), the least that F can be."""


def surprise(probability: ArrayLike) -> Nats:
    """Return -ln p for each probability."""
    return 0.0 - _log(numbers("probability", probability, 0, 1))


def entropy(p: ArrayLike, axis: int = 0) -> Nats:
    """Return H[p] = -Σ p ln p, the surprise to expect from p."""
    return _reduce(kernels.entropy, distributions("p", p, axis))


def cross_entropy(p: ArrayLike, q: ArrayLike, axis: int = 0) -> Nats:
    """Return H[p, q] = -Σ p ln q, the surprise to expect from p while believing q."""
    return entropy(p, axis) + kl_divergence(p, q, axis)


def kl_divergence(p: ArrayLike, q: ArrayLike, axis: int = 0) -> Nats:
    """Return KL[p ‖ q] = Σ p ln(p / q), the part of that surprise which is due to believing q."""
    first, second = _matched(p=distributions("p", p, axis), q=distributions("q", q, axis))
    return _divergence(first, _log(second))


def free_energy(
    belief: ArrayLike, prior: ArrayLike, likelihood: ArrayLike, axis: int = 0
) -> FreeEnergy:
    """Return a belief's variational free energy, with the terms of both its decompositions.

    Args:
        belief: q(s).
        prior: p(s).
        likelihood: p(o | s) in each state, for the outcome that was seen: a row of A, or densities.
        axis: Where the states lie.
    """
    q, p, seen = _matched(
        belief=distributions("belief", belief, axis),
        prior=distributions("prior", prior, axis),
        likelihood=along("likelihood", numbers("likelihood", likelihood, 0), axis),
    )
    complexity = _divergence(q, _log(p))
    accuracy = (q * np.where(q > 0, _log(seen), 0)).sum(-1)
    log_joint = _log(p) + _log(seen)
    log_evidence = np.logaddexp.reduce(log_joint, -1)
    with np.errstate(invalid="ignore"):
        divergence = _divergence(q, log_joint - log_evidence[..., None])
    return FreeEnergy(complexity - accuracy, complexity, accuracy, divergence, 0.0 - log_evidence)


def _divergence(p: NDArray[np.float64], log_q: NDArray[np.float64]) -> Nats:
    """Categories that p rules out add nothing, whatever q says of them."""
    return _reduce(kernels.kl_from_logs, p, *(np.where(p > 0, log, 0) for log in (_log(p), log_q)))


def _matched(**arrays: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    if len({array.shape[-1] for array in arrays.values()}) > 1:
        listed = ", ".join(f"{name} has {array.shape[-1]}" for name, array in arrays.items())
        raise InputError(f"each needs the same number of categories, but {listed}.")
    batch = common_shape({name: array.shape[:-1] for name, array in arrays.items()})
    return [np.broadcast_to(array, (*batch, array.shape[-1])) for array in arrays.values()]


def _reduce(kernel: Callable[..., Any], *arrays: NDArray[np.float64]) -> Nats:
    with jax.enable_x64(True):
        return np.asarray(jax.jit(kernel)(*(np.moveaxis(a, -1, 0) for a in arrays))) + 0.0


@np.errstate(divide="ignore")
def _log(probability: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.log(probability)

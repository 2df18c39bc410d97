"""`infer`: the observer for lists and arrays, with checked input."""

import dataclasses
import functools
import math
from typing import Any

import jax
import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch import compiler
from aif_jax.errors import InputError
from aif_jax.models.hoss.covariance import check_covariance
from aif_jax.models.hoss.observer import Percept, content_prior, perceive
from aif_jax.models.inputs import common_shape, distributions, numbers

_TILE_FLOATS = 2**17
"""Samples are taken in tiles, which stay in the cache and share one compiled program."""


@dataclasses.dataclass(frozen=True)
class Inference:
    """The beliefs after each sample. Divergences are from the prior to the posterior, in nats."""

    content: Float[np.ndarray, "*batch content"]
    """P(w | x): each content that can be shown, then absent."""
    awareness: Float[np.ndarray, "*batch 2"]
    """P(absent | x), P(present | x)."""
    joint: Float[np.ndarray, "*batch 2 2"]
    """The two-dimensional awareness state: eyes (closed, open) by (absent, present)."""
    confidence: Float[np.ndarray, " *batch"]
    """The largest P(w | x) among the contents that can be shown."""
    kl_content: Float[np.ndarray, " *batch"]
    kl_awareness: Float[np.ndarray, " *batch"]
    log_evidence: Float[np.ndarray, " *batch"]
    """ln p(x)."""

    @property
    def seen(self) -> Float[np.ndarray, " *batch"]:
        """P(present, and the eyes are open | x). Above 0.5, the observer reports "seen"."""
        return self.joint[..., 1, 1]


def infer(
    x: ArrayLike,
    means: ArrayLike,
    covariance: ArrayLike = 1.0,
    p_present: ArrayLike = 0.5,
    p_first: ArrayLike | None = None,
    *,
    p_content: ArrayLike | None = None,
    p_open: ArrayLike | None = None,
    closed_precision: ArrayLike | None = None,
) -> Inference:
    """Infer what was shown, and whether anything was, in float64.

    Args:
        x: One sample (feature,), or any batch of them (..., feature).
        means: (content, feature). The last row is the mean when nothing is shown.
        covariance: One variance, a (feature, feature) matrix, or a matrix for each row of `means`.
        p_present: The prior that something is shown. Like the priors below, it may be batched.
        p_first: P(first content | present). The others share the rest. By default all are even.
        p_content: In place of `p_first`, P(content | present) for each: (..., content).
        p_open: The prior that the eyes are open, as the body reports it. By default they are.
        closed_precision: What closed eyes multiply the precision by. Give it with `p_open`.
    """
    samples, centres = numbers("x", x), numbers("means", means)
    if centres.ndim != 2 or len(centres) < 2 or not centres.size:
        problem = (
            f"expected a row for each content and a last for absent, not shape {centres.shape}."
        )
        raise InputError(problem, ("means",))
    if samples.shape[-1:] != centres.shape[1:]:
        problem = f"has shape {samples.shape}, but its last axis needs the {centres.shape[1]}"
        raise InputError(f"{problem} features of `means`.", ("x",))
    columns = {
        "x": samples,
        "p_present": numbers("p_present", p_present, 0, 1)[..., None],
        **_given_present(p_first, p_content, len(centres) - 1),
        **_eyes(p_open, closed_precision),
    }
    batch = common_shape({name: column.shape[:-1] for name, column in columns.items()})
    rows = [_rows(column, batch) for column in columns.values()]
    found = _in_tiles(centres, _whitening(covariance, *centres.shape), rows, math.prod(batch))
    if p_open is None:
        found["joint"] = np.concatenate([0 * found["joint"], found["joint"]], 1)
    return Inference(**{n: v.reshape(batch + v.shape[1:])[()] for n, v in found.items()})


def _given_present(p_first: Any, p_content: Any, shown: int) -> dict[str, NDArray[np.float64]]:
    if p_first is not None and p_content is not None:
        raise InputError("give either `p_first` or `p_content`.")
    if p_first is not None:
        first = numbers("p_first", p_first, float(shown == 1), 1)
        return {"p_first": np.stack([first, *[(1 - first) / max(shown - 1, 1)] * (shown - 1)], -1)}
    prior = np.full(shown, 1 / shown) if p_content is None else p_content
    prior = distributions("p_content", prior, -1)
    if prior.shape[-1] != shown:
        problem = f"has {prior.shape[-1]} entries, but `means` has {shown} contents beside absent."
        raise InputError(problem, ("p_content",))
    return {"p_content": prior}


def _eyes(p_open: Any, closed_precision: Any) -> dict[str, NDArray[np.float64]]:
    if (p_open is None) != (closed_precision is None):
        raise InputError("give both `p_open` and `closed_precision`, or neither.")
    if p_open is None:
        return {"closed_precision": np.ones(1), "p_open": np.ones(1)}
    closed = numbers("closed_precision", closed_precision, 1e-12)
    are_open = numbers("p_open", p_open, 0, 1)
    return {
        "closed_precision": np.stack([closed, np.ones_like(closed)], -1),
        "p_open": np.stack([1 - are_open, are_open], -1),
    }


def _whitening(covariance: ArrayLike, contents: int, features: int) -> NDArray[np.float64]:
    """Return (content, feature, feature), with one content if they share a covariance."""
    given, square = numbers("covariance", covariance), (features, features)
    if given.shape not in ((), square, (contents, *square)):
        problem = f"expected one number, or shape {square} or {(contents, *square)}"
        raise InputError(f"{problem}, not {given.shape}.", ("covariance",))
    matrices = (given if given.ndim else given * np.eye(features)).reshape(-1, *square)
    check_covariance(matrices)
    return np.linalg.inv(np.linalg.cholesky(matrices)).astype(np.float64)


def _rows(column: NDArray[np.float64], batch: tuple[int, ...]) -> NDArray[np.float64]:
    return np.broadcast_to(column, (*batch, column.shape[-1])).reshape(-1, column.shape[-1])


def _in_tiles(
    means: NDArray[np.float64],
    whitening: NDArray[np.float64],
    rows: list[NDArray[np.float64]],
    count: int,
) -> dict[str, NDArray[np.float64]]:
    """Return each field of the percept, by sample."""
    if not count:
        raise InputError("there are no samples.", ("x",))
    width = min(max(_TILE_FLOATS // means.size, 16), 1 << (count - 1).bit_length())
    found: dict[str, NDArray[np.float64]] = {}
    with jax.enable_x64(True):
        for first in range(0, count, width):
            parts = [row[first : first + width] for row in rows]
            tile = _compiled()(means, whitening, *(_padded(part, width) for part in parts))
            for name, value in tile._asdict().items():
                if name not in found:
                    found[name] = np.empty((count, *value.shape[1:]))
                found[name][first : first + width] = np.asarray(value)[: len(parts[0])]
    return found


def _padded(rows: NDArray[np.float64], width: int) -> NDArray[np.float64]:
    return rows if len(rows) == width else np.resize(rows, (width, rows.shape[1]))


def _perceive_rows(means: Any, whitening: Any, *rows: Any) -> Percept:
    x, (p_present,), given_present, precisions, precision_prior = (row.T for row in rows)
    prior = content_prior(p_present, given_present)
    tables = means.T[..., None], whitening.transpose(1, 2, 0)[..., None]
    percept = perceive(x, *tables, prior, precisions, precision_prior)
    return jax.tree.map(lambda field: jax.numpy.moveaxis(field, -1, 0), percept)


@functools.cache
def _compiled() -> Any:
    return compiler.jit(_perceive_rows)

"""Climb each participant's posterior from several starts, and lay a Gaussian on each summit."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import optax
from scipy import special, stats

from aif_jax.analysis.fitting.importance import Members, Proposal
from aif_jax.analysis.fitting.likelihood import Likelihood
from aif_jax.analysis.fitting.priors import Floats

_STEPS = 60
_NUDGE = 0.02
_FLATTEST = 0.5
"""The least curvature that a summit is given. The prior's own is 1."""
_OPTIMISER = optax.adam(optax.cosine_decay_schedule(0.5, _STEPS), b1=0.7, b2=0.9)


def laplace(likelihood: Likelihood, members: Members, starts: int, batch: int) -> list[Proposal]:
    """Return a proposal for each start. Batches of up to `batch` members share one program."""
    size = len(likelihood.candidate.space)
    design = stats.qmc.Halton(size, rng=likelihood.seed).random(starts)
    design[0] = 0.5
    scores = np.tile(special.ndtri(design), (len(members), 1))
    slope = functools.partial(_slope, likelihood, members.repeat(starts), batch * starts)
    state = _OPTIMISER.init(scores.astype(np.float32))
    for _ in range(_STEPS):
        change, state = _update(-slope(scores).astype(np.float32), state)
        scores = scores + np.asarray(change)
    whole = Proposal(scores, _root(slope, scores))
    return [whole.of(slice(start, None, starts)) for start in range(starts)]


@jax.jit
def _update(gradient: Any, state: Any) -> Any:
    return _OPTIMISER.update(gradient, state)


def _slope(likelihood: Likelihood, participant: Members, agents: int, scores: Floats) -> Floats:
    """Return the gradient of the log posterior."""
    space = likelihood.candidate.space
    _, slopes = likelihood.with_gradient(space.values(scores), participant, agents)
    return np.stack(list(slopes.values()), -1) * space.slopes(scores) - scores


def _root(slope: Callable[[Floats], Floats], scores: Floats) -> Floats:
    """Return the Cholesky factor of the inverse curvature, from differences of the gradient."""
    nudges = _NUDGE * np.eye(scores.shape[-1])
    bend = np.stack([slope(scores - nudge) - slope(scores + nudge) for nudge in nudges], -1)
    values, vectors = np.linalg.eigh((bend + bend.mT) / (4 * _NUDGE))
    return np.linalg.cholesky(vectors / np.clip(values, _FLATTEST, 1e8)[:, None] @ vectors.mT)

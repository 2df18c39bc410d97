"""Each participant's posterior under one model."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import xarray as xr
from scipy import special

from aif_jax.analysis.fitting import importance, modes
from aif_jax.analysis.fitting.config import Config
from aif_jax.analysis.fitting.importance import Evaluate, Members, Pool, Proposal
from aif_jax.analysis.fitting.likelihood import Likelihood
from aif_jax.analysis.fitting.priors import Floats, Space

DRAWS = 400
_POINTS_PER_EFFECTIVE = 40
"""Sampling gives up at this many times `effective_points`."""
_EXACT_BATCH, _FILTERED_BATCH = 128, 16
_FEWEST_PARTICLES, _TRIED, _MOST_PARTICLES = 32, 128, 2048
_NOISE_VARIANCE = 0.9
"""Of the log likelihood. Near 1, more particles cost as much as the points that they save."""
_REPEATS = 32
_SEARCH, _NOISE, _FINAL = (stage << 24 for stage in range(3))
"""Each stage numbers its points from its own start, so that no two share random numbers."""

Sampled = Iterator[tuple[Members, Floats, Floats, int]]


def posterior(likelihood: Likelihood, config: Config, advance: Callable[[int], None]) -> xr.Dataset:
    """Return estimates, intervals, draws and evidence by `participant` and `parameter`."""
    people, space = likelihood.data.participants, likelihood.candidate.space
    batch = min(len(people), _EXACT_BATCH if likelihood.is_exact else _FILTERED_BATCH)
    sampler = _from_summits if likelihood.is_exact else _from_prior
    parts = []
    for first in range(0, len(people), batch):
        members = np.arange(first, min(first + batch, len(people)))
        for done, points, log_weights, particles in sampler(likelihood, config, members, batch):
            part = summarised(space, points, log_weights, config.interval)
            part["particles"] = ("participant", np.full(len(done), particles))
            parts.append(part.assign_coords(participant=done))
            advance(len(done))
    whole = xr.concat(parts, "participant").sortby("participant")
    return whole.assign_coords(participant=list(people))


def _from_summits(likelihood: Likelihood, config: Config, members: Members, batch: int) -> Sampled:
    proposals = modes.laplace(likelihood, members, config.starts, batch)
    return _sampled(likelihood, config, members, proposals, 0)


def _from_prior(likelihood: Likelihood, config: Config, members: Members, batch: int) -> Sampled:
    """Search with few particles, see how many each participant needs, and sample with those."""
    few = config.particles or _FEWEST_PARTICLES
    rounds = 2 + len(likelihood.candidate.space) // 3
    evaluate = _evaluator(likelihood, few, _SEARCH)
    found = importance.search(_pool(likelihood, members), evaluate, rounds, (config.seed, _SEARCH))
    counts = np.full(len(members), few)
    if not config.particles:
        repeated = found.centre[:, None].repeat(_REPEATS, 1)
        variance = _evaluator(likelihood, _TRIED, _NOISE)(members, repeated, 0).var(1, ddof=1)
        needed = np.clip(_TRIED * variance / _NOISE_VARIANCE, few, _MOST_PARTICLES)
        counts = 2 ** np.log2(needed).round().astype(int)
    for count in np.unique(counts).tolist():
        own = counts == count
        yield from _sampled(likelihood, config, members[own], [found.of(own)], count)


def _sampled(
    likelihood: Likelihood, config: Config, members: Members, start: list[Proposal], particles: int
) -> Sampled:
    target, evaluate = config.effective_points, _evaluator(likelihood, particles, _FINAL)
    limit, key = target * _POINTS_PER_EFFECTIVE, (config.seed, _FINAL)
    for done in importance.sample(_pool(likelihood, members), start, evaluate, target, limit, key):
        yield *done, particles


def _pool(likelihood: Likelihood, members: Members) -> Pool:
    return Pool.empty(members, likelihood.data.streams[members], len(likelihood.candidate.space))


def _evaluator(likelihood: Likelihood, particles: int, stage: int) -> Evaluate:
    def evaluate(members: Members, points: Floats, first: int) -> Floats:
        people, count, size = points.shape
        params = likelihood.candidate.space.values(points.reshape(-1, size))
        numbers = np.tile(stage + first + np.arange(count), people)
        return likelihood(params, members.repeat(count), numbers, particles).reshape(people, count)

    return evaluate


def summarised(space: Space, points: Floats, log_weights: Floats, interval: float) -> xr.Dataset:
    """Describe weighted points (participant, point, parameter)."""
    weights, count = importance.normalised(log_weights), points.shape[1]
    levels = np.array([0.5, (1 - interval) / 2, (1 + interval) / 2])
    scores = np.array([_quantiles(*own, levels) for own in zip(points, weights, strict=True)])
    estimate, low, high = space.stacked(scores).swapaxes(0, 1)
    mean, covariance = importance.moments(space.stacked(points), weights)
    score_mean, score_covariance = importance.moments(points, weights)
    worth = importance.effective(log_weights)
    each, both = ("participant",), ("participant", "parameter")
    found = {
        "estimate": (both, estimate),
        "low": (both, low),
        "high": (both, high),
        "mean": (both, mean),
        "sd": (both, np.sqrt(np.einsum("pkk->pk", covariance))),
        "score_mean": (both, score_mean),
        "score_covariance": ((*both, "other"), score_covariance),
        "draws": (("participant", "draw", "parameter"), space.stacked(_drawn(points, weights))),
        "log_evidence": (each, special.logsumexp(log_weights, 1) - math.log(count)),  # pyright: ignore[reportOperatorIssue]
        "log_evidence_se": (each, np.sqrt(np.maximum(1 / worth - 1 / count, 0))),
        "effective_points": (each, worth),
        "points": (each, np.full(len(points), count)),
    }
    return xr.Dataset(found, {"parameter": list(space.quantiles), "other": list(space.quantiles)})


def _quantiles(points: Floats, weights: Floats, levels: Floats) -> Floats:
    """Return one participant's (level, parameter), with each weight centred on its point."""
    found = []
    for values in points.T:
        order = values.argsort()
        found.append(np.interp(levels, weights[order].cumsum() - weights[order] / 2, values[order]))
    return np.array(found).T


def _drawn(points: Floats, weights: Floats) -> Floats:
    """Resample systematically, in an order such that the first few are a fair sample too."""
    levels = (np.random.default_rng(0).permutation(DRAWS) + 0.5) / DRAWS
    chosen = np.array([np.searchsorted(own.cumsum(), levels) for own in weights])
    return np.take_along_axis(points, chosen[..., None], 1)

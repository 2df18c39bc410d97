"""A posterior on a design of points, by adaptive multiple importance sampling.

Each round lays scrambled Sobol points over a Student t that is matched to the weighted points so
far, and over the prior as a guard. All points are weighed against the mixture of all rounds. That
stays right when the likelihood is only an unbiased estimate, such as a particle filter's.

Arrays are by participant first, and points are standard scores (see `Space`).
"""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from aif_jax.analysis.fitting.priors import Floats

Members = NDArray[np.int_]
Evaluate = Callable[[Members, Floats, int], Floats]
"""(participants, their points, the number of the first point) -> log likelihoods."""

_FREEDOM = 8
_ROUND = 128
_PRIOR_SHARE = 8
"""One point in this many comes from the prior."""


class Proposal(NamedTuple):
    """A Student t for each participant."""

    centre: Floats
    root: Floats
    """The Cholesky factor of its scale matrix."""

    def of(self, members: Any) -> "Proposal":
        return Proposal(self.centre[members], self.root[members])

    def at(self, uniforms: Floats) -> Floats:
        """Map uniform numbers (participant, point, parameter + 1) to its points."""
        stretch = np.sqrt(_FREEDOM / special.chdtri(_FREEDOM, uniforms[..., -1:]))
        return self.centre[:, None] + stretch * special.ndtri(uniforms[..., :-1]) @ self.root.mT

    def log_density(self, points: Floats) -> Floats:
        size = points.shape[-1]
        distance = (((points - self.centre[:, None]) @ np.linalg.inv(self.root).mT) ** 2).sum(-1)
        peak = math.lgamma((_FREEDOM + size) / 2) - math.lgamma(_FREEDOM / 2)
        peak -= size / 2 * math.log(_FREEDOM * math.pi) + np.linalg.slogdet(self.root)[1]
        return peak[:, None] - (_FREEDOM + size) / 2 * np.log1p(distance / _FREEDOM)


def log_prior(points: Floats) -> Floats:
    return -((points**2).sum(-1) + points.shape[-1] * math.log(2 * math.pi)) / 2


def normalised(log_weights: Floats) -> Floats:
    return special.softmax(log_weights, axis=-1)


def effective(log_weights: Floats) -> Floats:
    """Return how many independent draws the weighted points are worth."""
    return 1 / (normalised(log_weights) ** 2).sum(-1)


def moments(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    mean = np.einsum("pn,pnk->pk", weights, points)
    apart = points - mean[:, None]
    return mean, (weights[..., None] * apart).mT @ apart


@dataclasses.dataclass(frozen=True)
class Pool:
    """The points that some participants have had so far, and where those came from."""

    members: Members
    streams: NDArray[np.uint32]
    points: Floats
    log_likelihood: Floats
    sources: tuple[tuple[Proposal | None, int], ...] = ()
    """Each proposal with its number of points. None is the prior."""

    @classmethod
    def empty(cls, members: Members, streams: NDArray[np.uint32], size: int) -> Self:
        return cls(members, streams, np.empty((len(members), 0, size)), np.empty((len(members), 0)))

    @property
    def size(self) -> int:
        return self.points.shape[1]

    def of(self, kept: Any) -> "Pool":
        sources = tuple((source and source.of(kept), count) for source, count in self.sources)
        arrays = (self.members, self.streams, self.points, self.log_likelihood)
        return Pool(*(array[kept] for array in arrays), sources=sources)  # pyright: ignore[reportArgumentType]

    def grown(
        self, proposals: Sequence[Proposal], evaluate: Evaluate, key: Sequence[int]
    ) -> "Pool":
        """Add a round of points: half as many as there are, shared among the proposals."""
        count = 1 << max(_ROUND, self.size // 2).bit_length() - 1
        uniforms = self._uniforms(count, key)
        guard = count // _PRIOR_SHARE if proposals else count
        shares = np.array_split(uniforms[:, guard:], len(proposals), 1) if proposals else []
        pairs = list(zip(proposals, shares, strict=True))
        parts = [special.ndtri(uniforms[:, :guard, :-1]), *(p.at(share) for p, share in pairs)]
        points = np.concatenate(parts, 1)
        return dataclasses.replace(
            self,
            points=np.concatenate([self.points, points], 1),
            log_likelihood=np.hstack(
                [self.log_likelihood, evaluate(self.members, points, self.size)]
            ),
            sources=(*self.sources, (None, guard), *((p, share.shape[1]) for p, share in pairs)),
        )

    def _uniforms(self, count: int, key: Sequence[int]) -> Floats:
        """One Sobol design, shifted for each participant so that their errors are unrelated."""
        size = self.points.shape[-1] + 1
        design = stats.qmc.Sobol(size, rng=np.random.default_rng([*key, self.size])).random(count)
        shifts = [np.random.default_rng([*key, self.size, s]).random(size) for s in self.streams]
        return np.clip((design + np.array(shifts)[:, None]) % 1, 1e-12, 1 - 1e-12)

    def log_weights(self) -> Floats:
        """Return ln(likelihood × prior / mixture), whose mean over the points is the evidence."""
        prior = log_prior(self.points)
        mixture = np.full_like(prior, -np.inf)
        for source, count in self.sources:
            density = prior if source is None else source.log_density(self.points)
            mixture = np.logaddexp(mixture, density + math.log(count / self.size))
        return self.log_likelihood + prior - mixture


def matched(points: Floats, log_weights: Floats) -> Proposal:
    """Match a proposal to weighted points. Weights that rest on too few are flattened first."""
    size = points.shape[-1]
    enough = min(10 + 4 * size, points.shape[1] / 3)
    power = np.zeros((len(points), 1))  # as a logarithm
    for stride in 8 / 2 ** np.arange(10):
        has_enough = effective(np.exp(power) * log_weights)[:, None] >= enough
        power = np.minimum(power + np.where(has_enough, stride, -stride), 0)
    mean, covariance = moments(points, normalised(np.exp(power) * log_weights))
    return Proposal(mean, np.linalg.cholesky(covariance + 1e-8 * np.eye(size)))


def search(pool: Pool, evaluate: Evaluate, rounds: int, key: Sequence[int]) -> Proposal:
    """Start from the prior, and return a proposal that has closed in on the posterior."""
    proposals: list[Proposal] = []
    for _ in range(rounds):
        pool = pool.grown(proposals, evaluate, key)
        proposals = [matched(pool.points, pool.log_weights())]
    return proposals[0]


def sample(
    pool: Pool,
    proposals: Sequence[Proposal],
    evaluate: Evaluate,
    target: int,
    limit: int,
    key: Sequence[int],
) -> Iterator[tuple[Members, Floats, Floats]]:
    """Yield participants, points and log weights, as they reach `target` or `limit` points."""
    while len(pool.members):
        pool = pool.grown(proposals, evaluate, key)
        log_weights = pool.log_weights()
        done = (effective(log_weights) >= target) | (pool.size >= limit)
        if done.any():
            yield pool.members[done], pool.points[done], log_weights[done]
        pool = pool.of(~done)
        proposals = [matched(pool.points, log_weights[~done])] if len(pool.members) else []

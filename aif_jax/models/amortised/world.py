"""A world whose evidence is known exactly, to check bounds against."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from aif_jax.errors import InputError
from aif_jax.models.amortised.agent import Agent


class LinearGaussian(NamedTuple):
    """x = loadings · z + offset + noise · ε, with z and ε standard normal."""

    loadings: Float[Array, "observed cause"]
    offset: Float[Array, " observed"]
    noise: Float[Array, " observed"]

    @classmethod
    def random(
        cls, key: PRNGKeyArray, observed: int, causes: int, noise: ArrayLike
    ) -> "LinearGaussian":
        """Draw loadings that give each feature a signal variance of 1 on average."""
        loadings = jax.random.normal(key, (observed, causes)) / causes**0.5
        return cls(loadings, jnp.zeros(observed), jnp.full(observed, noise, float))

    @classmethod
    def believed_by(cls, agent: Agent) -> "LinearGaussian":
        """Return one linear agent's own generative model."""
        if agent.generation.depth:
            raise InputError("only an agent of depth 0 has a linear model.", ("agent",))
        origin = jnp.zeros(agent.latents)
        return cls(jax.jacfwd(agent.generate)(origin), agent.generate(origin), agent.noise)

    def sample(self, key: PRNGKeyArray, count: int) -> Float[Array, "count observed"]:
        observed, causes = self.loadings.shape
        draws = jax.random.normal(key, (count, causes + observed))
        signal = draws[:, :causes] @ self.loadings.T
        return signal + self.offset[None] + self.noise[None] * draws[:, causes:]

    def log_evidence(self, x: Float[ArrayLike, "count observed"]) -> Float[Array, " count"]:
        """Return ln p(x) for each observation."""
        covariance = self.loadings @ self.loadings.T + jnp.diag(self.noise**2)
        root = jnp.linalg.cholesky(covariance)
        errors = jax.scipy.linalg.solve_triangular(root, (x - self.offset[None]).T, lower=True)
        return jax.scipy.stats.norm.logpdf(errors).sum(0) - jnp.log(jnp.diagonal(root)).sum()

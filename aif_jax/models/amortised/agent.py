"""The two networks. Each method takes one observation; batch it with `vmap`."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

Observation = Float[Array, " observed"]
Cause = Float[Array, " latent"]
Scalar = Float[Array, ""]

_LEAST_NOISE = 1e-3
"""In units of the data's spread. Without a floor, a constant feature sends F to -∞."""


class Guess(NamedTuple):
    """A Gaussian belief about causes: q(z) = N(mean, root · rootᵀ)."""

    mean: Cause
    root: Float[Array, "latent latent"]
    """Lower triangular, with a positive diagonal."""

    def cause(self, noise: Cause) -> Cause:
        """Turn standard normal noise into a sample, so that gradients pass through it."""
        return self.mean + self.root @ noise

    @property
    def log_volume(self) -> Scalar:
        return jnp.log(jnp.diagonal(self.root)).sum()

    @property
    def complexity(self) -> Scalar:
        """KL[q(z) ‖ p(z)]."""
        return ((self.root**2).sum() + (self.mean**2 - 1).sum()) / 2 - self.log_volume


def unpacked(packed: Float[Array, " entry"], latents: int) -> Guess:
    """Read any `packed_size` numbers as a guess. Zeros are the standard normal."""
    rows, columns = np.tril_indices(latents, -1)
    mean, log_diagonal, lower = jnp.split(packed, [latents, 2 * latents])
    return Guess(mean, jnp.diag(jnp.exp(log_diagonal)).at[rows, columns].set(lower))


def packed_size(latents: int) -> int:
    return latents * (latents + 3) // 2


def log_standard_normal(value: Float[Array, " entry"]) -> Scalar:
    return jax.scipy.stats.norm.logpdf(value).sum()


class Agent(eqx.Module):
    """p(z) = N(0, I), p(x | z) = N(G(z), diag σ²) and q(z | x) = R(x).

    The prior loses nothing by being fixed: G's first layer can shift, scale and turn it.
    """

    recognition: eqx.nn.MLP
    generation: eqx.nn.MLP
    log_noise: Observation
    units: tuple[Observation, Observation]
    """The data's centre and spread. Not learned: they let the networks see numbers near 1."""

    def __init__(
        self,
        observed: int,
        latents: int,
        width: int = 32,
        depth: int = 1,
        *,
        key: PRNGKeyArray,
        centre: ArrayLike = 0.0,
        spread: ArrayLike = 1.0,
    ) -> None:
        """`depth` counts each network's hidden layers, so at 0 both are linear."""
        first, second = jax.random.split(key)
        shape = {"width_size": width, "depth": depth, "activation": jax.nn.tanh}
        self.recognition = eqx.nn.MLP(observed, packed_size(latents), **shape, key=first)
        self.generation = eqx.nn.MLP(latents, observed, **shape, key=second)
        self.log_noise = jnp.zeros(observed)
        self.units = (jnp.full(observed, centre, float), jnp.full(observed, spread, float))

    @property
    def latents(self) -> int:
        return int(self.generation.in_size)

    @property
    def noise(self) -> Observation:
        """σ, in the data's units."""
        return (jnp.exp(self.log_noise) + _LEAST_NOISE) * jax.lax.stop_gradient(self.units[1])

    def recognise(self, x: Observation) -> Guess:
        """Return the first guess at the causes of `x`."""
        centre, spread = jax.lax.stop_gradient(self.units)
        return unpacked(self.recognition((x - centre) / spread), self.latents)

    def generate(self, z: Cause) -> Observation:
        """Return the observation that these causes predict."""
        centre, spread = jax.lax.stop_gradient(self.units)
        return centre + spread * self.generation(z)

    def log_likelihood(self, x: Observation, z: Cause) -> Scalar:
        """Return ln p(x | z)."""
        return log_standard_normal((x - self.generate(z)) / self.noise) - jnp.log(self.noise).sum()

"""Bounds on ln p(x), and the two ways to tighten them: refining a guess, and learning.

These are pure functions of one agent, for your own `jit`, `vmap` and `grad`. `noise` holds
standard normal numbers, so bounds that are given the same noise can be compared pairwise.
"""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, ArrayLike, Float

from aif_jax.models.amortised.agent import (
    Agent,
    Cause,
    Guess,
    Observation,
    Scalar,
    log_standard_normal,
    packed_size,
    unpacked,
)

Samples = Float[Array, "sample latent"]

ADAM = optax.scale_by_adam(b2=0.99)
REFINEMENT_SAMPLES = 4
"""In each round, where the noise is drawn for the user."""
_LONGEST_REFINEMENT = optax.clip_by_global_norm(1.0)


class FreeEnergy(NamedTuple):
    """F = complexity - accuracy, in nats. -F is the evidence lower bound."""

    complexity: Scalar
    accuracy: Scalar

    @property
    def value(self) -> Scalar:
        return self.complexity - self.accuracy


def free_energy(agent: Agent, x: Observation, guess: Guess, noise: Samples) -> FreeEnergy:
    """Return KL[q ‖ p(z)] exactly, and E_q ln p(x | z) from reparameterised samples."""
    accuracies = jax.vmap(lambda e: agent.log_likelihood(x, guess.cause(e)))(noise)
    return FreeEnergy(guess.complexity, accuracies.mean())


def log_weights(
    agent: Agent, x: Observation, guess: Guess, noise: Samples
) -> Float[Array, " sample"]:
    """Return ln p(x, z) - ln q(z) at each sample. Each is ln p(x) if the guess is exact."""

    def one(e: Cause) -> Scalar:
        z = guess.cause(e)
        log_guess = log_standard_normal(e) - guess.log_volume
        return agent.log_likelihood(x, z) + log_standard_normal(z) - log_guess

    return jax.vmap(one)(noise)


def importance_bound(agent: Agent, x: Observation, guess: Guess, noise: Samples) -> Scalar:
    """Return ln mean[p(x, z) / q(z)]. On average it is -F at one sample, and rises to ln p(x)."""
    return jax.nn.logmeanexp(log_weights(agent, x, guess, noise))


def refine(
    agent: Agent,
    x: Observation,
    guess: Guess,
    noise: Float[Array, "round sample latent"],
    rate: ArrayLike = 0.2,
) -> Guess:
    """Lower F by changing the guess alone, one gradient step a round.

    Each step is taken in units of the guess's own spread, so one rate suits any model. It leaves
    out the gradient's score term (Roeder et al. 2017), so an exact guess stays where it is.
    """

    def moved(guess: Guess, change: Array) -> Guess:
        relative = unpacked(change, agent.latents)
        return Guess(guess.cause(relative.mean), guess.root @ relative.root)

    def one_round(guess: Guess, samples: Samples) -> tuple[Guess, None]:
        def bound(change: Array) -> Scalar:
            shifted = jax.vmap(unpacked(change, agent.latents).cause)(samples)
            return log_weights(agent, x, guess, shifted).mean()

        slope = jax.grad(bound)(jnp.zeros(packed_size(agent.latents)))
        step: Any = _LONGEST_REFINEMENT.update(slope, optax.EmptyState())[0]
        return moved(guess, rate * step), None

    return jax.lax.scan(one_round, guess, noise)[0]


def learn(
    agent: Agent,
    moments: Any,
    batch: Float[Array, "batch observed"],
    noise: Float[Array, "batch sample latent"],
    rate: ArrayLike,
) -> tuple[Agent, Any, FreeEnergy]:
    """Take one step of Adam on both networks. Also return the batch's mean F before the step."""

    def loss(agent: Agent) -> tuple[Scalar, FreeEnergy]:
        each = jax.vmap(lambda x, e: free_energy(agent, x, agent.recognise(x), e))(batch, noise)
        mean = jax.tree.map(jnp.mean, each)
        return mean.value, mean

    slope, before = eqx.filter_grad(loss, has_aux=True)(agent)
    direction, moments = ADAM.update(slope, moments)
    return eqx.apply_updates(agent, optax.tree.scale(-1 * rate, direction)), moments, before

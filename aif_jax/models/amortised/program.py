"""Training as a simulation: each agent has a world of its own, and learns it batch by batch."""

import functools
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from aif_jax.models.amortised import bounds
from aif_jax.models.amortised.agent import Agent, Scalar
from aif_jax.models.amortised.description import SIZES, Amortised, floats_to_train
from aif_jax.models.amortised.ensembles import assess
from aif_jax.models.amortised.world import LinearGaussian
from aif_jax.models.stepping import Noise, StandaloneProgram, Values


class Learner(NamedTuple):
    weights: Agent
    moments: Any
    world: LinearGaussian


class Training(StandaloneProgram[Amortised]):
    """The state keeps agents on its first axis, which suits the networks' matrix products."""

    draws = 2

    @functools.cached_property
    def _sizes(self) -> dict[str, int]:
        values = self.model.resolve(dict(self.structure))
        return {n: int(values[n]) for n, limits in self.model.limits.items() if limits.structural}

    @property
    def floats_per_agent(self) -> int:
        return int(floats_to_train(*(self._sizes[name] for name in SIZES)))

    def start(self, prepared: Values, noise: Noise) -> Learner:
        def one_agent(uniforms: Float[Array, " draw"]) -> Learner:
            birth, creation = jax.random.split(_key(uniforms))
            weights = eqx.filter(self._agent(birth), eqx.is_array)
            sizes = (self._sizes["observed"], self._sizes["causes"])
            return Learner(
                weights, bounds.ADAM.init(weights), LinearGaussian.random(creation, *sizes, 1)
            )

        return jax.vmap(one_agent)(noise.T)

    def step(
        self, prepared: Values, state: Learner, step: Int[Array, ""], noise: Noise
    ) -> tuple[Learner, dict[str, Array]]:
        values = self.values(prepared, step)
        each = (jnp.broadcast_to(values[name], noise.shape[1:]) for name in ("noise", "rate"))
        state, quantities = jax.vmap(self._one_step)(state, noise.T, *each)
        return state, values | quantities

    def _one_step(
        self, learner: Learner, uniforms: Float[Array, " draw"], noise: Scalar, rate: Scalar
    ) -> tuple[Learner, dict[str, Scalar]]:
        sizes = self._sizes
        observing, sampling, probing = jax.random.split(_key(uniforms), 3)
        frame = eqx.filter_eval_shape(self._agent, observing)
        agent = eqx.combine(learner.weights, frame)
        world = learner.world._replace(noise=jnp.full(sizes["observed"], noise))
        batch = world.sample(observing, sizes["batch"])
        # The dearer bounds are tried on one observation a step.
        probe = assess(agent, batch[0], probing, sizes["samples"], sizes["refinements"])
        samples = jax.random.normal(sampling, (sizes["batch"], 1, sizes["latents"]))
        agent, moments, F = bounds.learn(agent, learner.moments, batch, samples, rate)
        return Learner(eqx.filter(agent, eqx.is_array), moments, world), {
            **F._asdict(),
            "free_energy": F.value,
            "log_evidence": world.log_evidence(batch).mean(),
            "importance_gain": probe["importance_bound"] - probe["bound"],
            "refinement_gain": probe["refined_bound"] - probe["bound"],
        }

    def _agent(self, key: PRNGKeyArray) -> Agent:
        return Agent(*(self._sizes[n] for n in ("observed", "latents", "width", "depth")), key=key)


def _key(uniforms: Float[Array, " 2"]) -> PRNGKeyArray:
    return jax.random.wrap_key_data((uniforms * 2**24).astype(jnp.uint32), impl="threefry2x32")

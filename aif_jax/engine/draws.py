"""The random choices of one step. Any of them can take a recorded value instead."""

from collections.abc import Mapping

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from aif_jax.engine.state import MISSING, UNRECORDED
from aif_jax.kernels.arrays import pick
from aif_jax.kernels.information import safe_log
from aif_jax.kernels.sampling import draw


class Draws:
    """Makes each named draw from its own uniform number, and keeps its log probability.

    Names are `observation_<modality>`, `action_<control>` and `state_<factor>`.
    """

    def __init__(
        self,
        slots: Mapping[str, int],
        noise: Float[Array, "draw agent"],
        recorded: Mapping[str, Int[Array, " #agent"]],
    ) -> None:
        self.slots, self.noise, self.recorded = slots, noise, recorded
        self.log_probabilities: dict[str, Float[Array, " agent"]] = {}

    def uniform(self, name: str) -> Float[Array, " agent"]:
        return self.noise[self.slots[name]]

    def __call__(self, name: str, limits: Array, probabilities: Array) -> Int[Array, " agent"]:
        """Return the recorded value if there is one, and else draw one."""
        drawn = draw(limits, self.uniform(name))
        if name not in self.recorded:
            return drawn
        recorded = jnp.broadcast_to(self.recorded[name], drawn.shape)
        log = safe_log(pick(probabilities, jnp.maximum(recorded, 0)))
        self.log_probabilities[name] = jnp.where(recorded > MISSING, log, 0.0)
        return jnp.where(recorded == UNRECORDED, drawn, recorded)

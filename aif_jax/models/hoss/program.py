"""Trials of a detection experiment: draw a stimulus, infer, and report."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from aif_jax.engine.program import Variable
from aif_jax.kernels.arrays import contract, pick, stored
from aif_jax.kernels.information import normalise
from aif_jax.kernels.sampling import draw, thresholds
from aif_jax.models.hoss.description import Hoss
from aif_jax.models.hoss.observer import content_prior, perceive
from aif_jax.models.stepping import Noise, StandaloneProgram, Values, hidden_state, labelled

Matrix = Float[Array, "feature feature #agent"]


class Prepared(NamedTuple):
    params: Values
    colouring: Matrix
    """The Cholesky factor of the covariance."""
    whitening: Matrix


class Experiment(StandaloneProgram[Hoss]):
    """Trials are independent, so there is no state."""

    @property
    def _features(self) -> int:
        return len(self.model.means[0])

    @property
    def draws(self) -> int:
        return self._features + (3 if self.model.eyes else 1)

    @property
    def floats_per_agent(self) -> int:
        return 2 * self._features**2 + len(self.model.means) * (3 * self._features + 8)

    @property
    def variables(self) -> dict[str, Variable]:
        found = {"x": Variable("x", {"feature": range(self._features)}, {"role": "observation"})}
        for name, labels in self.model.states.items():
            found |= hidden_state(name, labels)
        return found

    def prepare(self, params: Values) -> Prepared:
        covariance = self._table("covariance", self.values(params))
        factor = jnp.linalg.cholesky(jnp.moveaxis(covariance, -1, 0))
        return Prepared(params, *(jnp.moveaxis(m, 0, -1) for m in (factor, jnp.linalg.inv(factor))))

    def start(self, prepared: Prepared, noise: Noise) -> tuple[()]:
        return ()

    def step(
        self, prepared: Prepared, state: tuple[()], step: Int[Array, ""], noise: Noise
    ) -> tuple[tuple[()], dict[str, Array]]:
        values = self.values(prepared.params, step)
        means = self._table("means", values).swapaxes(0, 1)
        shown = len(self.model.means) - 1
        odds = content_prior(values["world_present"], jnp.full((shown, 1), 1 / shown))
        content = draw(thresholds(odds), noise[self._features])
        eyes, gains, cued = self._eyes(values, noise[self._features + 1 :])
        spread = jax.lax.rsqrt(values["signal_precision"] * pick(gains, eyes))
        error = contract(prepared.colouring, _normal(noise[: self._features]))
        x = stored(pick(means, content, 1) + spread[None] * error)

        prior = content_prior(values["p_present"], self._table("content_prior", values))
        precisions = values["precision"][None] * gains
        percept = perceive(x, means, prepared.whitening[:, :, None], prior, precisions, cued)
        true = {"content": content, "awareness": (content < shown).astype(jnp.int32), "eyes": eyes}
        beliefs = percept._asdict() | {"eyes": percept.joint.sum(1)}
        quantities = {**values, **beliefs, "x": x, "seen": percept.joint[-1, 1] > 0.5}
        quantities["correct"] = jnp.argmax(percept.content[:-1], 0) == content
        for name, labels in self.model.states.items():
            quantities |= labelled(f"true.{name}", labels, true[name])
            quantities |= labelled(f"belief.{name}", labels, beliefs[name])
        return state, quantities

    def _eyes(self, values: Values, noise: Noise) -> tuple[Array, Array, Array]:
        """Return their true state, the gain in each state, and the belief after the body's cue."""
        if not self.model.eyes:
            return jnp.zeros(1, jnp.int32), jnp.ones((1, 1)), jnp.ones((1, 1))
        p_open, accuracy, closed = (
            values[n] for n in ("p_open", "cue_accuracy", "closed_precision")
        )
        are_open = noise[0] < p_open
        feel_open = are_open == (noise[1] < accuracy)
        if_open = jnp.where(feel_open, accuracy, 1 - accuracy)
        cued = normalise(jnp.stack([(1 - p_open) * (1 - if_open), p_open * if_open]))
        return are_open.astype(jnp.int32), jnp.stack([closed, jnp.ones_like(closed)]), cued

    def _table(self, name: str, values: Values) -> Array:
        return jnp.asarray(self.model.tables[name].build(values, jnp), float)


def _normal(uniform: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """Take the normal quantile at the middle of each step of 2⁻²⁴, so that none is infinite."""
    return stored(2**0.5 * jax.lax.erf_inv(2 * uniform - (1 - 2.0**-24)))

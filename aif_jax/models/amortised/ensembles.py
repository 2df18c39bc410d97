"""Train and evaluate many agents at once on your own data, with checked input."""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import xarray as xr
from jaxtyping import Array, Float, Int, PRNGKeyArray
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch.arguments import check_memory, whole_number
from aif_jax.errors import InputError
from aif_jax.models.amortised import bounds
from aif_jax.models.amortised.agent import Agent, Observation, Scalar
from aif_jax.models.amortised.description import Amortised, floats_to_train
from aif_jax.models.inputs import numbers

_STRETCH = 256
"""Steps in one call, so that any length of training shares a compilation and can be interrupted."""
_EVALUATED_AT_ONCE = 2**14
"""Samples, over all agents and observations."""


class Ensemble(NamedTuple):
    """Trained agents."""

    stacked: Agent
    """Every array has a leading axis for the agent."""
    free_energy: xr.DataArray
    """F on each training batch, by `agent` and `step`."""

    def agent(self, index: int) -> Agent:
        """Return one of them."""
        index = range(len(self.free_energy))[index]
        return jax.tree.map(lambda leaf: leaf[index] if eqx.is_array(leaf) else leaf, self.stacked)


def train(
    data: ArrayLike,
    latents: int = 2,
    *,
    agents: int | None = None,
    width: int = 32,
    depth: int = 1,
    steps: int = 2000,
    batch: int = 64,
    learning_rate: ArrayLike = 0.02,
    seed: int = 0,
) -> Ensemble:
    """Train an ensemble under `vmap`. Each agent has its own first weights and its own batches.

    Args:
        data: (observation, feature), in any units.
        latents: The causes that an agent infers.
        agents: How many. By default, one for each learning rate.
        width: Units in a hidden layer.
        depth: Hidden layers in each network. At 0 both are linear.
        steps: Steps of Adam.
        batch: Observations in a step, drawn with replacement.
        learning_rate: One number, or one for each agent. It falls to 0 along a cosine.
        seed: With an agent's index, it fixes that agent's random numbers.
    """
    rows, rates = _observations(data), numbers("learning_rate", learning_rate, 0, 1)
    agents = whole_number("agents", rates.size if agents is None else agents, 1, 10**6)
    if rates.shape not in ((), (agents,)):
        raise InputError(
            f"give one number, or one for each of {agents} agents.", ("learning_rate",)
        )
    sizes = {"latents": latents, "width": width, "depth": depth, "batch": batch}
    sizes = {n: whole_number(n, v, *map(int, Amortised.limits[n][:2])) for n, v in sizes.items()}
    steps = whole_number("steps", steps, 1, 10**9)
    check_memory(agents * (steps + floats_to_train(rows.shape[1], **sizes)), "agents")

    spread, batch = rows.std(0), sizes.pop("batch")
    units = (jnp.asarray(rows.mean(0), float), jnp.asarray(np.where(spread > 0, spread, 1), float))
    rates = jnp.asarray(np.broadcast_to(rates, agents), float)
    trainees = _trainees(_keys(seed, agents), rates, units, sizes)
    x, history = jnp.asarray(rows, float), []
    for first in range(0, steps, _STRETCH):
        trainees, F = _train_stretch(trainees, x, batch, jnp.array(first), jnp.array(steps))
        history.append(np.asarray(F)[:, : steps - first])
    return Ensemble(trainees.agent, xr.DataArray(np.hstack(history), dims=("agent", "step")))


class _Trainee(NamedTuple):
    agent: Agent
    moments: Any
    key: PRNGKeyArray
    rate: Scalar


@eqx.filter_jit
@eqx.filter_vmap(in_axes=(0, 0, None, None))
def _trainees(
    key: PRNGKeyArray, rate: Scalar, units: tuple[Observation, Observation], shape: dict[str, int]
) -> _Trainee:
    birth, life = jax.random.split(key)
    agent = Agent(len(units[0]), **shape, key=birth, centre=units[0], spread=units[1])
    return _Trainee(agent, bounds.ADAM.init(eqx.filter(agent, eqx.is_array)), life, rate)


@eqx.filter_jit
@eqx.filter_vmap(in_axes=(eqx.if_array(0), None, None, None, None))
def _train_stretch(
    trainee: _Trainee, data: Array, batch: int, first: Int[Array, ""], steps: Int[Array, ""]
) -> tuple[_Trainee, Float[Array, " step"]]:
    weights, frame = eqx.partition(trainee.agent, eqx.is_array)

    def one_step(step: Array, carry: tuple[Agent, Any, Array]) -> tuple[Agent, Any, Array]:
        weights, moments, history = carry
        picking, sampling = jax.random.split(jax.random.fold_in(trainee.key, step))
        rows = data[jax.random.bits(picking, (batch,), jnp.uint32) % len(data)]
        noise = jax.random.normal(sampling, (batch, 1, trainee.agent.latents))
        rate = trainee.rate * (1 + jnp.cos(jnp.pi * step / steps)) / 2
        agent, moments, F = bounds.learn(eqx.combine(weights, frame), moments, rows, noise, rate)
        return eqx.filter(agent, eqx.is_array), moments, history.at[step - first].set(F.value)

    start, last = (weights, trainee.moments, jnp.zeros(_STRETCH)), first + _STRETCH
    weights, moments, F = jax.lax.fori_loop(first, jnp.minimum(last, steps), one_step, start)
    return trainee._replace(agent=eqx.combine(weights, frame), moments=moments), F


def evaluate(
    ensemble: Ensemble, data: ArrayLike, *, samples: int = 64, refinements: int = 20, seed: int = 0
) -> xr.Dataset:
    """Return bounds on ln p(x) in nats, by `agent` and `observation`.

    `bound` is -F for the recognition network's guess, and `refined_bound` is -F after
    `refinements` rounds of `refine`. `importance_bound` weighs the first guess's samples. All three
    use the same noise. `complexity` is exact, and `accuracy` is `bound` + `complexity`.
    """
    rows, (agents, features) = _observations(data), ensemble.stacked.log_noise.shape
    if rows.shape[1] != features:
        raise InputError(f"has {rows.shape[1]} features, but the agents saw {features}.", ("data",))
    samples = whole_number("samples", samples, 1, 2**16)
    rounds = whole_number("refinements", refinements, 0, 2**16)
    check_memory(5 * agents * len(rows), "data")
    at_once = max(_EVALUATED_AT_ONCE // (agents * samples), 1)
    x, keys = jnp.asarray(rows, float), _keys(seed, len(rows))
    found = _evaluate_all(ensemble.stacked, x, keys, samples, rounds, at_once)
    return xr.Dataset({n: (("agent", "observation"), np.array(v).T) for n, v in found.items()})


@eqx.filter_jit
def _evaluate_all(
    stacked: Agent, data: Array, keys: PRNGKeyArray, samples: int, rounds: int, at_once: int
) -> dict[str, Float[Array, "observation agent"]]:
    def one_observation(pair: tuple[Observation, PRNGKeyArray]) -> dict[str, Array]:
        x, key = pair
        return eqx.filter_vmap(lambda agent: assess(agent, x, key, samples, rounds))(stacked)

    return jax.lax.map(one_observation, (data, keys), batch_size=at_once)


def assess(
    agent: Agent, x: Observation, key: PRNGKeyArray, samples: int, rounds: int
) -> dict[str, Array]:
    """Return what `evaluate` does, for one agent and one observation."""
    noise = jax.random.normal(key, (samples + rounds * bounds.REFINEMENT_SAMPLES, agent.latents))
    scoring, refining = noise[:samples], noise[samples:]
    guess = agent.recognise(x)
    better = bounds.refine(
        agent, x, guess, refining.reshape(rounds, bounds.REFINEMENT_SAMPLES, agent.latents)
    )
    bound = bounds.log_weights(agent, x, guess, scoring).mean()
    return {
        "bound": bound,
        "refined_bound": bounds.log_weights(agent, x, better, scoring).mean(),
        "importance_bound": bounds.importance_bound(agent, x, guess, scoring),
        "complexity": guess.complexity,
        "accuracy": bound + guess.complexity,
    }


def _observations(data: ArrayLike) -> NDArray[np.float64]:
    rows = numbers("data", data, -1e15, 1e15)
    if rows.ndim != 2 or not rows.size:
        raise InputError(f"expected shape (observation, feature), not {rows.shape}.", ("data",))
    return rows


def _keys(seed: int, count: int) -> PRNGKeyArray:
    root = jax.random.key(np.uint32(whole_number("seed", seed, 0, 2**32 - 1)))
    return jax.vmap(lambda index: jax.random.fold_in(root, index))(jnp.arange(count))

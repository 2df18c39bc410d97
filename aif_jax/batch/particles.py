"""The log likelihood of a record: exact where nothing is hidden, and else by a particle filter.

These functions are pure, and give one value for each agent. A particle is an agent of the engine,
which draws whatever the record leaves out.
"""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from aif_jax.batch import loops
from aif_jax.batch.streams import BEFORE_START, uniforms
from aif_jax.engine.state import State
from aif_jax.engine.step import Engine, Noise
from aif_jax.generative import expressions
from aif_jax.generative.description import Entry
from aif_jax.kernels.arrays import pick, stored, total
from aif_jax.kernels.information import normalise, safe_log

Record = Mapping[str, Int[Array, "time agent"]]
"""As for `follow`, with each report's answers, which are negative where none was given."""

_RESAMPLE_BELOW = 0.5
"""The effective share of its particles under which a filter resamples."""
_LONGEST_LINEAR_SEARCH = 128


@dataclasses.dataclass(frozen=True)
class Scoring:
    """The parts of a record whose probability counts. The other parts are imposed."""

    draws: tuple[str, ...]
    reports: tuple[tuple[str, tuple[Entry, ...]], ...] = ()
    """Each report's name in the record, and an expression for the weight of each answer."""

    def terms(
        self, quantities: Mapping[str, Array], recorded: Mapping[str, Array]
    ) -> dict[str, Float[Array, " agent"]]:
        """Return the log probability of each of one step's scored values."""
        terms = {name: quantities[f"log_probability.{name}"] for name in self.draws}
        for name, entries in self.reports:
            answer, weights = recorded[name], answer_weights(entries, quantities)
            chance = pick(normalise(weights), jnp.maximum(answer, 0))
            terms[name] = jnp.where(answer >= 0, safe_log(chance), 0.0)
        return terms

    def log_probability(
        self, quantities: Mapping[str, Array], recorded: Mapping[str, Array]
    ) -> Float[Array, " agent"]:
        return functools.reduce(jnp.add, self.terms(quantities, recorded).values())


def answer_weights(
    entries: tuple[Entry, ...], quantities: Mapping[str, Array]
) -> Float[Array, "answer #agent"]:
    values = (jnp.atleast_1d(expressions.evaluate(e, quantities, jnp) * 1.0) for e in entries)
    return jnp.stack(jnp.broadcast_arrays(*values))


def summed_along(
    engine: Engine,
    params: Mapping[str, Array],
    record: Record,
    noise: Callable[[Any], Noise],
    read: Callable[[Mapping[str, Array], Mapping[str, Array]], Any],
) -> Any:
    """Follow the record once, and sum what `read` makes of each step's quantities and record."""
    prepared = engine.prepare(params)

    def one_step(state: State, inputs: Any) -> tuple[State, Any]:
        step, recorded = inputs
        state, quantities = engine.step(prepared, state, step, noise(step), recorded)
        return state, read(quantities, recorded)

    first, inputs = _by_step(record)
    start = engine.start(prepared, noise(BEFORE_START), first)
    return jax.tree.map(total, jax.lax.scan(one_step, start, inputs)[1])


def exact_log_likelihood(
    engine: Engine, scoring: Scoring, agents: loops.Agents, record: Record
) -> Float[Array, " agent"]:
    """Return the likelihood of a record that leaves out no draw that matters."""
    noise = jnp.full((engine.draws, len(agents.index)), 0.5)
    return summed_along(engine, agents.params, record, lambda _: noise, scoring.log_probability)


def filtered_log_likelihood(
    engine: Engine, scoring: Scoring, particles: int, agents: loops.Agents, record: Record
) -> Float[Array, " agent"]:
    """Return the log of an unbiased estimate of the likelihood, from a filter for each agent.

    `particles` is a power of 2.
    """
    filters = len(agents.index)

    def repeated(values: Mapping[str, Array]) -> dict[str, Array]:
        return {n: jnp.repeat(v, particles) if len(v) == filters else v for n, v in values.items()}

    def noise(step: Any) -> tuple[Array, Array]:
        numbers = uniforms(agents.seed, agents.index, step, 2 * engine.draws + 1)
        shift, order = jnp.split(numbers[:-1], 2)
        return _lattice(shift, order, particles), numbers[-1]

    prepared = engine.prepare(repeated(agents.params))

    def one_step(carry: tuple[State, Array], inputs: Any) -> tuple[tuple[State, Array], Array]:
        (state, log_weights), step, recorded = carry, inputs[0], repeated(inputs[1])
        draws, offset = noise(step)
        state, quantities = engine.step(prepared, state, step, draws, recorded)
        log_weights += scoring.log_probability(quantities, recorded).reshape(filters, particles)
        gained = jax.nn.logsumexp(stored(log_weights), axis=1)
        return _resampled_if_uneven(state, log_weights - gained[:, None], offset), gained

    first, inputs = _by_step(record)
    state = engine.start(prepared, noise(BEFORE_START)[0], repeated(first))
    even = jnp.full((filters, particles), -math.log(particles))
    return total(jax.lax.scan(one_step, (state, even), inputs)[1])


def _by_step(record: Record) -> tuple[dict[str, Array], tuple[Array, dict[str, Array]]]:
    """Return what the start takes, and what each step takes: a step draws the next one's states."""
    ahead = {
        name: jnp.concatenate([values[1:], values[-1:]]) if name.startswith("state_") else values
        for name, values in record.items()
    }
    steps = jnp.arange(len(next(iter(record.values()))), dtype=jnp.int32)
    return {name: values[0] for name, values in record.items()}, (steps, ahead)


def _lattice(
    shift: Float[Array, "draw filter"], order: Float[Array, "draw filter"], particles: int
) -> Float[Array, "draw particle"]:
    """Spread each draw's numbers evenly over a filter's particles, in a random order.

    Each particle's numbers are still uniform and independent, so the estimate stays unbiased. But a
    rare event now befalls its due share of particles, and a filter needs few random numbers.
    """
    stride = (order * particles).astype(jnp.uint32) | 1
    places = stride[..., None] * jnp.arange(particles, dtype=jnp.uint32)[None, None] % particles
    numbers = shift[..., None] + places.astype(jnp.int32) / particles
    return stored(jnp.where(numbers < 1, numbers, numbers - 1).reshape(len(shift), -1))


def _resampled_if_uneven(
    state: State, log_weights: Float[Array, "filter particle"], offset: Float[Array, " filter"]
) -> tuple[State, Array]:
    """Resample systematically, in those filters whose weights have grown uneven."""
    filters, particles = log_weights.shape
    weights = jnp.exp(log_weights)
    is_uneven = (weights**2).sum(1, keepdims=True) > 1 / (_RESAMPLE_BELOW * particles)

    def resampled() -> tuple[State, Array]:
        own = jnp.arange(particles)[None]
        method = "compare_all" if particles <= _LONGEST_LINEAR_SEARCH else "scan_unrolled"
        search = jax.vmap(functools.partial(jnp.searchsorted, side="right", method=method))
        sums = weights.cumsum(1)
        ancestors = search(sums[:, :-1], (own + offset[:, None]) / particles * sums[:, -1:])
        index = jnp.where(is_uneven, ancestors, own) + particles * jnp.arange(filters)[:, None]
        index = stored(index.reshape(-1))
        moved = jax.tree.map(lambda a: a.at[..., index].get(mode="promise_in_bounds"), state)
        return moved, jnp.where(is_uneven, -math.log(particles), log_weights)

    return jax.lax.cond(is_uneven.any(), resampled, lambda: (state, log_weights))

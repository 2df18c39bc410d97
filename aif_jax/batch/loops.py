"""A program run over time. These functions are pure, and set no compiler options."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from aif_jax.batch.streams import BEFORE_START, uniforms
from aif_jax.engine.program import Program
from aif_jax.engine.state import State
from aif_jax.engine.step import Engine, Recorded
from aif_jax.generative import expressions
from aif_jax.generative.description import Entry

_BLOCK = 256
"""Steps summed plainly before the sum joins a compensated total, which keeps float32 accurate."""


class Agents(NamedTuple):
    """A batch of agents: the parameters that were set, and each agent's random stream."""

    params: Mapping[str, Any]
    """Floats, of shape (agent,) or (1,)."""
    index: Any
    """Integers, of shape (agent,)."""
    seed: Any

    def noise(self, program: Program, step: Any) -> Float[Array, "draw agent"]:
        return uniforms(self.seed, self.index, step, program.draws)


def sums(
    program: Program, entries: Sequence[Entry], agents: Agents, edges: Int[Array, " edge"]
) -> tuple[Float[Array, "window entry agent"], dict[str, Array]]:
    """Sum each entry over the steps between consecutive `edges`, in constant memory.

    Also returns the program's results at the end of each window. The edges may be traced.
    """
    prepared = program.prepare(agents.params)
    zeros = [jnp.zeros(agents.index.shape)] * len(entries)

    def one_step(step: Array, carry: tuple[Any, list[Array]]) -> tuple[Any, list[Array]]:
        state, quantities = program.step(prepared, carry[0], step, agents.noise(program, step))
        values = [expressions.evaluate(entry, quantities, jnp) for entry in entries]
        return state, [partial + value for partial, value in zip(carry[1], values, strict=True)]

    def one_window(state: Any, span: Array) -> tuple[Any, Any]:
        def one_block(block: Array, carry: tuple[Any, Array, Array]) -> tuple[Any, Array, Array]:
            state, whole, lost = carry
            first = span[0] + block * _BLOCK
            last = first + jnp.minimum(_BLOCK, span[1] - first)
            state, parts = jax.lax.fori_loop(first, last, one_step, (state, zeros))
            part = jnp.stack(parts) - lost
            grown = whole + part
            return state, grown, jnp.where(jnp.isfinite(grown), (grown - whole) - part, 0.0)

        blocks = -((span[0] - span[1]) // _BLOCK)
        state, whole, _ = jax.lax.fori_loop(0, blocks, one_block, (state, *[jnp.stack(zeros)] * 2))
        return state, (whole, dict(program.results(prepared, state)))

    state = program.start(prepared, agents.noise(program, BEFORE_START))
    return jax.lax.scan(one_window, state, jnp.stack([edges[:-1], edges[1:]], 1))[1]


def trace(
    program: Program, sources: Mapping[str, str], agents: Agents, steps: int
) -> dict[str, Float[Array, "time *axes agent"]]:
    """Return each source, a quantity's name or an expression, at every step."""
    prepared = program.prepare(agents.params)

    def one_step(state: Any, step: Array) -> tuple[Any, dict[str, Array]]:
        state, quantities = program.step(prepared, state, step, agents.noise(program, step))
        return state, _read(quantities, sources, len(agents.index))

    state = program.start(prepared, agents.noise(program, BEFORE_START))
    return jax.lax.scan(one_step, state, jnp.arange(steps, dtype=jnp.int32))[1]


def trace_record(
    engine: Engine,
    sources: Mapping[str, str],
    agents: Agents,
    record: Mapping[str, Int[Array, "time #agent"]],
    lengths: Int[Array, " #agent"] | None = None,
) -> dict[str, Float[Array, "time *axes agent"]]:
    """As `trace`, with recorded values in place of draws. An agent stops at its own length."""
    prepared = engine.prepare(agents.params)
    # A step draws the states of the step after it.
    ahead = {
        name: jnp.concatenate([values[1:], values[-1:]]) if name.startswith("state_") else values
        for name, values in record.items()
    }

    def one_step(before: State, inputs: tuple[Array, Recorded]) -> tuple[State, dict[str, Array]]:
        step, recorded = inputs
        state, quantities = engine.step(
            prepared, before, step, agents.noise(engine, step), recorded
        )
        values = _read(quantities, sources, len(agents.index))
        if lengths is not None:
            state = jax.tree.map(functools.partial(_while, step < lengths), state, before)
            values |= {n: v for n, v in engine.results(prepared, state).items() if n in values}
        return state, values

    first = {name: values[0] for name, values in record.items()}
    state = engine.start(prepared, agents.noise(engine, BEFORE_START), first)
    steps = jnp.arange(len(next(iter(record.values()))), dtype=jnp.int32)
    return jax.lax.scan(one_step, state, (steps, ahead))[1]


def _while(active: Array, new: Array, old: Array) -> Array:
    return jnp.where(jnp.expand_dims(active, range(new.ndim - 1)), new, old)


def _read(
    quantities: Mapping[str, Array], sources: Mapping[str, str], agents: int
) -> dict[str, Array]:
    values = {}
    for name, source in sources.items():
        # Names such as belief.0 are not valid in an expression, which would write belief[0].
        is_name = re.fullmatch(r"[^\W\d][\w.]*", source)
        value = quantities[source] if is_name else expressions.evaluate(source, quantities, jnp)
        value = jnp.atleast_1d(
            value * 1.0 if jnp.issubdtype(jnp.result_type(value), bool) else value
        )
        values[name] = jnp.broadcast_to(value, (*value.shape[:-1], agents))
    return values

"""The process: true states, and the outcomes that they cause."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int, PRNGKeyArray

from aif_jax.engine.draws import Draws
from aif_jax.engine.tables import Derived, Tables
from aif_jax.errors import InputError
from aif_jax.generative.model import Model
from aif_jax.generative.wiring import Site, Wiring
from aif_jax.kernels.arrays import column

Indices = dict[str, Int[Array, " agent"]]


class World(Protocol):
    """What the engine needs of a process. `ended` is None in a model without trials."""

    def draw_names(self, wiring: Wiring) -> list[str]: ...
    def state_names(self, model: Model, wiring: Wiring) -> list[str]: ...
    def begin(self, tables: Tables, draws: Draws) -> dict[str, Array]: ...
    def outcomes(self, tables: Tables, draws: Draws) -> Indices: ...
    def move(
        self, tables: Tables, draws: Draws, actions: Indices, ended: Bool[Array, " #agent"] | None
    ) -> dict[str, Array]: ...


@dataclasses.dataclass(frozen=True)
class TableProcess:
    """The process that the model describes."""

    def draw_names(self, wiring: Wiring) -> list[str]:
        return [f"observation_{m}" for m in wiring.outcomes] + [
            f"state_{f}" for f in wiring.true_states
        ]

    def state_names(self, model: Model, wiring: Wiring) -> list[str]:
        return list(wiring.true_states)

    def begin(self, tables: Tables, draws: Draws) -> Indices:
        starts = {f: tables[Site("true_D", f)] for f in tables.wiring.true_states}
        return {f: draws(f"state_{f}", _limits(D), D.probabilities) for f, D in starts.items()}

    def outcomes(self, tables: Tables, draws: Draws) -> Indices:
        return {
            name: draws(f"observation_{name}", *_column(tables, Site("true_A", name), {}))
            for name in tables.wiring.outcomes
        }

    def move(
        self, tables: Tables, draws: Draws, actions: Indices, ended: Bool[Array, " #agent"] | None
    ) -> Indices:
        moved = {}
        for name in tables.wiring.true_states:
            limits, probabilities = _column(tables, Site("true_B", name), actions)
            if ended is not None and name not in tables.wiring.truly_persistent:
                start = tables.for_next_step()[Site("true_D", name)]
                limits = jnp.where(ended[None], _limits(start), limits)
                probabilities = jnp.where(ended[None], start.probabilities, probabilities)
            moved[name] = draws(f"state_{name}", limits, probabilities)
        return moved


def _limits(table: Derived) -> Array:
    assert table.limits is not None
    return table.limits


def _column(tables: Tables, site: Site, actions: Indices) -> tuple[Array, Array]:
    """Return the thresholds and probabilities for each agent's true states and actions."""
    node = tables.wiring.nodes[site]
    indices = [tables.true_states[f] for f in node.parents] + [actions[c] for c in node.controls]
    if node.link and site in tables.prepared.by_gain:
        table = tables.by_gain(site)
        indices.append(tables.true_states[node.link.factor])
    else:
        table = tables[site]
    return column(_limits(table), indices), column(table.probabilities, indices)


@dataclasses.dataclass(frozen=True)
class RecordedProcess(TableProcess):
    """No process at all: outcomes, and any true states, are read from the record."""

    def draw_names(self, wiring: Wiring) -> list[str]:
        return []

    def begin(self, tables: Tables, draws: Draws) -> Indices:
        return self.move(tables, draws, {}, None)

    def outcomes(self, tables: Tables, draws: Draws) -> Indices:
        return _from_record(draws, "observation", tables.wiring.outcomes)

    def move(
        self, tables: Tables, draws: Draws, actions: Indices, ended: Bool[Array, " #agent"] | None
    ) -> Indices:
        known = [f for f in tables.wiring.true_states if f"state_{f}" in draws.recorded]
        return _from_record(draws, "state", known)


def _from_record(draws: Draws, kind: str, names: Any) -> Indices:
    return {
        n: jnp.broadcast_to(draws.recorded[f"{kind}_{n}"], draws.noise.shape[1:]) for n in names
    }


@dataclasses.dataclass(frozen=True)
class FunctionProcess:
    """A process as three pure JAX functions of one agent, in place of the model's own.

    The state is a dictionary of arrays. An entry named after a factor is that factor's true state,
    which links and measures read. `params` holds every parameter's value at this step, with `step`.
    """

    start: Callable[[PRNGKeyArray, dict[str, Array]], dict[str, Array]]
    """(key, params) -> state. It is called again at the start of each trial."""
    observe: Callable[[PRNGKeyArray, dict[str, Array], dict[str, Array]], dict[str, Array]]
    """(key, state, params) -> an outcome's index for each modality, or -1 for none."""
    advance: Callable[
        [PRNGKeyArray, dict[str, Array], dict[str, Array], dict[str, Array]], dict[str, Array]
    ]
    """(key, state, actions by control, params) -> the next state."""

    def draw_names(self, wiring: Wiring) -> list[str]:
        return ["process_key_0", "process_key_1"]

    def state_names(self, model: Model, wiring: Wiring) -> list[str]:
        params = {name: np.float32(value) for name, value in model.resolve({}).items()}
        state = jax.eval_shape(lambda p: self.start(jax.random.key(0), p), params)
        return [name for name in wiring.true_states if name in state]

    def begin(self, tables: Tables, draws: Draws) -> dict[str, Array]:
        return _call(self.start, 0, tables, draws)

    def outcomes(self, tables: Tables, draws: Draws) -> Indices:
        found = _call(self.observe, 1, tables, draws, tables.true_states)
        axes = tables.wiring.outcomes
        if set(found) != set(axes):
            raise InputError(
                f"must return {sorted(axes)}, not {sorted(found)}.", ("process", "observe")
            )
        # An index past the last outcome becomes one that no table explains, and is counted.
        return {name: jnp.clip(found[name].astype(jnp.int32), -1, len(axes[name])) for name in axes}

    def move(
        self, tables: Tables, draws: Draws, actions: Indices, ended: Bool[Array, " #agent"] | None
    ) -> dict[str, Array]:
        moved = _call(self.advance, 2, tables, draws, tables.true_states, actions)
        if ended is None:
            return moved
        return {
            name: moved[name]
            if name in tables.wiring.truly_persistent
            else jnp.where(jnp.expand_dims(ended, range(fresh.ndim - 1)), fresh, moved[name])
            for name, fresh in self.begin(tables.for_next_step(), draws).items()
        }


def _call(
    function: Callable[..., dict[str, Array]],
    use: int,
    tables: Tables,
    draws: Draws,
    *inputs: Mapping[str, Array],
) -> dict[str, Array]:
    """Map one agent's function over the last axis, with a key of its own for each use."""
    words = jnp.stack([draws.uniform(f"process_key_{half}") for half in (0, 1)]) * 2**24
    words = words.astype(jnp.uint32) << 8 | use
    params = {
        n: jnp.broadcast_to(jnp.asarray(v, float), words.shape[1:])
        for n, v in tables.values.items()
    }

    def one_agent(word: Array, *rest: Any) -> dict[str, Array]:
        result = function(jax.random.wrap_key_data(word, impl="threefry2x32"), *rest)
        return {name: jnp.asarray(value) for name, value in result.items()}

    return jax.vmap(one_agent, in_axes=-1, out_axes=-1)(words, *inputs, params)

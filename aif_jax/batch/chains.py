"""A model along a record as hidden Markov chains, for the smoothing kernels.

Tables that an agent learns, infers or links are those that it had at each step, going forward.
"""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int
from scipy.cluster.hierarchy import DisjointSet

from aif_jax.batch import loops
from aif_jax.engine.memory import transition_taken
from aif_jax.engine.perception import log_likelihood
from aif_jax.engine.prediction import under_actions
from aif_jax.engine.step import Engine
from aif_jax.engine.tables import Tables
from aif_jax.generative.wiring import MAX_EXACT_STATES, Site, Wiring
from aif_jax.kernels.log_sums import LOG_ZERO, exact_log
from aif_jax.kernels.message_passing import pass_messages
from aif_jax.kernels.smoothing import Fixed, Graph, Moment, Smoothed, forward_backward

Method = Literal["auto", "exact", "message_passing"]
Logs = Mapping[str, Array]
"""One step's `A.<modality>`, `B.<factor>` and `heard.<factor>`, and whether a trial `ended`."""


@dataclasses.dataclass(frozen=True)
class Chain:
    """Factors that likelihoods or transitions couple, and that are therefore smoothed together."""

    factors: tuple[str, ...]
    terms: tuple[tuple[str, tuple[str, ...]], ...]
    """The name of each log likelihood among the `Logs`, and its parents."""
    exact: bool

    @property
    def hears_messages(self) -> bool:
        return any(name.startswith("heard.") for name, _ in self.terms)

    def graph(self, wiring: Wiring) -> Graph:
        moves = [wiring.nodes[Site("B", factor)].parents for factor in self.factors]
        return Graph(
            [tuple(map(self.factors.index, parents)) for _, parents in self.terms],
            [tuple(map(self.factors.index, parents)) for parents in moves],
        )

    def floats(self, wiring: Wiring, steps: int) -> int:
        """Estimate the numbers that smoothing one agent holds at once."""

        def size(factors: Any) -> int:
            return math.prod(len(wiring.states[factor]) for factor in factors)

        parents = [wiring.nodes[Site("B", factor)].parents for factor in self.factors]
        tables = sum(size([f, *of]) for f, of in zip(self.factors, parents, strict=True))
        tables += sum(size(of) for _, of in self.terms)
        by_step = tables * (3 if not self.exact else _follows_state(wiring))
        if not self.exact:
            return steps * by_step
        # While one factor moves, the present states that later factors read are still held.
        widest = max(
            size(self.factors[: position + 1]) * size(set().union(*parents[position:]))
            for position in range(len(parents))
        )
        return steps * (by_step + size(self.factors)) + 2 * widest


def find_chains(wiring: Wiring, method: Method) -> tuple[Chain, ...]:
    """Split the factors into independent chains, and choose each one's method."""
    terms = [(f"A.{name}", node.parents) for name, node in wiring.of_kind("A").items()]
    terms += [(f"heard.{factor}", (factor,)) for factor in _listeners(wiring)]
    coupled = DisjointSet(wiring.states)
    families = [(factor, *node.parents) for factor, node in wiring.of_kind("B").items()]
    for first, *others in [*families, *(parents for _, parents in terms)]:
        for other in others:
            coupled.merge(first, other)
    chains = []
    for members in coupled.subsets():
        factors = tuple(factor for factor in wiring.states if factor in members)
        is_small = math.prod(len(wiring.states[f]) for f in factors) <= MAX_EXACT_STATES
        exact = method == "exact" or (method == "auto" and (is_small or len(factors) == 1))
        chains.append(Chain(factors, tuple(t for t in terms if t[1][0] in members), exact))
    return tuple(chains)


def smooth_chains(
    engine: Engine,
    chains: tuple[Chain, ...],
    agents: loops.Agents,
    record: Mapping[str, Int[Array, "time #agent"]],
    lengths: Int[Array, " #agent"],
    window: int | None,
    iterations: int,
) -> list[Smoothed]:
    """Smooth each chain along a record."""
    wiring, prepared = engine.wiring, engine.prepare(agents.params)
    # An action that is not recorded had no alternative, or leads past the end. Any will do.
    blank, actions = 0 * next(iter(record.values())), [f"action_{c}" for c in wiring.actions]
    record = dict(record) | {name: jnp.maximum(record.get(name, blank), 0) for name in actions}
    first = {name: values[0] for name, values in record.items()}
    priors = engine.start(prepared, agents.noise(engine, 0), first).priors
    steps = jnp.arange(len(blank), dtype=jnp.int32)
    if _follows_state(wiring):
        names = ["ended", *(f"B.{f}" for f in priors), *(n for c in chains for n, _ in c.terms)]
        recorder = _Recorder(engine.model, engine.structure, engine.process)
        inputs = steps, loops.trace_record(recorder, {n: n for n in names}, agents, record)
    else:
        inputs = steps, record

    def read(chain: Chain, now: tuple[Array, Any]) -> Moment:
        step, given = now
        if _follows_state(wiring):
            return _moment(wiring, chain, given, lengths - step)
        tables = Tables(engine.model_in_force, wiring, prepared, None, step)
        moment = _moment(wiring, chain, _logs(tables, given, {}), lengths - step)
        return moment._replace(fixed=_fixed_moves(tables, chain, given)) if chain.exact else moment

    def smooth(chain: Chain, reader: Callable[[Any], Moment]) -> Smoothed:
        graph, starts = chain.graph(wiring), [priors[factor] for factor in chain.factors]
        if chain.exact:
            return forward_backward(graph, starts, reader, inputs, window)
        return pass_messages(graph, starts, jax.vmap(reader)(inputs), iterations, window)

    return [smooth(chain, functools.partial(read, chain)) for chain in chains]


class _Recorder(Engine):
    """An engine whose quantities are each step's `Logs`."""

    def step(self, prepared: Any, state: Any, step: Any, noise: Any, recorded: Any = None) -> Any:
        following, readout = super().step(prepared, state, step, noise, recorded)
        heard = {f: m for percept in readout.percepts.values() for f, m in percept.messages.items()}
        return following, _logs(readout.tables, recorded, heard)


def _listeners(wiring: Wiring) -> list[str]:
    links = (node.link for node in wiring.nodes.values())
    return list(dict.fromkeys(link.factor for link in links if link and link.message))


def _follows_state(wiring: Wiring) -> bool:
    """Say whether the tables depend on what the agent has met, so that it must be replayed."""
    return any(n.link or n.learning or n.precision.inferred for n in wiring.nodes.values())


def _logs(tables: Tables, recorded: Mapping[str, Array], heard: Mapping[str, Array]) -> Logs:
    wiring, logs = tables.wiring, {}
    for name in wiring.outcomes:
        outcome = recorded[f"observation_{name}"]
        weight = jnp.where(outcome >= 0, tables.gamma(Site("gate", name)), 0.0)
        logs[f"A.{name}"] = log_likelihood(_log(tables, Site("A", name)), outcome, weight)
    for name in _listeners(wiring):
        logs[f"heard.{name}"] = jnp.zeros((len(wiring.states[name]), 1)) + heard.get(name, 0.0)
    following = tables.model.clock(tables.step + 1, tables.values, jnp)
    ended = logs["ended"] = jnp.reshape(following["trial_step"], -1) == 0
    actions = {control: recorded[f"action_{control}"] for control in wiring.actions}
    for name, node in wiring.of_kind("B").items():
        if node.learning:
            move = exact_log(transition_taken(tables, name, actions))
        else:
            move = under_actions(tables, name, _log(tables, Site("B", name)), actions)
        if tables.model.trial_length is not None and name not in wiring.persistent:
            start = tables.for_next_step().base(Site("D", name))
            start = jnp.expand_dims(start, range(1, move.ndim - 1))
            move = jnp.where(jnp.expand_dims(ended, range(move.ndim - 1)), exact_log(start), move)
        logs[f"B.{name}"] = move
    return logs


def _log(tables: Tables, site: Site) -> Array:
    """Return the logarithm of the table in force. Only an untempered table has zeros."""
    table = tables[site]
    if tables.is_plain(site):
        return jnp.where(table.probabilities > 0, table.log, LOG_ZERO)
    return table.log


def _moment(wiring: Wiring, chain: Chain, logs: Logs, remaining: Array) -> Moment:
    terms = [
        logs[name] * (remaining > 0)[None] if name.startswith("heard.") else logs[name]
        for name, _ in chain.terms
    ]
    carries_on = (logs["ended"] == 0) | (not wiring.persistent.isdisjoint(chain.factors))
    moves = [logs[f"B.{factor}"] for factor in chain.factors]
    return Moment(terms, moves, carries_on & (remaining > 1), {})


def _fixed_moves(tables: Tables, chain: Chain, recorded: Mapping[str, Array]) -> dict[int, Fixed]:
    """Return the moves whose tables are numbers that all agents share, and that stand alone."""
    wiring, fixed = tables.wiring, {}
    for position, factor in enumerate(chain.factors):
        site = Site("B", factor)
        children = [name for name, node in wiring.of_kind("B").items() if factor in node.parents]
        is_alone = children == [factor] and wiring.nodes[site].parents == (factor,)
        restarts = tables.model.trial_length is not None and factor not in wiring.persistent
        table = tables.written(site)
        if is_alone and not restarts and tables.is_plain(site) and isinstance(table, np.ndarray):
            choice = jnp.zeros(1, jnp.int32)
            for control in wiring.nodes[site].controls:
                choice = choice * len(wiring.actions[control]) + recorded[f"action_{control}"]
            by_choice = np.moveaxis(table.reshape(len(table), len(table), -1), -1, 0)
            fixed[position] = Fixed(by_choice, choice)
    return fixed

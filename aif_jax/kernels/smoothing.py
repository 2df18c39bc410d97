"""Beliefs about each step given later outcomes too, by the forward-backward algorithm.

α_t(s) ∝ p(o_t | s) Σ_s' B(s | s') α_t-1(s')
β_t(s) = Σ_s' B(s' | s) p(o_t+1 | s') β_t+1(s')          q_t(s) ∝ α_t(s) β_t(s)

s is the joint state of n factors. Arrays have 2n leading axes, for the states now and next, so
that one factor's B is applied at a time. Everything is a logarithm: a state that B never leaves
can fall below 1e-38 on early outcomes and still win on later ones.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int
from numpy.typing import NDArray

from aif_jax.kernels.arrays import merge_leading, place, stored
from aif_jax.kernels.information import softmax
from aif_jax.kernels.log_sums import LOG_ZERO, RULED_OUT, exact_log, log_product, log_sum
from aif_jax.kernels.perception import Belief, marginal

Parents = Sequence[tuple[int, ...]]


class Graph(NamedTuple):
    """The parents, by position among the factors, of each likelihood term and of each factor."""

    terms: Parents
    moves: Parents


class Fixed(NamedTuple):
    """A move as each agent's choice among tables (choice, next, state) that all agents share."""

    tables: NDArray[np.float64]
    choice: Int[Array, " #agent"]


class Moment(NamedTuple):
    """One step's log likelihoods (*parents, *batch), and ln B (next, *parents, *batch) from it."""

    terms: list[Array]
    moves: list[Array]
    continues: Bool[Array, " #agent"]
    """False where no later step depends on this one."""
    fixed: Mapping[int, Fixed]
    """The same moves in a faster form, for factors that are their own parent and no other's."""


class Smoothed(NamedTuple):
    """Posteriors, with time as the first axis."""

    beliefs: list[Float[Array, "time _state *batch"]]
    pairs: list[Float[Array, "time ..."]]
    """Of each factor's next state and its parents."""
    impossible: Bool[Array, "time *batch"]
    surprise: Float[Array, "time *batch"] | None


def forward_backward(
    graph: Graph,
    starts: Sequence[Belief],
    read: Callable[[Any], Moment],
    inputs: Any,
    lag: int | None = None,
) -> Smoothed:
    """Smooth exactly. `read` makes a step's `Moment` from that step's slice of `inputs`.

    With `lag`, each step sees only that many later ones. Impossible outcomes are passed over.
    """
    chain = _Chain(graph, read)
    start = functools.reduce(jnp.add, (chain.now(exact_log(d), [f]) for f, d in enumerate(starts)))
    _, (filtered, log_mass) = jax.lax.scan(chain.forward, start, inputs)
    steps, blank = (inputs, filtered, log_mass), jnp.zeros_like(start)
    if lag is None or lag >= len(filtered) - 1:
        return jax.lax.scan(chain.backward, blank, steps, reverse=True)[1]

    def back(ahead: Array, at: Array) -> tuple[Array, Smoothed]:
        return chain.backward(ahead, jax.tree.map(lambda a: a[at], steps))

    def back_if_recorded(ahead: Array, at: Array) -> tuple[Array, None]:
        return jnp.where(at < len(filtered), back(ahead, at)[0], 0.0), None

    def from_window(time: Array) -> Smoothed:
        ahead, _ = jax.lax.scan(back_if_recorded, blank, time + jnp.arange(lag, 0, -1))
        return back(ahead, time)[1]

    return jax.lax.map(from_window, jnp.arange(len(filtered)))


class _Chain:
    """The two recursions, one step at a time."""

    def __init__(self, graph: Graph, read: Callable[[Any], Moment]) -> None:
        self.graph, self.read, self.count = graph, read, len(graph.moves)

    def now(self, array: Array, factors: Sequence[int]) -> Array:
        return place(array, factors, 2 * self.count)

    def forward(self, prior: Array, inputs: Any) -> tuple[Array, tuple[Array, Array]]:
        moment = self.read(inputs)
        logits = stored(prior + self._evidence(moment))
        log_mass = log_sum(logits, range(self.count))
        joint = filtered = stored(jnp.where(log_mass > RULED_OUT, logits - log_mass, prior))
        for factor in range(self.count):
            if fixed := moment.fixed.get(factor):
                joint = _carry(joint, fixed, factor, self.count + factor)
            else:
                joint = joint + self._move(moment, factor)
            needed = set().union(*self.graph.moves[factor + 1 :])
            joint = log_sum(joint, set(range(self.count)) - needed)
        return jnp.maximum(self._swap(joint), LOG_ZERO), (filtered, log_mass)

    def backward(self, ahead: Array, step: tuple[Any, Array, Array]) -> tuple[Array, Smoothed]:
        """`ahead` is the log probability of all later outcomes, given the next states."""
        inputs, filtered, log_mass = step
        moment, possible = self.read(inputs), log_mass > RULED_OUT
        later = self._pull_back(self._swap(ahead), moment)
        joint = self._normalised(filtered + later)
        smoothed = Smoothed(
            [self._of(joint, [factor]) for factor in range(self.count)],
            [self._pair(f, filtered, self._swap(ahead), moment) for f in range(self.count)],
            ~merge_leading(possible, 2 * self.count)[0],
            -merge_leading(jnp.where(possible, log_mass, 0.0), 2 * self.count)[0],
        )
        earlier = later + jnp.where(possible, self._evidence(moment) - log_mass, 0.0)
        return jnp.broadcast_to(jnp.maximum(earlier, LOG_ZERO), ahead.shape), smoothed

    def _evidence(self, moment: Moment) -> Array | float:
        return sum(map(self.now, moment.terms, self.graph.terms), 0.0)

    def _move(self, moment: Moment, factor: int) -> Array:
        return self.now(moment.moves[factor], [self.count + factor, *self.graph.moves[factor]])

    def _swap(self, array: Array) -> Array:
        """Exchange the states now with the next."""
        return jnp.moveaxis(array, range(self.count), range(self.count, 2 * self.count))

    def _pull_back(self, ahead: Array, moment: Moment, keep: int | None = None) -> Array:
        """Sum out the next state of every factor but `keep`."""
        for factor in (f for f in range(self.count) if f != keep):
            if fixed := moment.fixed.get(factor):
                reverse = Fixed(fixed.tables.swapaxes(1, 2), fixed.choice)
                ahead = _carry(ahead, reverse, self.count + factor, factor)
            else:
                ahead = log_sum(ahead + self._move(moment, factor), [self.count + factor])
        return ahead

    def _pair(self, factor: int, filtered: Array, ahead: Array, moment: Moment) -> Array:
        parents = self.graph.moves[factor]
        others = set(range(self.count)) - set(parents)
        around = log_sum(filtered + self._pull_back(ahead, moment, keep=factor), others)
        joint = self._normalised(around + self._move(moment, factor))
        return self._of(joint, [self.count + factor, *parents])

    def _normalised(self, logits: Array) -> Array:
        return softmax(merge_leading(stored(logits), 2 * self.count))[0].reshape(logits.shape)

    def _of(self, joint: Array, axes: Sequence[int]) -> Array:
        return marginal(joint, 2 * self.count, axes)


def _carry(logs: Array, fixed: Fixed, source: int, target: int) -> Array:
    """Sum out one axis against a table, whose rows take another axis that had size 1."""
    product = log_product(fixed.tables, fixed.choice, jnp.moveaxis(logs, source, 0))
    return jnp.moveaxis(product, 0, source).swapaxes(source, target)

"""Beliefs about each step given later outcomes too, by the forward-backward algorithm.

α_t(s) ∝ p(o_t | s) Σ_s' B(s | s') α_t-1(s')
β_t(s) = Σ_s' B(s' | s) p(o_t+1 | s') β_t+1(s')          q_t(s) ∝ α_t(s) β_t(s)

s is the joint state of n factors. Arrays have 2n leading axes, for the states now and next, so
that one factor's B is applied at a time. Everything is a logarithm: a state that B never leaves
can fall below 1e-38 on early outcomes and still win on later ones.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from aif_jax.kernels.arrays import largest, merge_leading, place, stored, total
from aif_jax.kernels.elementary import exp_of_negative, log_of_positive
from aif_jax.kernels.information import safe_log, softmax
from aif_jax.kernels.perception import Belief, marginal

LOG_ZERO = -1e9
"""Stands for ln 0, and unlike -inf keeps gradients finite."""
RULED_OUT = -1e6
"""A logarithm below this is `LOG_ZERO`, perhaps scaled by a gate."""

Parents = Sequence[tuple[int, ...]]


class Graph(NamedTuple):
    """The parents, by position among the factors, of each likelihood term and of each factor."""

    terms: Parents
    moves: Parents


class Moment(NamedTuple):
    """One step's log likelihoods (*parents, *batch), and ln B (next, *parents, *batch) from it."""

    terms: list[Array]
    moves: list[Array]
    continues: Bool[Array, " #agent"]
    """False where no later step depends on this one."""


class Smoothed(NamedTuple):
    """Posteriors, with time as the first axis."""

    beliefs: list[Float[Array, "time _state *batch"]]
    pairs: list[Float[Array, "time ..."]]
    """Of each factor's next state and its parents."""
    impossible: Bool[Array, "time *batch"]
    surprise: Float[Array, "time *batch"] | None


def exact_log(probability: Array) -> Array:
    """Return ln p, with `LOG_ZERO` where p is 0."""
    return jnp.where(probability > 0, safe_log(probability), LOG_ZERO)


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
    _, (filtered, log_mass, possible) = jax.lax.scan(chain.forward, start, inputs)
    steps, blank = (inputs, filtered, log_mass, possible), jnp.zeros_like(start)
    if lag is None or lag >= len(filtered) - 1:
        return jax.lax.scan(chain.backward, blank, steps, reverse=True)[1]

    def from_window(time: Array) -> Smoothed:
        def back(ahead: Array, at: Array) -> tuple[Array, Smoothed]:
            return chain.backward(ahead, jax.tree.map(lambda a: a[at], steps))

        def back_if_recorded(ahead: Array, at: Array) -> tuple[Array, None]:
            return jnp.where(at < len(filtered), back(ahead, at)[0], 0.0), None

        return back(jax.lax.scan(back_if_recorded, blank, time + jnp.arange(lag, 0, -1))[0], time)[
            1
        ]

    return jax.lax.map(from_window, jnp.arange(len(filtered)))


class _Chain:
    """The two recursions, one step at a time."""

    def __init__(self, graph: Graph, read: Callable[[Any], Moment]) -> None:
        self.graph, self.read, self.count = graph, read, len(graph.moves)

    def now(self, array: Array, factors: Sequence[int]) -> Array:
        return place(array, factors, 2 * self.count)

    def _swap(self, array: Array) -> Array:
        """Exchange the states now with the next."""
        return jnp.moveaxis(array, range(self.count), range(self.count, 2 * self.count))

    def _unpack(self, inputs: Any) -> tuple[Array | float, list[Array]]:
        terms, moves, _ = self.read(inputs)
        placed = [
            self.now(move, [self.count + factor, *parents])
            for factor, (move, parents) in enumerate(zip(moves, self.graph.moves, strict=True))
        ]
        return sum(map(self.now, terms, self.graph.terms), 0.0), placed

    def forward(self, prior: Array, inputs: Any) -> tuple[Array, tuple[Array, Array, Array]]:
        evidence, moves = self._unpack(inputs)
        logits = stored(prior + evidence)
        log_mass = _log_sum(logits, range(self.count))
        possible = log_mass > RULED_OUT
        joint = filtered = stored(jnp.where(possible, logits - log_mass, prior))
        for factor, move in enumerate(moves):
            needed = set().union(*self.graph.moves[factor + 1 :])
            joint = _log_sum(joint + move, set(range(self.count)) - needed)
        return jnp.maximum(self._swap(joint), LOG_ZERO), (filtered, log_mass, possible)

    def backward(
        self, ahead: Array, step: tuple[Any, Array, Array, Array]
    ) -> tuple[Array, Smoothed]:
        """`ahead` is the log probability of all later outcomes, given the next states."""
        inputs, filtered, log_mass, possible = step
        evidence, moves = self._unpack(inputs)
        later = self._pull_back(self._swap(ahead), moves)
        joint = self._normalised(filtered + later)
        smoothed = Smoothed(
            [self._of(joint, [factor]) for factor in range(self.count)],
            [self._pair(f, filtered, self._swap(ahead), moves) for f in range(self.count)],
            ~merge_leading(possible, 2 * self.count)[0],
            -merge_leading(jnp.where(possible, log_mass, 0.0), 2 * self.count)[0],
        )
        earlier = later + jnp.where(possible, evidence - log_mass, 0.0)
        return jnp.broadcast_to(jnp.maximum(earlier, LOG_ZERO), ahead.shape), smoothed

    def _pull_back(self, ahead: Array, moves: Sequence[Array], keep: int | None = None) -> Array:
        """Sum out the next state of every factor but `keep`."""
        for factor, move in enumerate(moves):
            ahead = ahead if factor == keep else _log_sum(ahead + move, [self.count + factor])
        return ahead

    def _pair(self, factor: int, filtered: Array, ahead: Array, moves: Sequence[Array]) -> Array:
        parents = self.graph.moves[factor]
        others = set(range(self.count)) - set(parents)
        around = _log_sum(filtered + self._pull_back(ahead, moves, keep=factor), others)
        return self._of(self._normalised(around + moves[factor]), [self.count + factor, *parents])

    def _normalised(self, logits: Array) -> Array:
        return softmax(merge_leading(stored(logits), 2 * self.count))[0].reshape(logits.shape)

    def _of(self, joint: Array, axes: Sequence[int]) -> Array:
        return marginal(joint, 2 * self.count, axes)


def _log_sum(logs: Array, axes: Sequence[int] | set[int]) -> Array:
    """Return ln Σ exp over these axes, which stay with size 1."""
    summed = [axis for axis in sorted(axes) if logs.shape[axis] > 1]
    if not summed:
        return logs
    terms = merge_leading(jnp.moveaxis(logs, summed, range(len(summed))), len(summed))
    peak = stored(jax.lax.stop_gradient(largest(terms)))
    mass = stored(total(exp_of_negative(terms - peak[None])))
    return jnp.expand_dims(stored(peak + log_of_positive(mass)), summed)

"""`smooth`: beliefs about each step of a recorded sequence, given the later steps too."""

import functools
import operator
import typing
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from jaxtyping import Array
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch import compiler, devices, loops, tiles
from aif_jax.batch.arguments import check_memory, whole_number
from aif_jax.batch.chains import Chain, Method, find_chains, smooth_chains
from aif_jax.batch.datasets import floats_in
from aif_jax.batch.following import Followers
from aif_jax.engine.program import Variable
from aif_jax.engine.step import Engine
from aif_jax.errors import InputError, unknown
from aif_jax.generative.model import Model
from aif_jax.generative.size import MAX_FLOATS_PER_AGENT
from aif_jax.generative.wiring import Site, Wiring

DEFAULT_ITERATIONS = 16


def smooth(
    model: Model,
    observations: Any,
    actions: Any = None,
    *,
    states: Any = None,
    params: Mapping[str, ArrayLike] | None = None,
    window: int | None = None,
    method: Method = "auto",
    iterations: int | None = None,
    variables: Sequence[str] | None = None,
    device: str = "auto",
) -> xr.Dataset:
    """Return beliefs by `time` along a recorded sequence, each given the later outcomes too.

    Args:
        model: The agent.
        observations: As for `replay`, like `actions`, `states`, `params` and `device`.
        window: How many later steps each belief may use; all of them if None. 0 is filtering.
        method: "exact" is forward-backward on the joint of coupled factors. "message_passing"
            keeps one belief per factor. "auto" is exact up to 1,024 joint states.
        iterations: Rounds of message passing; 16 if None.
        variables: Names to return. `transition_<factor>` is returned only if it is named.
    """
    followers = Followers.checked(model, params, observations, actions, states)
    engine, agents, steps = followers.engine, followers.agents, followers.steps
    chains, window, iterations = _settings(engine.wiring, steps, method, window, iterations)
    wanted = _variables(engine, chains, variables)
    check_memory(agents * steps * floats_in(wanted.values()), "trace")

    found = devices.select(device)
    width = tiles.width_for(_floats_per_agent(engine.wiring, chains, steps), agents, found)
    settings = (window, iterations, found[0].platform, width < compiler.VECTOR)
    arrays = followers.collect(_compiled(engine, chains, tuple(wanted), *settings), width, found)
    _blank_past_ends(arrays, followers.recording.lengths)
    used = "exact" if all(chain.exact for chain in chains) else "message_passing"
    return followers.dataset(arrays, wanted, smoothing=used)


def _settings(
    wiring: Wiring, steps: int, method: Method, window: int | None, iterations: int | None
) -> tuple[tuple[Chain, ...], int | None, int]:
    if method not in typing.get_args(Method):
        raise unknown("method", method, typing.get_args(Method), ("method",))
    chains = find_chains(wiring, method)
    if iterations is not None and all(chain.exact for chain in chains):
        raise InputError("does nothing, as smoothing is exact here. Remove it.", ("iterations",))
    rounds = DEFAULT_ITERATIONS if iterations is None else iterations
    if window is not None:
        window = min(whole_number("window", window, 0, 2**31 - 1), steps - 1)
    return chains, window, whole_number("iterations", rounds, 1, 1000)


def _floats_per_agent(wiring: Wiring, chains: Sequence[Chain], steps: int) -> int:
    floats = sum(chain.floats(wiring, steps) for chain in chains)
    if floats > MAX_FLOATS_PER_AGENT:
        raise InputError(
            f"smoothing one agent's {steps:,} steps needs about {floats * 4 / 2**30:.3g} GiB; the "
            f"limit is {MAX_FLOATS_PER_AGENT * 4 / 2**30:g} GiB. Split the record, or try the "
            "other method."
        )
    return floats


def _variables(
    engine: Engine, chains: Sequence[Chain], names: Sequence[str] | None
) -> dict[str, Variable]:
    traced = engine.variables
    beliefs = {factor: traced[f"belief_{factor}"] for factor in engine.wiring.states}
    found = {f"belief_{factor}": belief for factor, belief in beliefs.items()}
    found["impossible_observations"] = Variable("", attrs={"role": "measure"})
    if all(chain.exact and not chain.hears_messages for chain in chains):
        found["surprise"] = Variable("", attrs={"role": "measure", "units": "nats"})
    if names is None:
        return found
    for factor, belief in beliefs.items():
        axes = {f"next_{name}": labels for name, labels in belief.axes.items()}
        for parent in engine.wiring.nodes[Site("B", factor)].parents:
            axes |= beliefs[parent].axes
        found[f"transition_{factor}"] = Variable("", axes, {"role": "transition"})
    listed = [names] if isinstance(names, str) else names
    for name in listed:
        if name not in found:
            raise unknown("variable", name, found, ("variables",))
    return {name: found[name] for name in listed}


def _blank_past_ends(arrays: Mapping[str, NDArray[Any]], lengths: NDArray[np.int32]) -> None:
    for name, array in arrays.items():
        ends = lengths - name.startswith("transition_")
        times = np.arange(ends.min(), len(array)).reshape(-1, *(1,) * (array.ndim - 1))
        np.copyto(array[ends.min() :], np.nan, where=times >= ends)


@functools.lru_cache(maxsize=64)
def _compiled(
    engine: Engine,
    chains: tuple[Chain, ...],
    names: tuple[str, ...],
    window: int | None,
    iterations: int,
    platform: str,
    few_agents: bool,
) -> Any:
    def run(agents: loops.Agents, record: Any, lengths: Array) -> dict[str, Array]:
        smoothed = smooth_chains(engine, chains, agents, record, lengths, window, iterations)
        flags = functools.reduce(operator.or_, (part.impossible for part in smoothed))
        found: dict[str, Any] = {"impossible_observations": flags * 1.0}
        found["surprise"] = sum(part.surprise for part in smoothed if part.surprise is not None)
        for chain, part in zip(chains, smoothed, strict=True):
            for factor, belief, pair in zip(chain.factors, part.beliefs, part.pairs, strict=True):
                found |= {f"belief_{factor}": belief, f"transition_{factor}": pair}
        return {name: found[name] for name in names}

    return compiler.jit(run, platform=platform, few_agents=few_agents)

"""The two halves of a step, each alone: message passing, and planning."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from numpy.typing import NDArray

from aif_jax.batch import compiler, devices, runner, tiles
from aif_jax.batch.loops import Agents
from aif_jax.batch.replay import replay
from aif_jax.batch.simulation import simulate
from aif_jax.bench import peer
from aif_jax.bench.loops import BASELINE_SIZES
from aif_jax.bench.timing import Case, Job, Side
from aif_jax.bench.workloads import Workload, spread_precisions
from aif_jax.engine.planning import plan
from aif_jax.engine.step import Engine
from aif_jax.engine.tables import Tables

_UPDATES = 100
_PLANS = 32
_SIZES = (256, 4096, 32768)


def message_passing(workload: Workload) -> Case:
    """Filter recorded outcomes with `replay`. An update is every factor's new belief."""
    model = dataclasses.replace(workload, horizon=0).model()
    names = [f"belief_{factor}" for factor in range(len(workload.D))]

    @functools.cache
    def recorded() -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        outcomes = [f"observation_{modality}" for modality in range(len(workload.A))]
        run = simulate(model, _UPDATES, 64, trace=[*outcomes, "action"])
        return np.stack([run[name] for name in outcomes], -1), run.action.to_numpy()

    def record(agents: int) -> list[NDArray[np.int32]]:
        return [part[np.arange(agents) % len(part)] for part in recorded()]

    def our_job(agents: int) -> Job:
        (seen, done), params = record(agents), {"gamma_A": spread_precisions(agents)["gamma_A"]}
        run = functools.partial(replay, model, seen, done, params=params, variables=names)
        return Job(lambda: run().belief_0.to_numpy(), agents * _UPDATES)

    def peer_job(agents: int) -> Job:
        agent = peer.make_agent(workload, spread_precisions(agents))
        seen, done = (jnp.asarray(part.swapaxes(0, 1)) for part in record(agents))
        return Job(lambda: jax.device_get(_peer_filter(agent, seen, done))[0], agents * _UPDATES)

    return _case(workload, "belief updates", our_job, peer_job)


@eqx.filter_jit
def _peer_filter(agent: Any, seen: Array, done: Array) -> list[Float[Array, "agent time _state"]]:
    def update(priors: list[Array], step: tuple[Array, Array]) -> tuple[Any, list[Array]]:
        beliefs = agent.infer_states(list(step[0].T), priors)
        return agent.update_empirical_prior(step[1], beliefs), [q[:, 0] for q in beliefs]

    return [q.swapaxes(0, 1) for q in jax.lax.scan(update, agent.D, (seen, done))[1]]


def planning(workload: Workload) -> Case:
    """Score every policy and form the posterior, from beliefs that differ at each plan."""
    engine = Engine(workload.model())
    run = compiler.jit(functools.partial(_plan_each, engine))

    def beliefs(agents: int) -> list[NDArray[np.float32]]:
        rng = np.random.default_rng(0)
        return [rng.dirichlet(np.ones(len(D)), (_PLANS, agents)).astype("f") for D in workload.D]

    def our_job(agents: int) -> Job:
        found, held = devices.select(), [q.transpose(0, 2, 1).copy() for q in beliefs(agents)]
        collect = functools.partial(
            tiles.collect,
            lambda batch: run(batch, [tiles.own_part(q, batch) for q in held]),
            runner.traced_params(engine.model, spread_precisions(agents), np.arange(agents)),
            agents,
            0,
            width=tiles.width_for(engine.floats_per_agent, agents, found),
            devices=found,
        )
        return Job(lambda: collect()["G"], agents * _PLANS * workload.policies)

    def peer_job(agents: int) -> Job:
        agent = peer.make_agent(workload, spread_precisions(agents))
        held = [jnp.asarray(q) for q in beliefs(agents)]
        return Job(
            lambda: np.asarray(_peer_plans(agent, held)), agents * _PLANS * workload.policies
        )

    return _case(workload, "policies", our_job, peer_job)


def _plan_each(engine: Engine, batch: Agents, beliefs: list[Array]) -> dict[str, Array]:
    prepared, (level,) = engine.prepare(batch.params), engine.wiring.levels

    def mean_G(held: list[Array]) -> Array:
        named = dict(zip(engine.wiring.states, held, strict=True))
        chosen = plan(Tables(engine.model, engine.wiring, prepared), level, named, {})
        return (chosen.posterior.probabilities * chosen.expected_free_energy).sum(0)

    return {"G": jax.lax.map(mean_G, beliefs)}


@eqx.filter_jit
def _peer_plans(agent: Any, beliefs: list[Array]) -> Float[Array, "plan agent"]:
    def mean_G(held: list[Array]) -> Array:
        posterior, negative_G = agent.infer_policies([q[:, None] for q in held])
        return -(posterior * negative_G).sum(-1)

    return jax.lax.map(mean_G, beliefs)


def _case(
    workload: Workload, unit: str, our_job: Callable[[int], Job], peer_job: Callable[[int], Job]
) -> Case:
    def check() -> None:
        # The median, since pymdp's mean field updates all factors at once and can oscillate.
        difference = np.median(np.abs(our_job(16).run() - peer_job(16).run()))
        np.testing.assert_array_less(difference, 1e-3, f"{workload.name}: {unit}")

    case = functools.partial(
        Case, workload.name, workload.shape, unit, Side("aif-jax", our_job, _SIZES)
    )
    return case(Side("pymdp", peer_job, BASELINE_SIZES[:7]), check) if peer.version() else case()

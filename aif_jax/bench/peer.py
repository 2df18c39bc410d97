"""pymdp at its best: `rollout` under `filter_jit`, tables tempered beforehand, means returned."""

import importlib.metadata
import importlib.util
from collections.abc import Callable, Mapping
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from aif_jax.bench.workloads import Workload

Precisions = Mapping[str, NDArray[np.float64]]


def version() -> str | None:
    """Return pymdp's version, or None if it is not installed."""
    return (
        importlib.metadata.version("inferactively-pymdp")
        if importlib.util.find_spec("pymdp")
        else None
    )


def make_agent(workload: Workload, precisions: Precisions, **options: Any) -> Any:
    """Return a batch of pymdp agents. With normalised C, their G is ours with the sign changed."""
    from pymdp.agent import Agent

    def scaled(name: str, table: NDArray[np.float64]) -> NDArray[np.float64]:
        return precisions[name].reshape(-1, *(1,) * table.ndim) * table

    agents = len(precisions["gamma_A"])
    settings: dict[str, Any] = {"policy_len": workload.horizon, "num_iter": workload.iterations}
    return Agent(
        A=[
            jnp.asarray(softmax(scaled("gamma_A", np.log(np.maximum(A, np.exp(-16)))), 1))
            for A in workload.A
        ],
        B=[jnp.asarray(B) for B in workload.B],
        C=[jnp.asarray(log_softmax(scaled("gamma_C", C), 1)) for C in workload.C],
        D=[jnp.asarray(D) for D in workload.D],
        A_dependencies=workload.A_dependencies,
        action_selection="stochastic",
        batch_size=agents,
        **settings | options,
    )


def make_environment(workload: Workload) -> Any:
    from pymdp.envs.env import PymdpEnv

    A, B, D = (
        [jnp.asarray(table) for table in part] for part in (workload.A, workload.B, workload.D)
    )
    return PymdpEnv(
        A, B, D, A_dependencies=workload.A_dependencies, B_dependencies=[[f] for f in range(len(B))]
    )


def closed_loop(
    workload: Workload, precisions: Precisions, steps: int
) -> Callable[[], NDArray[np.float32]]:
    """Return a call that takes `steps` steps and gives each agent's mean of G."""
    from pymdp.envs.rollout import rollout

    agent, environment = make_agent(workload, precisions), make_environment(workload)

    @eqx.filter_jit
    def run(agent: Any, key: jax.Array) -> jax.Array:
        # rollout takes one step more than it is asked for.
        _, info = rollout(agent, environment, steps - 1, key)
        return -(info["qpi"] * info["neg_efe"]).sum(-1).mean(-1)

    key = jax.random.PRNGKey(0)
    return lambda: np.asarray(run(agent, key))

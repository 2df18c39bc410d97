"""How the time grows with agents, steps, states, factors and policies."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from aif_jax.bench import loops
from aif_jax.bench.timing import Job
from aif_jax.bench.workloads import random_tables, spread_precisions


class Series(NamedTuple):
    axis: str
    setting: str
    values: Sequence[int]
    job: Callable[[int], Job]


def _dense(states: int, factors: int = 1, actions: int = 4, horizon: int = 1) -> Job:
    sizes, parents = [states] * factors, [[factor] for factor in range(factors)]
    workload = random_tables("", sizes, [actions] * factors, sizes, parents, horizon)
    return loops.ours(workload.model(), spread_precisions(1024), 1024, 50)


SERIES = (
    Series("agents", "mpe, 50 steps", [10**n for n in range(7)], lambda n: loops.mpe_job(n, 50)),
    Series(
        "steps", "mpe, 256 agents", [10**n for n in range(1, 6)], lambda n: loops.mpe_job(256, n)
    ),
    Series("states", "dense tables, 4 actions", [2**n for n in range(1, 9)], _dense),
    Series(
        "factors", "4 states and 2 actions each", (1, 2, 4, 6, 8, 10), lambda n: _dense(4, n, 2)
    ),
    Series(
        "policies",
        "8 states, 4 actions",
        [4**n for n in range(1, 7)],
        lambda n: _dense(8, horizon=n.bit_length() // 2),
    ),
)

"""Time a piece of work, ours and a baseline's, each at its best batch size."""

import dataclasses
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

LONGEST_CALL = 2.0
"""A batch size is not tried if one call would take more seconds than this."""


class Job(NamedTuple):
    """A call that returns only when its results are on the host, and the units of work it does."""

    run: Callable[[], Any]
    work: int


class Side(NamedTuple):
    """One implementation: a job for any number of agents, and the numbers worth trying, rising."""

    name: str
    job: Callable[[int], Job]
    sizes: Sequence[int]


@dataclasses.dataclass(frozen=True)
class Case:
    """One row of the benchmark."""

    name: str
    shape: str
    unit: str
    ours: Side
    baseline: Side | None = None
    check: Callable[[], None] | None = None
    """Raises unless both sides compute the same thing. It runs before they are timed."""


def seconds(job: Job, budget: float) -> float:
    """Return the median time of a call after the first, from as many as fit in `budget`."""
    job.run()
    times: list[float] = []
    while sum(times) <= budget:
        started = time.perf_counter()
        job.run()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def best_rate(side: Side, budget: float) -> tuple[float, int]:
    """Return the most work a second over the side's batch sizes, and the size that gave it.

    The search ends when two larger sizes have not helped, or a call would take too long.
    """
    tried: list[tuple[float, int]] = []
    for agents in side.sizes:
        job = side.job(agents)
        if tried and (max(tried) not in tried[-2:] or job.work / max(tried)[0] > LONGEST_CALL):
            break
        tried.append((job.work / seconds(job, budget), agents))
    return max(tried)

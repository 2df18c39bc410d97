"""Closed loops through `simulate`: observe, infer, score every policy, act, move the world."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aif_jax.batch.simulation import simulate
from aif_jax.bench import numpy_mpe, peer
from aif_jax.bench.timing import Case, Job, Side
from aif_jax.bench.workloads import Workload, spread_precisions
from aif_jax.generative.description import Description
from aif_jax.models.shipped import mpe

STEPS = 200
ONE_AGENT_STEPS = 1000
UNIT = "agent-steps"
OUR_SIZES = tuple(4**power for power in range(4, 10))
BASELINE_SIZES = tuple(4**power for power in range(1, 11))
_CHECKED_AGENTS = 64
_SCHEDULES_DIFFER = 0.01
"""Nats. pymdp updates coupled factors all at once and we in turn, which can end elsewhere."""


def ours(model: Description, params: Mapping[str, Any], agents: int, steps: int) -> Job:
    """Return a call of `simulate`, as a user makes it."""
    return Job(functools.partial(simulate, model, steps, agents, params=params), agents * steps)


def closed_loop(workload: Workload) -> Case:
    """Many agents, each with its own γA and γC."""
    model = workload.model()
    # So that pymdp's larger batches fit in the time. Its rate does not depend on the steps.
    peer_steps = STEPS if workload.policies < 64 else STEPS // 10

    def our_job(agents: int, steps: int = STEPS) -> Job:
        return ours(model, spread_precisions(agents), agents, steps)

    def peer_job(agents: int) -> Job:
        run = peer.closed_loop(workload, spread_precisions(agents), peer_steps)
        return Job(run, agents * peer_steps)

    def check() -> None:
        found = our_job(_CHECKED_AGENTS, peer_steps).run().expected_free_energy
        slack = _SCHEDULES_DIFFER * any(len(parents) > 1 for parents in workload.A_dependencies)
        check_agreement(f"{workload.name}: G", found, peer_job(_CHECKED_AGENTS).run(), slack)

    case = functools.partial(
        Case, workload.name, workload.shape, UNIT, Side("aif-jax", our_job, OUR_SIZES)
    )
    return case(Side("pymdp", peer_job, BASELINE_SIZES), check) if peer.version() else case()


def one_agent(workload: Workload) -> Case:
    """A single agent, where there is no batch to hide overheads in."""
    precisions = spread_precisions(1)
    mine = Side("aif-jax", lambda _: ours(workload.model(), precisions, 1, ONE_AGENT_STEPS), [1])
    theirs = Side(
        "pymdp",
        lambda _: Job(peer.closed_loop(workload, precisions, ONE_AGENT_STEPS), ONE_AGENT_STEPS),
        [1],
    )
    return Case(workload.name, workload.shape, UNIT, mine, theirs if peer.version() else None)


def mpe_precisions(agents: int) -> dict[str, NDArray[np.float64]]:
    """Give each agent its own γA(2), γC and γB."""
    gamma_A2, gamma_C = spread_precisions(agents).values()
    return {"gamma_A2": gamma_A2, "gamma_C": gamma_C, "gamma_B": gamma_A2[::-1].copy()}


def mpe_job(agents: int, steps: int = STEPS) -> Job:
    return ours(mpe(), mpe_precisions(agents), agents, steps)


def mpe_beside_numpy() -> Case:
    """The three-level model, with all its measures."""

    def numpy_job(agents: int) -> Job:
        run = functools.partial(numpy_mpe.run, **mpe_precisions(agents), steps=STEPS // 4)
        return Job(run, agents * STEPS // 4)

    def check() -> None:
        found = mpe_job(1024, STEPS // 4).run()
        for name, expected in numpy_job(1024).run().items():
            check_agreement(f"mpe: {name}", found[name], expected)

    baseline = Side("NumPy", numpy_job, BASELINE_SIZES)
    return Case("mpe", "3 levels", UNIT, Side("aif-jax", mpe_job, OUR_SIZES), baseline, check)


def own_model(model: Description) -> Case:
    """A user's model at its defaults."""
    sizes = (16, 64, *OUR_SIZES)
    return Case(model.name, "", UNIT, Side("aif-jax", lambda n: ours(model, {}, n, STEPS), sizes))


def check_agreement(subject: str, found: ArrayLike, expected: ArrayLike, slack: float = 0) -> None:
    """Refuse to compare speeds unless paired agents agree in the mean, within sampling error."""
    differences = np.asarray(found, float) - np.asarray(expected, float)
    allowed = 5 * differences.std(ddof=1) / np.sqrt(len(differences)) + 1e-4 + slack
    if not abs(differences.mean()) <= allowed:
        raise AssertionError(
            f"{subject} differs from the baseline's by {differences.mean():.3g}; sampling error "
            f"allows {allowed:.3g}."
        )

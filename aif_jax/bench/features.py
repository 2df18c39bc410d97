"""Learning, smoothing and sophisticated inference, each beside pymdp's."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array
from numpy.typing import NDArray

from aif_jax.batch.replay import replay
from aif_jax.batch.simulation import simulate
from aif_jax.batch.smoothing import DEFAULT_ITERATIONS, smooth
from aif_jax.bench import loops, peer
from aif_jax.bench.timing import Case, Job, Side
from aif_jax.bench.workloads import Workload, random_tables, spread_precisions, standard
from aif_jax.generative.arrays import LEVEL
from aif_jax.generative.model import Model
from aif_jax.models.catalogue import describe

_STEPS = 50
_SEARCH_STEPS = 8
_CONFIDENCE = 4.0
_CHECKED_AGENTS = 16
_SETTLED = 200
"""Rounds after which message passing no longer depends on the order of its updates."""
_SIZES = (256, 2048, 16384, 65536)


def cases() -> list[Case]:
    """Return the rows: learning, exact smoothing, message passing and sophisticated inference."""
    models = standard()
    branching = random_tables("random", [8], [3], [4], [[0]], horizon=2)
    return [
        learning(models["tiny"]),
        learning(models["tmaze"]),
        smoothing(models["tiny"]),
        smoothing(models["grid"]),
        smoothing(models["factored"]),
        sophisticated(dataclasses.replace(models["tiny"], horizon=3), pruning=0),
        sophisticated(branching, pruning=1 / 16),
    ]


def learning(workload: Workload) -> Case:
    """A closed loop in which each agent learns A and B at every step, with novelty in G."""
    data = describe(workload.model())
    for parts, key in (("modalities", "learn_A"), ("factors", "learn_B")):
        for part in data["levels"][LEVEL][parts].values():
            part[key] = {"confidence": _CONFIDENCE}
    model = _model(data)

    def precisions(agents: int) -> dict[str, NDArray[np.float64]]:
        return {"gamma_C": spread_precisions(agents)["gamma_C"]}

    def peer_rollout(agents: int, steps: int, keep: Callable[[Any], Any]) -> Callable[[], Any]:
        counts = {
            f"p{k}": [_CONFIDENCE * jnp.asarray(t) for t in getattr(workload, k)] for k in "AB"
        }
        options = {"learn_A": True, "learn_B": True, "use_param_info_gain": True}
        agent = peer.make_agent(
            workload, spread_precisions(agents), **options, **_batch(counts, agents)
        )
        tables = [counts / _CONFIDENCE for counts in agent.pA]
        return _rollout(workload, eqx.tree_at(lambda a: a.A, agent, tables), steps, keep)

    def check() -> None:
        # Two steps, after which B's counts part: pymdp's fastest rule multiplies the marginals.
        trace = peer_rollout(_CHECKED_AGENTS, 2, lambda info: info)()
        found = replay(model, *_record(trace), params=precisions(_CHECKED_AGENTS))
        _check_close(f"{workload.name}: G while learning", found.G, -trace["neg_efe"])
        for m, counts in enumerate(trace["pA"]):
            _check_close(f"{workload.name}: A's counts", found[f"counts_A_{m}"], counts)

    return _case(
        f"learning: {workload.name}",
        workload.shape,
        lambda agents: loops.ours(model, precisions(agents), agents, _STEPS),
        lambda agents: Job(peer_rollout(agents, _STEPS, _mean_G), agents * _STEPS),
        check,
    )


def smoothing(workload: Workload) -> Case:
    """Whole records: exactly for one factor, and by message passing, as pymdp must, for several."""
    model, is_exact = dataclasses.replace(workload, horizon=0).model(), len(workload.D) == 1
    names = [f"belief_{factor}" for factor in range(len(workload.D))]

    @functools.cache
    def simulated() -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        outcomes = [f"observation_{modality}" for modality in range(len(workload.A))]
        run = simulate(model, _STEPS, 64, trace=[*outcomes, "action"])
        return np.stack([run[name] for name in outcomes], -1), run.action.to_numpy()[:, :-1]

    def record(agents: int) -> list[NDArray[np.int32]]:
        return [part[np.arange(agents) % len(part)] for part in simulated()]

    def our_job(agents: int, rounds: int = DEFAULT_ITERATIONS) -> Job:
        (seen, done), params = record(agents), {"gamma_A": spread_precisions(agents)["gamma_A"]}
        options = {} if is_exact else {"method": "message_passing", "iterations": rounds}
        run = functools.partial(smooth, model, seen, done, params=params, variables=names)
        return Job(lambda: run(**options).belief_0.to_numpy(), agents * _STEPS)

    def peer_job(agents: int, rounds: int = DEFAULT_ITERATIONS) -> Job:
        options = {} if is_exact else {"inference_algo": "mmp", "num_iter": rounds}
        agent = peer.make_agent(workload, spread_precisions(agents), **options)
        run, held = _peer_smooth if is_exact else _peer_pass, [*map(jnp.asarray, record(agents))]
        return Job(lambda: jax.device_get(run(agent, *held))[0], agents * _STEPS)

    def check() -> None:
        ours, theirs = (job(_CHECKED_AGENTS, _SETTLED).run() for job in (our_job, peer_job))
        _check_close(f"{workload.name}: smoothed beliefs", ours, theirs, 1 if is_exact else 0.5)

    name = f"{'exact smoothing' if is_exact else 'message passing'}: {workload.name}"
    return _case(name, workload.shape.partition(";")[0], our_job, peer_job, check)


def sophisticated(workload: Workload, pruning: float) -> Case:
    """A closed loop with a tree search at every step, and one threshold for all pruning."""
    data = describe(workload.model())
    data["parameters"]["pruning"] = pruning
    data["levels"][LEVEL]["sophisticated"] = dict.fromkeys(
        ("prune_actions", "prune_outcomes"), "pruning"
    )
    model = _model(data)

    def peer_rollout(
        agents: int, threshold: float, keep: Callable[[Any], Any]
    ) -> Callable[[], Any]:
        agent = peer.make_agent(workload, spread_precisions(agents), policy_len=1)
        return _rollout(workload, agent, _SEARCH_STEPS, keep, _peer_search(workload, threshold))

    def check() -> None:
        # Unpruned: pymdp counts a pruned outcome as costing nothing, where we reweigh the rest.
        trace = peer_rollout(_CHECKED_AGENTS, 0, lambda info: info)()
        params = spread_precisions(_CHECKED_AGENTS) | {"pruning": 0}
        found = replay(model, *_record(trace), params=params, variables=["policy_posterior"])
        _check_close(f"{workload.name}: the search", found.policy_posterior, trace["qpi"], 1)

    return _case(
        f"sophisticated: {workload.name}",
        f"depth {workload.horizon}; pruning {pruning:g}",
        lambda agents: loops.ours(model, spread_precisions(agents), agents, _STEPS),
        lambda agents: Job(
            peer_rollout(agents, pruning, lambda info: info["qpi"].mean(1)), agents * _SEARCH_STEPS
        ),
        check,
    )


def _case(
    name: str,
    shape: str,
    our_job: Callable[[int], Job],
    peer_job: Callable[[int], Job],
    check: Callable[[], None],
) -> Case:
    case = functools.partial(Case, name, shape, loops.UNIT, Side("aif-jax", our_job, _SIZES))
    return case(Side("pymdp", peer_job, loops.BASELINE_SIZES), check) if peer.version() else case()


def _model(data: dict[str, Any]) -> Model:
    return Model(**{key: value for key, value in data.items() if key != "kind"})


def _check_close(subject: str, found: Any, expected: Any, share: float = 0.9) -> None:
    """Compare a share of the values: pymdp updates all factors at once, which can oscillate."""
    difference = np.quantile(np.abs(np.asarray(found) - np.asarray(expected)), share)
    np.testing.assert_array_less(difference, 1e-3, subject)


def _batch(tables: Any, agents: int) -> Any:
    """pymdp gives counts a batch axis only where it gives their table one, as it does B."""
    return tables | {"pA": [jnp.broadcast_to(a, (agents, *a.shape)) for a in tables["pA"]]}


def _rollout(
    workload: Workload, agent: Any, steps: int, keep: Callable[[Any], Any], search: Any = None
) -> Callable[[], Any]:
    from pymdp.envs.rollout import rollout

    world, key = peer.make_environment(workload), jax.random.PRNGKey(0)
    run = eqx.filter_jit(lambda a: keep(rollout(a, world, steps - 1, key, policy_search=search)[1]))
    return lambda: jax.device_get(run(agent))


def _mean_G(info: Any) -> Array:
    return -(info["qpi"] * info["neg_efe"]).sum(-1).mean(-1)


def _record(trace: Any) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    return np.concatenate(trace["observation"], -1).astype(np.int32), trace["action"]


@eqx.filter_jit
def _peer_smooth(agent: Any, seen: Array, done: Array) -> list[Array]:
    """Filter, then sweep back. On a CPU this is faster than pymdp's parallel scans."""
    from pymdp.inference import smoothing_ovf

    def update(priors: list[Array], step: tuple[Array, Array]) -> tuple[Any, Array]:
        beliefs = agent.infer_states(list(step[0].T), priors)
        return agent.update_empirical_prior(step[1], beliefs), beliefs[0][:, 0]

    steps = seen.swapaxes(0, 1), jnp.pad(done, ((0, 0), (0, 1), (0, 0))).swapaxes(0, 1)
    filtered = jax.lax.scan(update, agent.D, steps)[1].swapaxes(0, 1)
    return jax.vmap(smoothing_ovf)([filtered], agent.B, done)[0]


@eqx.filter_jit
def _peer_pass(agent: Any, seen: Array, done: Array) -> list[Array]:
    return agent.infer_states(list(jnp.moveaxis(seen, -1, 0)), agent.D, past_actions=done)


def _peer_search(workload: Workload, threshold: float) -> Any:
    """pymdp's search to the full depth, with no more room than the whole tree takes."""
    from pymdp.planning.si import si_policy_search

    (outcomes, _), (*_, actions) = workload.A[0].shape, workload.B[0].shape
    beliefs = sum((actions * outcomes) ** depth for depth in range(workload.horizon))
    search = si_policy_search(
        horizon=workload.horizon,
        max_nodes=3 + beliefs * actions * (1 + outcomes),
        max_branching=max(actions, outcomes),
        policy_prune_threshold=threshold,
        observation_prune_threshold=threshold,
        entropy_stop_threshold=-1,
    )
    return lambda agent, beliefs, key: (search(agent, beliefs, key)[0], {})

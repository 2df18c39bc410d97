"""The log likelihood of recorded choices with its gradient, ours and through pymdp."""

import functools
from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from aif_jax.analysis.fitting import simulation, study
from aif_jax.analysis.fitting.layout import Data
from aif_jax.analysis.fitting.likelihood import Likelihood
from aif_jax.bench import peer, workloads
from aif_jax.bench.timing import Case, Job, Side, seconds
from aif_jax.bench.workloads import Workload

PARTICIPANTS, TRIALS = 100, 500
_MODELS = ("tiny", "tmaze")

Evaluate = Callable[[], NDArray[Any]]
"""Gives (3, participant): the log likelihood, and its slopes in γA and γC."""


def cases() -> list[Case]:
    """Return a case for each of two standard models, with pymdp beside it if it is installed."""
    return [case(workloads.standard()[name]) for name in _MODELS]


def case(workload: Workload, participants: int = PARTICIPANTS, trials: int = TRIALS) -> Case:
    @functools.cache
    def call(build: Callable[..., Evaluate]) -> Evaluate:
        return build(workload, *_experiment(workload, participants, trials))

    def side(name: str, build: Callable[..., Evaluate]) -> Side:
        return Side(name, lambda _: Job(call(build), participants * trials), (participants,))

    def check() -> None:
        ours, theirs = call(_ours)(), call(_through_pymdp)()
        np.testing.assert_allclose(ours, theirs, rtol=2e-3, atol=1e-4 * trials)

    return Case(
        workload.name,
        f"{workload.shape}; {participants} × {trials}",
        "trials",
        side("aif_jax", _ours),
        side("pymdp", _through_pymdp) if peer.version() else None,
        check if peer.version() else None,
    )


@functools.cache
def _experiment(workload: Workload, participants: int, trials: int) -> tuple[study.Candidate, Data]:
    model = workload.model()
    wiring, prior = model.wiring(), {"prior": "uniform", "min": 0.5, "max": 4}
    columns = {f"o{name}": {"observation": name} for name in wiring.outcomes}
    columns |= {
        f"u{name}": {"action": name} for name, axis in wiring.actions.items() if axis.labels[1:]
    }
    fitted = {"gamma_A": prior, "gamma_C": prior}
    candidate = study.load({"model": model, "fit": fitted, "columns": columns}).main
    return candidate, simulation.from_prior(candidate, participants, trials, seed=0)[0]


def _ours(_: Workload, candidate: study.Candidate, data: Data) -> Evaluate:
    likelihood, people = Likelihood(candidate, data), np.arange(len(data.participants))
    params = workloads.spread_precisions(len(people))

    def evaluate() -> NDArray[Any]:
        value, slopes = likelihood.with_gradient(params, people)
        return np.stack([value, *slopes.values()])

    return evaluate


def _through_pymdp(workload: Workload, _: study.Candidate, data: Data) -> Evaluate:
    """Compile pymdp's likelihood with both modes of differentiation, and keep the faster."""
    precisions = workloads.spread_precisions(len(data.participants))
    still = np.zeros_like(data.codes["o0"])
    seen = [jnp.asarray(data.codes[f"o{m}"])[..., None] for m in range(len(workload.A))]
    done = jnp.stack([data.codes.get(f"u{f}", still) for f in range(len(workload.B))], -1)
    gammas = jnp.asarray(np.stack(list(precisions.values())))
    inputs = (gammas, peer.make_agent(workload, precisions), (seen, done))
    log_likelihood = functools.partial(_pymdp_log_likelihood, workload)

    def backward(gammas: jax.Array, *rest: Any) -> jax.Array:
        value, pull_back = jax.vjp(lambda g: log_likelihood(g, *rest), gammas)
        return jnp.vstack([value, *pull_back(jnp.ones_like(value))])

    def forward(gammas: jax.Array, *rest: Any) -> jax.Array:
        def shifted(shift: jax.Array) -> tuple[jax.Array, ...]:
            return (log_likelihood(gammas + shift[:, None], *rest),) * 2

        slopes, value = jax.jacfwd(shifted, has_aux=True)(jnp.zeros(2))
        return jnp.vstack([value, slopes.T])

    calls = [
        lambda run=run: np.asarray(run(*inputs)) for run in map(eqx.filter_jit, (backward, forward))
    ]
    return min(calls, key=lambda call: seconds(Job(call, 1), 0.1))


def _pymdp_log_likelihood(
    workload: Workload, gammas: jax.Array, agent: Any, record: Any
) -> jax.Array:
    """Temper the tables once, then scan over pymdp's own batched inference and planning."""

    def scaled(gamma: jax.Array, table: NDArray[Any]) -> jax.Array:
        return jnp.expand_dims(gamma, range(1, table.ndim + 1)) * table[None]

    logs = [np.log(np.maximum(table, np.exp(-16))) for table in workload.A]
    A = [jax.nn.softmax(scaled(gammas[0], log), 1) for log in logs]
    C = [jax.nn.log_softmax(scaled(gammas[1], table), 1) for table in workload.C]
    agent = eqx.tree_at(lambda a: (a.A, a.C), agent, (A, C))
    first_actions = jnp.asarray(agent.policies.policy_arr)[None, :, 0]

    def one_trial(prior: Any, trial: Any) -> tuple[Any, jax.Array]:
        seen, done = trial
        beliefs = agent.infer_states(seen, prior)
        policies, _ = agent.infer_policies(beliefs)
        chance = (policies * (first_actions == done[:, None]).all(-1)).sum(-1)
        return agent.update_empirical_prior(done, beliefs), jnp.log(chance)

    return jax.lax.scan(one_trial, agent.D, record)[1].sum(0)

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from oracles import columns
from pymdp.agent import Agent
from pymdp.envs.env import PymdpEnv

import aif_jax as aif

RNG = np.random.default_rng(1)
A = [jnp.asarray(columns(RNG, 4, 3)), jnp.asarray(columns(RNG, 2, 2))]
B = [jnp.asarray(columns(RNG, 3, 3, 2)), jnp.asarray(columns(RNG, 2, 2, 3, 3))]
C = [jnp.asarray(RNG.normal(size=size)) for size in (4, 2)]
D = [jnp.asarray(columns(RNG, size)) for size in (3, 2)]
PARENTS = {"A_dependencies": [[0], [1]], "B_dependencies": [[0], [1, 0]]}


@pytest.fixture(autouse=True)
def _as_pymdp_needs():
    with jax.numpy_rank_promotion("allow"):
        yield


def agent(**options):
    return Agent(**({"A": A, "B": B, "C": C, "D": D} | PARENTS | options))


@eqx.filter_jit
def pymdp_steps(converted, seen, done):
    def step(priors, now):
        beliefs = converted.infer_states(list(now[0][:, None, None]), priors)
        posterior, _ = converted.infer_policies(beliefs)
        return converted.update_empirical_prior(now[1][None], beliefs), (
            beliefs[1][0, 0],
            posterior[0],
        )

    return jax.lax.scan(step, converted.D, (seen, done))[1]


@pytest.mark.parametrize(
    "options",
    [
        {"policy_len": 2, "gamma": 2.5, "E": jnp.arange(1.0, 37)}
        | {"C": [jnp.asarray(RNG.normal(size=(1, 2, 4))), C[1]], "A": [A[0][None], A[1]]},
        {"B": [B[0], B[1][..., :2]], "B_action_dependencies": [[0], [0]], "num_controls": [2]}
        | {"pA": [3 * a for a in A], "use_param_info_gain": True, "use_utility": False},
    ],
    ids=["habit and timed preferences", "one control for two factors, and novelty"],
)
def test_a_converted_agent_believes_and_plans_as_it_did(options):
    original = agent(**options)
    seen, done = np.array([[1, 0], [3, 1], [0, 1]]), np.array([[1, 1], [0, 0], [1, 1]])
    beliefs, posterior = pymdp_steps(original, seen, done)
    found = aif.replay(
        aif.from_pymdp(original), seen, done, variables=["belief_1", "policy_posterior"]
    )
    np.testing.assert_allclose(found.belief_1, beliefs, atol=1e-5)
    np.testing.assert_allclose(found.policy_posterior, posterior, atol=1e-5)


def test_a_deterministic_agent_takes_its_best_policy_and_alpha_softens_that():
    model = aif.from_pymdp(agent())
    names = ["policy_posterior", "log_likelihood"]
    every = [[[u, v]] for u in range(2) for v in range(3)] * 2
    alpha = np.repeat([model.parameters["alpha"].default, 2], 6)
    found = aif.replay(model, [[[1, 0]]] * 12, every, params={"alpha": alpha}, variables=names)
    posterior, chosen = found.policy_posterior.values[0, 0], np.exp(found.log_likelihood[:, 0])
    np.testing.assert_allclose(chosen[:6], posterior == posterior.max(), atol=1e-6)
    np.testing.assert_allclose(chosen[6:], posterior**2 / (posterior**2).sum(), atol=1e-5)


def test_learning_and_an_environment_with_states_of_its_own_carry_over():
    learner = agent(pA=[2 * a for a in A], learn_A=True, action_selection="stochastic")
    world = PymdpEnv(
        [jnp.eye(4)[:, [2] * 5], jnp.eye(2)[:, [1] * 5]],
        [jnp.eye(5)[..., None]],
        [jnp.full(5, 0.2)],
        A_dependencies=[[0], [0]],
        B_dependencies=[[0]],
    )
    found = aif.simulate(aif.from_pymdp(learner, world), 10, params={"learning_rate": 0.5})
    gained = (found.counts_A_0[0] - 2 * np.asarray(A[0])).sum("states_0")
    np.testing.assert_allclose(gained, [0, 0, 5, 0], atol=1e-4)


def test_a_batch_needs_an_index_only_if_its_agents_differ():
    assert aif.from_pymdp(agent(batch_size=3)) == aif.from_pymdp(agent())
    batch = agent(batch_size=2, gamma=jnp.array([1.0, 4.0]))
    assert aif.from_pymdp(batch, index=1).parameters["gamma_G"].default == 4
    with pytest.raises(aif.InputError, match="index: the agents of this batch differ in gamma"):
        aif.from_pymdp(batch)


def test_what_cannot_carry_over_is_refused_or_said():
    with pytest.raises(aif.InputError, match="use_states_info_gain: False has no counterpart"):
        aif.from_pymdp(agent(use_states_info_gain=False))
    with pytest.raises(aif.InputError, match="not list"):
        aif.from_pymdp(A)
    with pytest.warns(UserWarning, match="Use `smooth`"):
        aif.from_pymdp(agent(inference_algo="mmp"))
    with pytest.warns(UserWarning, match=r"A\[0\] is not pA\[0\] normalised"):
        aif.from_pymdp(agent(pA=[A[0] + 1, A[1]], learn_A=True))

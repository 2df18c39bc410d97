import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from oracles import columns, one_level
from pymdp import inference, learning
from pymdp.agent import Agent

import aif_jax as aif
from aif_jax.bench.workloads import random_tables


@eqx.filter_jit
def pymdp_step(agent, priors, seen, done):
    beliefs = agent.infer_states([o[None] for o in seen], priors)
    posterior, negative_G = agent.infer_policies(beliefs)
    return beliefs, posterior[0], -negative_G[0], agent.update_empirical_prior(done[None], beliefs)


@pytest.mark.parametrize(
    ("seed", "states", "actions", "outcomes", "parents", "horizon"),
    [
        (0, [3], [2], [4, 2], [[0], [0]], 3),
        (1, [2, 5], [3, 2], [3, 4, 2], [[1], [0], [1]], 2),
        (2, [19, 3, 2], [4, 1, 2], [18, 2, 3], [[0], [1], [2]], 1),
    ],
)
def test_beliefs_policies_and_g(seed, states, actions, outcomes, parents, horizon):
    w = random_tables("", states, actions, outcomes, parents, horizon, seed)
    rng = np.random.default_rng(seed)
    seen, done = (
        rng.integers(outcomes, size=(6, len(outcomes))),
        rng.integers(actions, size=(6, len(actions))),
    )
    found = aif.replay(aif.from_arrays(w.A, w.B, w.C, w.D, parents, horizon=horizon), seen, done)

    tables = ([jnp.asarray(table) for table in part] for part in (w.A, w.B, w.C, w.D))
    agent = Agent(*tables, A_dependencies=parents, policy_len=horizon)
    priors = agent.D
    for t in range(6):
        beliefs, posterior, G, priors = pymdp_step(agent, priors, seen[t], done[t])
        for f, belief in enumerate(beliefs):
            np.testing.assert_allclose(found[f"belief_{f}"][t], belief[0, 0], atol=1e-4)
        np.testing.assert_allclose(found.policy_posterior[t], posterior, atol=1e-4)
        np.testing.assert_allclose(found.G[t] - found.G[t, 0], G - G[0], atol=1e-4)


@jax.numpy_rank_promotion("allow")
def test_learning_and_novelty():
    rng = np.random.default_rng(4)
    a, b, C = 3 * columns(rng, 4, 3) + 0.2, 2 * columns(rng, 3, 3, 2) + 0.2, rng.normal(size=4)
    seen, done = rng.integers(4, size=(6, 1)), rng.integers(2, size=(6, 1))
    factor = {"states": 3, "controls": "u", "learn_B": {"counts": b, "rate": 0.5}}
    modality = {"outcomes": 4, "A": "uniform", "C": {"log": C}, "learn_A": {"counts": a, "rate": 2}}
    model = aif.Model(
        **one_level({"s": factor}, {"o": modality}, {"u": {"actions": 2}}, {"horizon": 2})
    )
    found = aif.replay(model, seen, done)

    a, b = jnp.asarray(a), jnp.asarray(b)
    agent = Agent(
        [a / a.sum(0, keepdims=True)],
        [b / b.sum(0, keepdims=True)],
        [jnp.asarray(C)],
        pA=[a],
        pB=[b],
        learn_A=True,
        learn_B=True,
        use_param_info_gain=True,
        policy_len=2,
        inference_algo="exact",
    )

    @eqx.filter_jit
    def update(agent, last, beliefs, seen, last_action):
        counts, table = learning.update_obs_likelihood_dirichlet_m(
            agent.pA[0][0], jnp.eye(4)[seen], [beliefs[0][0]], [0], lr=2.0
        )
        changed = eqx.tree_at(lambda x: (x.pA, x.A), agent, ([counts[None]], [table[None]]))
        if last is None:
            return changed
        pair = jnp.concatenate([last[0][0], beliefs[0][0]])
        joints = inference.smoothing_exact([pair], [agent.B[0][0]], last_action[None])[1]
        counts, table = learning.update_state_transition_dirichlet_f(
            agent.pB[0][0], jnp.eye(2)[last_action], joints[0], lr=0.5
        )
        return eqx.tree_at(lambda x: (x.pB, x.B), changed, ([counts[None]], [table[None]]))

    priors, last = agent.D, None
    for t in range(6):
        beliefs, _, G, _ = pymdp_step(agent, priors, seen[t], done[t])
        agent, last = update(agent, last, beliefs, seen[t], done[t - 1]), beliefs
        priors = agent.update_empirical_prior(jnp.asarray(done[t])[None], beliefs)
        np.testing.assert_allclose(found.G[t] - found.G[t, 0], G - G[0], atol=1e-4)
        np.testing.assert_allclose(found.counts_A_o[t], agent.pA[0][0], atol=1e-4)
        np.testing.assert_allclose(found.counts_B_s[t], agent.pB[0][0], atol=1e-4)

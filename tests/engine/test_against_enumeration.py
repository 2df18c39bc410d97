import numpy as np
import oracles
import pytest
from oracles import columns, one_level
from scipy.special import log_softmax, softmax

import aif_jax as aif

A_PARENTS, B_PARENTS = [[2, 0], [1], [0, 1]], [[0], [0, 1], [2]]


def coupled(seed=0):
    rng = np.random.default_rng(seed)
    states, actions, outcomes = [3, 2, 4], [2, 3, 1], [5, 2, 3]
    A = [
        columns(rng, o, *(states[f] for f in of)) for o, of in zip(outcomes, A_PARENTS, strict=True)
    ]
    B = [columns(rng, states[f], *(states[p] for p in B_PARENTS[f]), actions[f]) for f in range(3)]
    C, D = [rng.normal(size=o) for o in outcomes], [columns(rng, s) for s in states]
    return A, B, C, D, rng.integers(outcomes, size=(5, 3)), rng.integers(actions, size=(5, 3))


@pytest.mark.parametrize("gammas", [{}, {"A": 1.7, "B": 0.6, "C": 2.5, "G": 3.0}])
def test_coupled_factors(gammas):
    A, B, C, D, observations, actions = coupled()
    observations[2, 0] = -1
    model = aif.from_arrays(A, B, C, D, A_PARENTS, B_PARENTS, horizon=2)
    found = aif.replay(
        model, observations, actions, params={f"gamma_{k}": v for k, v in gammas.items()}
    )
    assert found.attrs["inference"] == "exact"

    A, B = ([oracles.temper(t, gammas.get(k, 1)) for t in part] for k, part in (("A", A), ("B", B)))
    C, priors = [gammas.get("C", 1) * c for c in C], D
    policies = oracles.all_policies(B, 2)
    for t, (seen, done) in enumerate(zip(observations, actions, strict=True)):
        beliefs, surprise = oracles.bayes(A, A_PARENTS, priors, seen)
        G = np.array(
            [
                oracles.expected_free_energy(A, B, C, A_PARENTS, B_PARENTS, beliefs, p)
                for p in policies
            ]
        )
        posterior = softmax(-gammas.get("G", 1) * G)
        chosen = sum(
            p for p, policy in zip(posterior, policies, strict=True) if policy[0] == tuple(done)
        )
        expected = {f"belief_{f}": belief for f, belief in enumerate(beliefs)}
        expected |= {"free_energy": surprise, "G": G, "policy_posterior": posterior}
        expected |= {
            "expected_free_energy": posterior @ G,
            "log_likelihood": np.log(chosen),
            "action": done,
        }
        for name, value in expected.items():
            np.testing.assert_allclose(found[name][t], value, atol=2e-5, err_msg=name)
        priors = oracles.predict(B, B_PARENTS, beliefs, done)


AGREEMENT = {
    "A": [np.array([[[0.99, 0.01], [0.01, 0.99]], [[0.01, 0.99], [0.99, 0.01]]])],
    "B": [np.eye(2)[..., None]] * 2,
    "C": [np.zeros(2)],
    "D": [np.array([0.6, 0.4]), np.array([0.4, 0.6])],
}


def test_a_report_that_two_factors_agree_is_exact_by_default():
    found = aif.replay(aif.from_arrays(**AGREEMENT), [[0]], [[0, 0]])
    np.testing.assert_allclose(
        [found.belief_0[0, 0], found.belief_1[0, 0]], [0.502, 0.498], atol=1e-3
    )


def test_mean_field_never_raises_free_energy_and_bounds_the_surprise():
    energies = []
    for iterations in (1, 2, 3, 8):
        model = aif.from_arrays(**AGREEMENT, inference="mean_field", iterations=iterations)
        found = aif.replay(model, [[0]], [[0, 0]], variables=["free_energy"])
        energies.append(found.free_energy.item())
    assert found.attrs["inference"] == "mean_field"
    assert (np.diff(energies) <= 1e-6).all() and energies[-1] < energies[0]
    assert energies[-1] > -np.log(0.48 * 0.99 + 0.52 * 0.01)


def test_mean_field_reaches_its_fixed_point():
    A, B, C, D, observations, actions = coupled()
    model = aif.from_arrays(A, B, C, D, A_PARENTS, B_PARENTS, inference="mean_field", iterations=40)
    found = aif.replay(model, observations[:1], actions[:1])
    q = [found[f"belief_{f}"].values[0] for f in range(3)]
    L = [np.log(table[o]) for table, o in zip(A, observations[0], strict=True)]
    pulls = [q[2] @ L[0] + L[2] @ q[1], L[1] + q[0] @ L[2], L[0] @ q[0]]
    for belief, prior, pull in zip(q, D, pulls, strict=True):
        np.testing.assert_allclose(belief, softmax(np.log(prior) + pull), atol=1e-5)


def test_auto_inference_is_mean_field_past_1024_joint_states():
    def method(states):
        model = aif.from_arrays(
            [np.full((2, 32, states), 0.5)], [np.eye(n)[..., None] for n in (32, states)]
        )
        return aif.Engine(model).attrs["inference"]

    assert (method(32), method(33)) == ("exact", "mean_field")


def small_world(level=None, C=None, gate=1.0, control=None, seed=3):
    rng = np.random.default_rng(seed)
    A, B, D, wanted = columns(rng, 4, 3), columns(rng, 3, 3, 2), columns(rng, 3), rng.normal(size=4)
    data = one_level(
        {"s": {"states": 3, "controls": "u", "B": B, "D": D}},
        {"o": {"outcomes": 4, "A": A, "C": C or {"log": wanted}, "gate": gate}},
        {"u": {"actions": ["a", "b"], **(control or {})}},
        level,
    )
    return aif.Model(**data), A, B, D, wanted


def test_listed_policies_with_their_own_prior():
    listed, E = [["b", "a", "a"], ["a", "b", "b"], ["b", "b", "a"]], np.array([0.2, 0.5, 0.3])
    model, A, B, D, C = small_world({"horizon": 3, "policies": listed, "E": E})
    found = aif.replay(model, [1], ["b"])
    q, _ = oracles.bayes([A], [[0]], [D], [1])
    as_indices = [[("ab".index(action),) for action in policy] for policy in listed]
    G = np.array(
        [oracles.expected_free_energy([A], [B], [C], [[0]], [[0]], q, p) for p in as_indices]
    )
    posterior = softmax(np.log(E) - G)
    np.testing.assert_allclose(found.policy_posterior[0], posterior, atol=1e-5)
    np.testing.assert_allclose(np.exp(found.log_likelihood[0]), posterior[[0, 2]].sum(), atol=1e-5)


def test_a_gate_scales_the_log_likelihood_and_g():
    model, A, B, D, C = small_world(gate=0.3)
    found = aif.replay(model, [2], [0])
    q, surprise = oracles.bayes([A**0.3], [[0]], [D], [2])
    G = [oracles.expected_free_energy([A], [B], [C], [[0]], [[0]], q, [(u,)]) for u in (0, 1)]
    np.testing.assert_allclose(found.free_energy[0], surprise, atol=1e-5)
    np.testing.assert_allclose(found.G[0], 0.3 * np.array(G), atol=1e-5)


def test_horizon_zero_acts_from_a_tempered_habit():
    model, *_ = small_world({"horizon": 0, "gamma_E": 2}, control={"habit": [0.25, 0.75]})
    np.testing.assert_allclose(
        aif.replay(model, [0], [0]).policy_posterior[0], [0.1, 0.9], atol=1e-6
    )


def test_preferences_can_depend_on_the_time_of_the_outcome():
    model, A, B, D, _ = small_world(
        {"horizon": 2}, C={"log": [0, "3 * (step == 2)", "lookahead", 0]}
    )
    found = aif.replay(model, [0, 3], [1, 0])
    priors = [D]
    for t, seen in enumerate([0, 3]):
        q, _ = oracles.bayes([A], [[0]], priors, [seen])
        G = []
        for policy in oracles.all_policies([B], 2):
            states, cost = q, 0
            for ahead, actions in enumerate(policy, start=1):
                states = oracles.predict([B], [[0]], states, actions)
                cost += oracles.step_cost(
                    [A], [np.array([0, 3 * (t + ahead == 2), ahead, 0])], [[0]], states
                )
            G.append(cost)
        np.testing.assert_allclose(found.G[t], G, atol=1e-5)
        priors = oracles.predict([B], [[0]], q, [1])


def test_preferences_can_depend_on_the_belief():
    wanted = columns(np.random.default_rng(9), 4, 3)
    model, A, B, D, _ = small_world(C={"probabilities": wanted, "parents": "s"})
    q, _ = oracles.bayes([A], [[0]], [D], [2])
    C = np.log(wanted @ q[0])
    G = [oracles.expected_free_energy([A], [B], [C], [[0]], [[0]], q, [(u,)]) for u in (0, 1)]
    np.testing.assert_allclose(aif.replay(model, [2], [0]).G[0], G, atol=1e-5)


@pytest.mark.parametrize("threshold", [0, 0.3])
def test_sophisticated_inference_is_the_recursion_over_outcomes(threshold):
    habit = np.array([0.3, 0.7])
    settings = {"prune_actions": threshold, "prune_outcomes": threshold / 2}
    level = {"horizon": 3, "sophisticated": settings, "gamma_G": 2}
    model, A, B, D, C = small_world(level, control={"habit": habit})

    def kept(probabilities, least):
        return (probabilities > least) | (probabilities == probabilities.max())

    def search(q, depth):
        ahead = [B[..., u] @ q for u in (0, 1)]
        G = np.array([oracles.step_cost([A], [C], [[0]], [s]) for s in ahead])
        followed = kept(softmax(np.log(habit) - 2 * G), threshold)
        for u, s in enumerate(ahead if depth > 1 else ()):
            weights = (A @ s) * kept(A @ s, threshold / 2)
            for o, weight in enumerate(weights / weights.sum()):
                later, choice = search(A[o] * s / (A[o] @ s), depth - 1)
                G[u] += weight * choice @ later
        return G, np.exp(log_softmax(np.where(followed, np.log(habit) - 2 * G, -np.inf)))

    G, posterior = search(A[1] * D / (A[1] @ D), 3)
    found = aif.replay(model, [1], [0])
    np.testing.assert_allclose(found.G[0], G, atol=2e-5)
    np.testing.assert_allclose(found.policy_posterior[0], posterior, atol=2e-5)


def test_a_transition_follows_the_action_of_another_level():
    rng = np.random.default_rng(1)
    B, A = columns(rng, 3, 3, 2, 4), columns(rng, 2, 3)
    lower = {"factors": {"x": {"states": 1}}, "controls": {"v": {"actions": 4}}, "horizon": 0}
    upper = {
        "factors": {"s": {"states": 3, "controls": ["u", "v"], "B": B}},
        "modalities": {"o": {"outcomes": 2, "A": A}},
        "controls": {"u": {"actions": 2}},
        "horizon": 2,
    }
    found = aif.replay(
        aif.Model(levels={"lower": lower, "upper": upper}), [0, -1], {"u": [1], "v": [2]}
    )
    q = A[0] / A[0].sum()
    np.testing.assert_allclose(found.belief_s[1], B[:, :, 1, 2] @ q, atol=1e-6)
    # The lower level has acted by the time that this one plans; later it acts from habit.
    first = B[:, :, 0, 2] @ q
    cost = sum(
        oracles.step_cost([A], [np.zeros(2)], [[0]], [s])
        for s in (first, B[:, :, 1].mean(-1) @ first)
    )
    np.testing.assert_allclose(found.G_upper[0, 1], cost, atol=1e-5)

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from oracles import one_level

import aif_jax as aif

STAY = np.eye(2)[..., None]


def certain(A=None, D=(1, 0)):
    return aif.from_arrays([np.eye(2) if A is None else A], [STAY], [np.zeros(2)], [np.array(D)])


def test_an_impossible_outcome_flags_its_agent_and_the_others_run_on():
    found = aif.replay(certain(D=(0.5, 0.5)), [[[0], [0], [0]], [[0], [1], [1]]], [[0] * 3] * 2)
    np.testing.assert_array_equal(found.impossible_observations, [[0, 0, 0], [0, 1, 0]])
    assert np.isfinite(found.free_energy).all()
    np.testing.assert_array_equal(found.belief_0[0], [[1, 0]] * 3)


def test_tempering_does_not_hide_an_impossible_outcome():
    assert aif.replay(certain(), [1], [0], params={"gamma_A": 0.5}).impossible_observations[0] == 1


def test_impossible_outcomes_are_counted_where_the_process_differs():
    data = one_level(
        {"s": {"states": 2, "B": [1, 0], "D": [1, 0]}},
        {"o": {"outcomes": 2, "A": "identity"}},
        parameters={"noise": 0},
        process={"modalities": {"o": {"A": "channel(1 - noise)"}}},
    )
    found = aif.simulate(aif.Model(**data), 50, params={"noise": [0, 1]})
    np.testing.assert_array_equal(found.impossible_observations, [0, 50])


def test_a_state_that_is_ruled_out_stays_so_against_any_evidence():
    found = aif.replay(certain(A=np.array([[0.9, 0.1], [0.1, 0.9]])), [1] * 80, [0] * 80)
    np.testing.assert_array_equal(found.belief_0[-1], [1, 0])
    np.testing.assert_allclose(found.free_energy, np.log(10), rtol=1e-5)


def test_an_overconfident_agent_can_still_change_its_mind():
    model = certain(A=np.array([[0.99, 0.01], [0.01, 0.99]]), D=(0.5, 0.5))
    found = aif.replay(model, [0] * 5 + [1] * 10, [0] * 15, params={"gamma_A": 8})
    assert found.belief_0[-1, 1] > 0.99


def test_extreme_precisions_and_habits_give_their_limits_and_finite_gradients():
    B = np.stack([np.eye(2), np.eye(2)[::-1]], -1)
    data = one_level(
        {"s": {"states": 2, "controls": "u", "B": B, "D": [1, 0], "gamma_B": "gamma"}},
        {
            "o": {
                "outcomes": 2,
                "A": "identity",
                "C": {"log": [1, 0]},
                "gamma_A": "gamma",
                "gamma_C": "gamma",
            }
        },
        {"u": {"actions": 2, "habit": ["habit", "1 - habit"]}},
        {"horizon": 2, "gamma_G": "gamma"},
        parameters={"gamma": 1, "habit": 0.5},
    )
    model = aif.Model(**data)
    gamma, habit = (grid.ravel() for grid in np.meshgrid([0, 1e-6, 1, 1e4], [0.5, 0, 1.0]))

    def loss(params):
        found = aif.follow(
            model, {"observation_o": np.array([0, 0, 1]), "action_u": np.array([0, 1, 0])}, params
        )
        return sum(
            found[n].sum() for n in ("free_energy", "expected_free_energy", "log_likelihood")
        ), found

    gradients, found = aif.jit(jax.grad(loss, has_aux=True))({"gamma": gamma, "habit": habit})
    assert all(np.isfinite(value).all() for value in (*gradients.values(), *found.values()))
    np.testing.assert_allclose(
        found["free_energy"][0, [0, 1, 3]], [np.log(2), np.log(2), 0], atol=1e-4
    )
    np.testing.assert_allclose(
        found["policy_posterior"][0, 0, [0, 3, 6, 10]], [0.25, 1, 0, 1], atol=1e-5
    )


def test_exact_zeros_have_finite_gradients_without_tempering():
    def energy(gamma):
        record = {"observation_0": np.zeros(3, int)}
        return aif.follow(certain(), record, {"gamma_C": gamma})["expected_free_energy"].sum()

    assert jax.jit(jax.grad(energy))(1.0) == pytest.approx(0, abs=1e-6)
    np.testing.assert_allclose(aif.replay(certain(), [0, 0], [0, 0]).free_energy, 0, atol=1e-6)


def test_each_pair_of_equally_good_actions_is_drawn_a_quarter_of_the_time():
    B = np.full((2, 2, 2), 0.5)
    actions = aif.simulate(
        aif.from_arrays([np.full((2, 2, 2), 0.5)], [B, B]), 100, 200, trace=["action"]
    ).action
    shares = np.bincount((actions.values @ [2, 1]).ravel()) / 20_000
    np.testing.assert_allclose(shares, 0.25, atol=4 * np.sqrt(0.25 * 0.75 / 20_000))


def test_actions_that_are_only_good_together_are_drawn_together():
    go_to = np.broadcast_to(np.eye(2)[:, None], (2, 2, 2))
    agree = np.stack([np.eye(2), 1 - np.eye(2)])
    actions = aif.simulate(
        aif.from_arrays([agree], [go_to, go_to], [np.array([30, 0])]), 50, 20, trace=["action"]
    ).action
    np.testing.assert_array_equal(actions[..., 0], actions[..., 1])
    assert 0.4 < actions.mean() < 0.6


def test_a_process_can_be_a_jax_function():
    process = aif.FunctionProcess(
        start=lambda key, params: {"position": jax.random.normal(key) * 0.01},
        observe=lambda key, state, params: {"side": state["position"] > params["border"]},
        advance=lambda key, state, actions, params: {
            "position": state["position"] + 2.0 * actions["move"] - 1
        },
    )
    data = one_level(
        {"s": {"states": 2, "controls": "move", "B": {"left": [0.9, 0.1], "right": [0.1, 0.9]}}},
        {"side": {"outcomes": 2, "A": "channel(0.9)", "C": {"log": [0, 50]}}},
        {"move": {"actions": ["left", "right"]}},
        parameters={"border": 0},
    )
    found = aif.simulate(
        aif.Model(**data), 6, params={"border": [0.5, 3.5]}, process=process, trace=True
    )
    np.testing.assert_array_equal(found.observation_side, [[0, 1, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1]])


def test_a_function_process_gets_fresh_keys():
    process = aif.FunctionProcess(
        start=lambda key, params: {"0": jax.random.bernoulli(key).astype(int)},
        observe=lambda key, state, params: {
            "0": jnp.where(jax.random.bernoulli(key, 0.8), state["0"], 1 - state["0"])
        },
        advance=lambda key, state, actions, params: {"0": jax.random.bernoulli(key).astype(int)},
    )
    found = aif.simulate(certain(A=np.full((2, 2), 0.5)), 100, 100, process=process, trace=True)
    assert (found.observation_0 == found.state_0).mean() == pytest.approx(0.8, abs=0.02)
    assert found.state_0.diff("time").pipe(abs).mean() == pytest.approx(0.5, abs=0.02)


def test_a_new_trial_starts_from_its_own_d():
    data = one_level(
        {"s": {"states": 2, "D": ["trial < 2", "trial >= 2"]}},
        {"o": {"outcomes": 2, "A": "uniform"}},
        trial_length=2,
    )
    found = aif.simulate(aif.Model(**data), 8, trace=True).isel(agent=0)
    np.testing.assert_array_equal(found.state_s, [0] * 4 + [1] * 4)
    np.testing.assert_allclose(found.belief_s[:, 1], found.state_s, atol=1e-6)


def test_action_precision_sharpens_the_draw_and_not_the_posterior():
    data = one_level(
        {"s": {"states": 2, "controls": "u", "B": np.stack([np.eye(2)] * 2, -1)}},
        {"o": {"outcomes": 2, "A": "uniform"}},
        {"u": {"actions": 2, "habit": [0.6, 0.4]}},
        {"action_precision": "alpha"},
        parameters={"alpha": 1},
    )
    found = aif.replay(aif.Model(**data), [0], [0], params={"alpha": [0, 2, 1e6]})
    np.testing.assert_allclose(found.policy_posterior[:, 0, 0], 0.6, rtol=1e-5)
    np.testing.assert_allclose(np.exp(found.log_likelihood[:, 0]), [0.5, 36 / 52, 1], rtol=1e-5)

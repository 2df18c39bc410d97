"""Small inputs that trip up active-inference libraries, through the public interface.

Those about learning, ties, extreme precisions and mean field are in tests/engine: `ELSEWHERE`.
"""

import re
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from oracles import columns, one_level

import aif_jax as aif

STAY = np.eye(2)[..., None]
CHANNEL = np.array([[0.9, 0.2], [0.1, 0.8]])

ELSEWHERE = {
    "an impossible outcome": "test_an_impossible_outcome_flags_its_agent_and_the_others_run_on",
    "two factors that agree": "test_a_report_that_two_factors_agree_is_exact_by_default",
    "mean field": "test_mean_field_never_raises_free_energy_and_bounds_the_surprise",
    "tied actions": "test_each_pair_of_equally_good_actions_is_drawn_a_quarter_of_the_time",
    "counts of 0": "test_zero_counts_stay_zero",
    "novelty": "test_novelty_prefers_the_less_known_arm_in_every_planner",
    "tiny and huge counts": "test_g_with_extreme_counts_matches_float64",
    "one more count": "test_single_counts_add_up_beside_huge_ones_until_a_run_is_refused",
    "flat counts": "test_flat_counts_and_flat_beliefs_get_a_warning",
    "padding": "test_padding_changes_neither_beliefs_nor_counts",
    "a missing outcome": "test_a_missing_outcome_moves_time_on_and_changes_neither_counts_nor",
    "a context that flips": "test_with_forgetting_the_learned_d_follows_a_context_that_flips",
    "extreme precisions": "test_extreme_precisions_and_habits_give_their_limits_and_finite",
}


def test_a_certain_model_has_finite_free_energy_and_gradients():
    model = aif.from_arrays([np.eye(2)], [STAY], [np.zeros(2)], [np.array([1, 0])])

    def energy(params):
        record = {"observation_0": np.zeros(3, int)}
        return aif.follow(model, record, params, ["free_energy"])["free_energy"].sum()

    value, slopes = jax.jit(jax.value_and_grad(energy))({"gamma_A": 1.0, "gamma_B": 1.0})
    np.testing.assert_allclose([value, *slopes.values()], 0, atol=1e-4)


@pytest.mark.parametrize("method", ["exact", "message_passing"])
def test_a_state_that_nothing_reaches_is_smoothed_to_zero(method):
    B = np.array([[0.7, 0.4, 0.5], [0.3, 0.6, 0.5], [0, 0, 0]])[..., None]
    model = aif.from_arrays([0.7 * np.eye(3) + 0.1], [B])
    found = aif.smooth(model, [2, 2, 2], method=method, variables=["belief_0", "transition_0"])
    assert found.belief_0[0, 2] > 0.5
    np.testing.assert_array_equal(found.belief_0[1:, 2], 0)
    np.testing.assert_array_equal(found.transition_0[:2, 2], 0)
    np.testing.assert_allclose(found.belief_0.sum("states_0", skipna=False), 1, atol=1e-6)


def test_an_outcome_out_of_range_is_refused_with_its_place_and_value():
    with pytest.raises(aif.InputError, match=r"observations: step 1 of modality '0' is 2, .* to 1"):
        aif.replay(aif.from_arrays([CHANNEL], [STAY]), [0, 2])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"D": [[3, 1]]}, "D[0]: the entries sum to 4, not 1"),
        ({"A": [[[1.1, 0.2], [-0.1, 0.8]]]}, "A[0]: entry [1, 0] is -0.1"),
        ({"A": [[[0.9, np.nan], [0.1, 0.8]]]}, "A[0]: entry [0, 1] is nan"),
        ({"C": [[0, np.inf]]}, "C[0]: entry [1] is inf"),
        (
            {"B": [CHANNEL.T[..., None]]},
            "B[0]: column [:, 0, 0] sums to 1.1, not 1. The rows do sum",
        ),
    ],
)
def test_a_bad_table_is_refused_with_its_name_index_and_value(tables, message):
    with pytest.raises(aif.InputError, match=re.escape(message)):
        aif.from_arrays(**({"A": [CHANNEL], "B": [STAY]} | tables))


def test_a_rounded_table_is_normalised_and_a_wrong_one_is_not():
    def model(entry):
        return aif.from_arrays([np.full((2, 3), 0.5)], [np.eye(3)[..., None]], D=[[entry] * 3])

    found = aif.replay(model(0.33), [0], variables=["free_energy"])
    assert found.free_energy[0] == pytest.approx(np.log(2), abs=1e-6)
    with pytest.raises(aif.InputError, match=r"sum to 0\.96"):
        model(0.32)


def test_preferences_say_whether_they_are_probabilities_or_logarithms():
    def risk(C):
        modality = {"outcomes": 2, "A": [1, 0], "C": C}
        data = one_level({"s": {"states": 1}}, {"o": modality}, measures={"cost": "risk"})
        return aif.replay(aif.Model(**data), [0], variables=["cost"]).cost.item()

    with pytest.raises(aif.InputError, match=r"C: say what these are: write \{log"):
        risk([0.99, 0.01])
    assert risk({"probabilities": [0.99, 0.01]}) == pytest.approx(-np.log(0.99), abs=1e-6)
    assert risk({"log": [0.99, 0.01]}) == pytest.approx(np.log1p(np.exp(-0.98)), abs=1e-6)


def test_as_many_agents_as_actions_and_states_run_as_they_would_alone():
    rng = np.random.default_rng(0)
    model = aif.from_arrays([columns(rng, 4, 4)], [columns(rng, 4, 4, 4)], [rng.normal(size=4)])
    seen, done = rng.integers(4, size=(2, 4, 4, 1))
    gammas, names = np.array([0.5, 1, 2, 4]), ["belief_0", "policy_posterior"]

    def follow(seen, done, gamma):
        record = {"observation_0": seen, "action_0": done}
        return aif.follow(model, record, {"gamma_A": gamma, "gamma_C": gamma}, names)

    together, alone = jax.jit(follow)(seen[..., 0].T, done[..., 0].T, gammas), jax.jit(follow)
    for agent, gamma in enumerate(gammas):
        for name, expected in alone(seen[agent], done[agent], gamma).items():
            np.testing.assert_allclose(together[name][..., agent], expected[..., 0], atol=1e-6)


def test_too_many_policies_get_an_estimate_and_a_refusal():
    B = [np.full((2, 2, 4), 0.5)] * 3
    with pytest.raises(
        aif.InputError, match=r"1\.07e\+09 policies, or 4 GiB .* Shorten the horizon"
    ):
        aif.from_arrays([np.full((2, 2, 2, 2), 0.5)], B, horizon=5)


def test_a_new_precision_compiles_nothing(caplog):
    model = aif.from_arrays([CHANNEL], [CHANNEL[..., None]], horizon=0)

    def compilations(gamma):
        caplog.clear()
        with jax.log_compiles():
            found = aif.simulate(model, 10, params={"gamma_A": gamma})
        return sum("Compiling" in record.message for record in caplog.records), found.free_energy

    (first, before), (second, after) = compilations(0.5), compilations(3)
    assert first > 0 and second == 0
    assert not jnp.allclose(before.values, after.values)


@pytest.mark.parametrize(
    ("level", "factor", "key"),
    [
        ({"inference": "exact", "iterations": 3}, {}, "iterations"),
        ({"sophisticated": {}}, {}, "sophisticated"),
        ({"gamma_E": 2}, {}, "gamma_E"),
        ({"action_precision": 2}, {}, "action_precision"),
        ({"gamma_G": {"inferred": True}}, {}, "gamma_G"),
        ({}, {"persistent": True}, "persistent"),
        ({}, {"gamma_B": {"memory": 5}}, "memory"),
    ],
)
def test_an_option_that_does_nothing_is_refused(level, factor, key):
    data = one_level(
        {"s": {"states": 2, **factor}}, {"o": {"outcomes": 2, "A": CHANNEL}}, {}, level
    )
    with pytest.raises(aif.InputError, match=f"{key}: does nothing"):
        aif.Model(**data)


def test_a_parameter_that_does_nothing_is_refused():
    data = one_level({"s": {"states": 2}}, {"o": {"outcomes": 2, "A": CHANNEL}})
    with pytest.raises(aif.InputError, match=r"params\.unused: does nothing"):
        aif.simulate(aif.Model(**data, parameters={"unused": 1}), params={"unused": 2})


def test_the_other_pitfalls_still_have_their_tests():
    engine = "".join(path.read_text() for path in (Path(__file__).parent / "engine").glob("*.py"))
    assert [pitfall for pitfall, test in ELSEWHERE.items() if f"def {test}" not in engine] == []

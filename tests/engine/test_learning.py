import itertools

import jax
import numpy as np
import pytest
from oracles import columns, one_level

import aif_jax as aif


def learner(counts, D=(0.6, 0.4), **learning):
    modality = {"outcomes": 2, "A": "identity", "learn_A": {"counts": counts, **learning}}
    return aif.Model(**one_level({"s": {"states": 2, "B": list(D), "D": list(D)}}, {"o": modality}))


def test_zero_counts_stay_zero():
    factor = {"states": 2, "D": [0.6, 0.4], "learn_B": {"counts": "identity"}}
    modality = {"outcomes": 2, "A": "identity", "gamma_A": 0, "learn_A": {"counts": "identity"}}
    found = aif.replay(aif.Model(**one_level({"s": factor}, {"o": modality})), [0, 0])
    np.testing.assert_allclose(found.counts_A_o[0], [[1.6, 0], [0, 1]], rtol=1e-6)
    np.testing.assert_allclose(found.counts_B_s[1], [[1.6, 0], [0, 1.4]], rtol=1e-6)


def test_rate_and_forgetting_toward_the_prior():
    found = aif.replay(learner([[2, 1], [1, 2]], rate=3, forgetting=0.25), [0, 1, 1])
    prior, gained = np.array([[2, 1], [1, 2]]), 0
    for t, seen in enumerate([0, 1, 1]):
        A = (prior + gained) / (prior + gained).sum(0)
        belief = A[seen] * [0.6, 0.4] / (A[seen] @ [0.6, 0.4])
        gained = 0.75 * gained + 3 * np.outer(np.eye(2)[seen], belief)
        np.testing.assert_allclose(found.counts_A_o[t], prior + gained, rtol=1e-5)


def arms(level, scale=1.0):
    counts = np.array([[1.0, 100], [1, 100]]) * scale
    return aif.Model(
        **one_level(
            {"arm": {"states": ["new", "old"], "controls": "pull", "B": {"a": "new", "b": "old"}}},
            {"reward": {"outcomes": 2, "A": "uniform", "learn_A": {"counts": counts}}},
            {"pull": {"actions": ["a", "b"]}},
            level,
        )
    )


# Both arms are flat, but the agent knows which it pulls, so their counts do part.
@pytest.mark.parametrize(
    "level",
    [
        {},
        {"horizon": 2},
        {"horizon": 2, "policies": [["a", "b"], ["b", "b"]]},
        {"horizon": 2, "sophisticated": {}},
    ],
)
def test_novelty_prefers_the_less_known_arm_in_every_planner(level):
    assert np.exp(aif.replay(arms(level), [None], ["a"]).log_likelihood[0]) > 0.54


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_g_with_extreme_counts_matches_float64(scale):
    single = aif.replay(arms({}, scale), [0, 1], ["a", "b"]).G
    with jax.enable_x64(True):
        double = aif.replay(arms({}, scale), [0, 1], ["a", "b"]).G
    assert (single.dtype, double.dtype) == (np.float32, np.float64)
    np.testing.assert_allclose(single, double, atol=1e-5)


def test_single_counts_add_up_beside_huge_ones_until_a_run_is_refused():
    model = learner([[1e8, 0], [0, 1e8]], D=(1, 0))
    assert aif.simulate(model, 4096).counts_A_o[0, 0, 0] == 1e8 + 4096
    with pytest.raises(aif.InputError, match="float32 counts could stop growing"):
        aif.simulate(model, 10**8)


def test_flat_counts_and_flat_beliefs_get_a_warning():
    with pytest.warns(UserWarning, match="cannot break the symmetry"):
        learner([1, 1], D=(0.5, 0.5))


def test_padding_changes_neither_beliefs_nor_counts():
    rng = np.random.default_rng(0)
    factor = {
        "states": 3,
        "controls": "u",
        "B": columns(rng, 3, 3, 2),
        "learn_B": {"confidence": 2, "forgetting": 0.1},
    }
    modality = {"outcomes": 4, "A": columns(rng, 4, 3), "learn_A": {"confidence": 2}}
    model = aif.Model(**one_level({"s": factor}, {"o": modality}, {"u": {"actions": 2}}))
    seen, done = rng.integers(4, size=(5, 1)), rng.integers(2, size=(5, 1))
    alone, padded = (
        aif.replay(model, seen[:3], done[:3]),
        aif.replay(model, [seen[:3], seen], [done[:3], done]),
    )
    np.testing.assert_allclose(padded.belief_s[0, :3], alone.belief_s, atol=1e-6)
    assert padded.belief_s[0, 3:].isnull().all()
    for name in ("counts_A_o", "counts_B_s"):
        np.testing.assert_allclose(padded[name][0, -1], alone[name][-1], atol=1e-6)


def test_d_learns_from_the_whole_trial_and_a_waits_for_its_end():
    rng = np.random.default_rng(2)
    A, B, d = columns(rng, 4, 3), columns(rng, 3, 3), np.array([1.0, 2, 3])
    factor = {"states": 3, "B": B, "learn_D": {"counts": d}}
    modality = {"outcomes": 4, "A": A, "learn_A": {"confidence": 5, "when": "trial"}}
    seen = [1, 3, 0, 2, 2, 1]
    found = aif.replay(aif.Model(**one_level({"s": factor}, {"o": modality}, trial_length=3)), seen)
    a = 5 * A
    for first in (0, 3):
        A, start = a / a.sum(0), np.zeros(3)
        for i, j, k in itertools.product(range(3), repeat=3):
            start[i] += (
                d[i]
                * A[seen[first], i]
                * B[j, i]
                * A[seen[first + 1], j]
                * B[k, j]
                * A[seen[first + 2], k]
            )
        np.testing.assert_allclose(
            found.belief_s[first], A[seen[first]] * d / (A[seen[first]] @ d), atol=1e-5
        )
        np.testing.assert_allclose(found.counts_A_o[first + 1], a, atol=1e-5)
        d = d + start / start.sum()
        a = a + np.eye(4)[seen[first : first + 3]].T @ found.belief_s[first : first + 3].values
        np.testing.assert_allclose(found.counts_D_s[first + 2], d, atol=1e-5)
        np.testing.assert_allclose(found.counts_A_o[first + 2], a, atol=1e-5)


def test_with_forgetting_the_learned_d_follows_a_context_that_flips():
    data = one_level(
        {"context": {"states": 2, "learn_D": {"confidence": 1, "forgetting": "forgetting"}}},
        {"cue": {"outcomes": 2, "A": "channel(0.9)"}},
        parameters={"forgetting": 0},
        trial_length=4,
        process={"factors": {"context": {"D": ["trial < 20", "trial >= 20"]}}},
    )
    counts = aif.simulate(
        aif.Model(**data), 4 * 30, params={"forgetting": [0, 0.25] * 16}, windows=3
    ).counts_D_context
    first = (counts / counts.sum("states_context")).values[..., 0].reshape(16, 2, 3).mean(0)
    assert (first[:, 1] > 0.85).all()
    assert first[0, 2] > 0.6 and first[1, 2] < 0.25


def test_a_habit_is_learned_from_the_policy_posterior():
    level = {"learn_E": {"confidence": 4}, "horizon": 2}
    model = aif.Model(
        **one_level(
            {"s": {"states": 2, "controls": "u", "B": {"u=0": [1, 0], "u=1": [0, 1]}}},
            {"o": {"outcomes": 2, "A": "identity", "C": {"log": [1, 0]}}},
            {"u": {"actions": 2, "habit": [0.25, 0.75]}},
            level,
        )
    )
    found = aif.replay(model, [0, 0], [0, 0])
    counts = np.array([1, 3, 3, 9]) / 4
    for t in (0, 1):
        posterior = counts * np.exp([2, 1, 1, 0]) / (counts @ np.exp([2, 1, 1, 0]))
        counts = counts + posterior
        np.testing.assert_allclose(found.policy_posterior[t], posterior, atol=1e-5)
        np.testing.assert_allclose(found.counts_E_agent[t], counts, atol=1e-5)

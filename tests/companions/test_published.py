"""The 2021 model as published, against its authors' notebook."""

import jax
import numpy as np
import pytest

import aif_jax as aif
from aif_jax.analysis.papers.mental_action import spell_lengths
from aif_jax.models.mental_action import replay_published
from aif_jax.models.mental_action.program import PublishedProgram

RUNS = ["passive_0", "two_level_0", "two_level_1", "three_level_0", "three_level_1"]
PROBABILITIES = {"pi": "policy_posterior"} | {
    f"s{level}_{theirs}": f"{ours}_{factor}"
    for level, factor in enumerate(("stimulus", "attention", "meta_awareness"), 1)
    for theirs, ours in (("prior", "prior"), ("post", "belief"))
}
OTHERS = {"G": "G", "charge1": "charge_stimulus", "charge2": "charge_attention"}
MODELS = {
    "two_level": "mental_action_published_two_level",
    "three_level": "mental_action_published",
}


@pytest.mark.parametrize("name", [*RUNS, "three_level_free_0"])
def test_replay_matches_the_notebook(reference, name):
    run = reference("mental_action_2021")["runs"][name]
    found = replay_published(run["o1"], run["x2"], run.get("x3"))
    assert found["belief_attention"].shape == (100, 2)
    ours = {key: found[v].values[:, 0] for key, v in PROBABILITIES.items() if key in run}
    ours |= {key: found[v].values for key, v in OTHERS.items() if key in run}
    assert len(ours) == (10 if "x3" in run else 7)
    for key, values in ours.items():
        np.testing.assert_allclose(values[: len(run[key])], run[key], 0, 1e-3, err_msg=key)
    assert found["action"].values[:99, 0].tolist() == run["u2"]


@pytest.mark.parametrize("name", MODELS)
def test_the_notebooks_random_numbers_give_its_very_histograms(reference, name):
    expected = reference("mental_action_2021")["statistics"][name]
    program = PublishedProgram(aif.models.builtin(MODELS[name]))
    draws = [np.random.RandomState(seed).random_sample(100) for seed in range(expected["seeds"])]
    noise = np.repeat(np.transpose(draws)[:, None], program.draws, 1).astype(np.float32)

    def step(state, given):
        state, quantities = program.step({}, state, *given)
        return state, quantities["true.attention.distracted"]

    _, distracted = jax.lax.scan(step, program.start({}, noise[0]), (np.arange(100), noise))
    for period in expected["periods"].values():
        lengths = spell_lengths(np.asarray(distracted)[slice(*period["window"])].T)
        assert np.bincount(lengths).tolist() == period["dwell_histogram"]


@pytest.fixture
def published(reproduced):
    table = reproduced("mental_action", 4096)["distraction"]
    return table[table["version"] == "published"].set_index(["change", "period"]).sort_index()


@pytest.mark.parametrize(
    ("name", "period"), [("two_level", "all"), ("three_level", "high"), ("three_level", "low")]
)
def test_our_own_statistics_agree_within_sampling_error(reference, published, name, period):
    expected = reference("mental_action_2021")["statistics"][name]["periods"][period]
    row = published.loc["none", period]
    for ours, key in (("distracted", "fraction_distracted"), ("dwell", "dwell_pooled")):
        theirs = expected[key]
        assert abs(row[ours] - theirs["mean"]) < 3.5 * np.hypot(row[f"{ours}_se"], theirs["se"])
        assert row[f"{ours}_se"] == pytest.approx(
            theirs["se"] * (expected["fraction_distracted"]["n"] / 4096) ** 0.5, rel=0.15
        )


def test_one_change_to_the_notebook_has_the_same_effect_here(published):
    assert published.loc["logarithm restored", "all"]["distracted"] == pytest.approx(0.71, abs=0.01)
    silent = published.loc["level 1 silent"]["distracted"]
    np.testing.assert_allclose(silent[["high", "low"]], [0.162, 0.167], atol=0.01)
    np.testing.assert_allclose(published.loc["flat habit"]["dwell"], 1, atol=0.02)


def test_figure_7_is_the_notebooks_passive_run(reference, reproduced):
    standard = np.array(reference("mental_action_2021")["runs"]["passive_0"]["s1_post"])
    table = reproduced("mental_action", 4096)["perception"].query("version == 'published'")
    expected = 1 - standard[[[20, 40], [60, 80]]].mean(1)
    np.testing.assert_allclose(table["at_deviants"], expected, atol=1e-3)


def test_a_batch_with_labels_and_parameters_equals_separate_replays():
    stimuli, attention = np.random.default_rng(0).integers(2, size=(2, 2, 100))
    labels = np.array(["Focused", "distracted"])[attention]
    both = replay_published(stimuli, labels, params={"gamma_G": [4, 0]})
    alone = replay_published(stimuli[0], attention[0])
    np.testing.assert_allclose(both["belief_attention"][0], alone["belief_attention"], atol=1e-5)
    np.testing.assert_allclose(both["policy_posterior"][1], 0.5, atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "params", "message"),
    [
        (([0, 1], [0]), None, "stimuli has 2, attention has 1"),
        (([0, 2], [0, 1]), None, r"stimuli: entry \[1\] is 2"),
        (([0, 1], [0, 0.5]), None, "not 0.5"),
        (([0], ["focussed"]), None, "focused"),
        (([], []), None, "expected shape"),
        (([0], [0]), {"deviant_every": 5}, "does nothing"),
        (([0], [0]), {"gain_low": 1}, "gain_low"),
        (([0], [0], [0]), {"lapse": 2}, "lapse"),
    ],
)
def test_bad_input_is_named(arguments, params, message):
    with pytest.raises(aif.InputError, match=message):
        replay_published(*arguments, params=params)

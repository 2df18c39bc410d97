"""The likelihood against enumeration, closed forms and `replay`."""

import jax
import numpy as np
import pandas as pd
import pytest
from fitting.support import (
    CUED,
    LOGNORMAL,
    POINT,
    SESSION,
    cued,
    cued_log_likelihood,
    cued_table,
    enumerated,
    likelihood_of,
)

import aif_jax as aif
from aif_jax.analysis.fitting import comparison, predictive, reading, study

INNER = {
    "felt": ["focused", "distracted", "distracted", "focused", "distracted", "focused", "focused"],
    "mental": ["let_be", "refocus", "let_be", "refocus", "refocus", "let_be", "let_be"],
    "attention": ["focused"] * 2 + ["distracted"] * 3 + ["focused"] * 2,
}
INNER_COLUMNS = {
    "columns.felt": {"observation": "felt_attention"},
    "columns.mental": {"action": "mental"},
    "columns.attention": {"state": "attention"},
}
EXACT = SESSION.assign(**INNER)


@pytest.fixture(scope="module")
def deep():
    return likelihood_of("go_no_go_probes", SESSION)


@pytest.fixture(scope="module")
def recorded():
    return likelihood_of("go_no_go_probes", EXACT, INNER_COLUMNS)


def estimates(likelihood, runs, particles):
    point = {name: np.full(runs, value) for name, value in POINT.items()}
    return likelihood(point, np.zeros(runs, int), np.arange(runs), particles)


def assert_unbiased(logs, exact):
    ratios = np.exp(logs - exact)
    error = ratios.std() / np.sqrt(len(ratios))
    assert 0 < error < 0.006
    assert abs(ratios.mean() - 1) < 4 * error


def test_only_the_inner_draws_that_matter_are_hidden(deep):
    assert deep.hidden == ("action_mental", "observation_felt_attention", "state_attention")
    assert deep.scored == ("response", "probe")


@pytest.mark.parametrize(("runs", "particles"), [(400_000, 4), (2048, 256)])
def test_the_filter_agrees_with_enumeration(deep, runs, particles):
    assert_unbiased(estimates(deep, runs, particles), enumerated(SESSION, **POINT))


def test_an_outcome_that_tells_of_a_hidden_state_is_weighed_too():
    rows = SESSION.assign(felt=INNER["felt"])
    found = likelihood_of("go_no_go_probes", rows, {"columns.felt": INNER_COLUMNS["columns.felt"]})
    assert found.scored == ("response", "probe", "felt")
    assert_unbiased(estimates(found, 2048, 128), enumerated(rows, **POINT))


def test_a_whole_record_has_an_exact_likelihood_and_gradient(recorded):
    def oracle(**changes):
        return enumerated(EXACT, **POINT | changes, given=("felt", "attention"))

    assert recorded.is_exact
    value, slopes = recorded.with_gradient(
        {n: np.array([v]) for n, v in POINT.items()}, np.zeros(1, int)
    )
    assert value == pytest.approx(oracle(), abs=1e-4)
    for name, at in POINT.items():
        slope = (oracle(**{name: at + 1e-5}) - oracle(**{name: at - 1e-5})) / 2e-5
        assert slopes[name] == pytest.approx(slope, rel=1e-3, abs=1e-4)


def test_extreme_precisions_and_habits_give_finite_values_and_gradients_without_compiling(
    recorded, caplog
):
    def at(**changes):
        point = {name: np.array([value]) for name, value in (POINT | changes).items()}
        value, slopes = recorded.with_gradient(point, np.zeros(1, int))
        return [value, *slopes.values()]

    at()
    with jax.log_compiles():
        for name in POINT:
            for value in (0, 1) if "habit" in name else (0, 1e-6, 1e4):
                assert np.isfinite(at(**{name: value})).all()
    assert "Compiling" not in caplog.text


def test_one_missing_action_that_has_consequences_is_summed_over():
    rows = EXACT.assign(mental=["let_be", "", *INNER["mental"][2:]])
    assert likelihood_of("go_no_go_probes", rows, INNER_COLUMNS).hidden == ("action_mental",)


def test_unequal_lengths_and_missing_responses_give_each_participant_their_own_value():
    table = cued_table([0.5, 2], [0.3, 0.6], [30, 50])  # as many participants as states
    table.loc[[3, 40], "key"] = None
    found = aif.log_likelihood(
        cued(), table.sample(frac=1, random_state=1), {"gamma_G": 1.3, "habit": 0.4}
    )
    assert found.hidden == ()
    for name, rows in table.groupby("participant"):
        expected = cued_log_likelihood(rows, 1.3, 0.4)
        assert found.sel(participant=name) == pytest.approx(expected, abs=1e-4)


def test_a_result_on_the_row_of_its_choice_is_seen_at_the_next_step():
    rng = np.random.default_rng(0)
    choices, rewards = rng.choice(["left", "right"], 40), rng.choice(["win", "loss"], 40)
    table = pd.DataFrame(
        {"participant": 1, "trial": range(40), "choice": choices, "reward": rewards}
    )
    params = {"gamma_G": 2.0, "forgetting": 0.2}
    model, seen = aif.models.builtin("volatile_bandit"), {"reward": [None, *rewards[:-1]]}
    replayed = aif.replay(
        model, seen, {"pull": choices}, params=params, variables=["log_likelihood"]
    )
    found = aif.log_likelihood("volatile_bandit", table, params)
    assert found.item() == pytest.approx(float(replayed["log_likelihood"].sum()), abs=1e-3)


def test_models_are_compared_on_the_same_columns():
    noisy = CUED | {"process": {"modalities": {"pay": {"A": "channel(0.8)"}}}}
    columns = cued()["columns"] | {"pay": {"observation": "pay", "step": 1}}
    # Only this model's report reads the hidden result, of which the pay tells.
    reading_truth = {"sure": {"report": {"yes": "1 + true.result.won", "no": 1}}}
    config = cued(
        model=noisy,
        fit={"gamma_G": LOGNORMAL},
        columns=columns | {"sure": {"report": {"yes": 1, "no": 1}}},
        alternatives={"knowing": {"columns": reading_truth}},
    )
    checked = study.load(config)
    data = reading.read(cued_table(1, 0.5, 20).assign(pay="won", sure="yes"), checked)
    assert comparison.likelihoods(checked.candidates[:1], data, 0)[0].scored == ("key", "sure")
    both = comparison.likelihoods(checked.candidates, data, 0)
    assert [own.scored for own in both] == [("cue", "key", "pay", "sure")] * 2


def test_a_negative_weight_is_refused():
    columns = cued()["columns"] | {"sure": {"report": {"yes": "gamma_G - 1", "no": 1}}}
    with pytest.raises(
        aif.InputError, match=r"columns.sure: its weights must be finite, none below 0"
    ):
        likelihood_of(cued(columns=columns), cued_table(1, 0.5, 5).assign(sure="no"))


@pytest.mark.parametrize(
    ("config", "kept"),
    [
        ("go_no_go_probes", ["stimulus"]),
        ("volatile_bandit", []),
        (cued(), []),  # the cue's unrecorded cause also decides the pay
        (cued(columns=cued()["columns"] | {"side": {"state": "side"}}), ["cue", "side"]),
    ],
)
def test_a_repeat_keeps_only_the_stimuli_that_are_safe_to_keep(config, kept):
    assert [field.name for field in predictive.imposed(study.load(config).main)] == kept

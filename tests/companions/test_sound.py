"""The 2021 model on the general engine, against Bayes' rule written out, and its open questions."""

import numpy as np
import pytest
import xarray as xr

import aif_jax as aif
from aif_jax.analysis.papers import open_questions

GAINS = (2, 0.5)
MOVES = np.array([[[0.8, 0], [0.2, 1]], [[0, 1], [1, 0]]])
FACTORS = ("stimulus", "attention", "meta_awareness")
MODALITIES = ("sense", "felt_attention", "felt_awareness")


def channel(accuracy, gamma=1):
    table = np.array([[accuracy, 1 - accuracy], [1 - accuracy, accuracy]]) ** gamma
    return table / table.sum(0)


def one_step(priors, outcomes, true):
    """Return the three beliefs, and the better action."""
    likelihoods = [
        np.array([channel(accuracy, gain)[outcome] for gain in GAINS])
        for accuracy, outcome in zip((0.75, 0.65), outcomes, strict=False)
    ]
    evidence = [
        likelihoods[0][true[1]],
        likelihoods[1][true[2]] * (likelihoods[0] @ priors[0]),
        channel(0.9)[outcomes[2]] * (likelihoods[1] @ priors[1]),
    ]
    beliefs = [p * e / (p @ e) for p, e in zip(priors, evidence, strict=True)]
    predicted = MOVES @ beliefs[1] @ channel(0.65, GAINS[true[2]]).T
    risk = (predicted * (np.log(predicted) - [2, -2])).sum(1)
    return beliefs, np.diff(np.log([0.99, 0.5]) - 2 * risk).item()


@pytest.fixture(scope="module")
def trace():
    wanted = [f"{kind}_{factor}" for kind in ("state", "belief") for factor in FACTORS]
    wanted += ["action", *(f"observation_{modality}" for modality in MODALITIES)]
    return aif.simulate(aif.models.builtin("mental_action"), 100, 512, trace=wanted)


@pytest.mark.parametrize("agent", range(3))
def test_beliefs_and_actions_follow_bayes_rule(trace, agent):
    run = {name: values.values for name, values in trace.isel(agent=agent).items()}
    priors = [np.full(2, 0.5), np.full(2, 0.5), np.array([1.0, 0])]
    for t, (action,) in enumerate(run["action"]):
        outcomes = [run[f"observation_{modality}"][t] for modality in MODALITIES]
        beliefs, odds = one_step(priors, outcomes, [run[f"state_{f}"][t] for f in FACTORS])
        np.testing.assert_allclose([run[f"belief_{f}"][t] for f in FACTORS], beliefs, atol=1e-4)
        assert action == (odds > 0) or abs(odds) < 1e-3
        moves = (channel(0.8), MOVES[action], channel(0.9))
        priors = [B @ belief for B, belief in zip(moves, beliefs, strict=True)]


def test_the_world_keeps_the_papers_schedule_and_samples_tempered_outcomes(trace):
    stimulus, attention, awareness = (trace[f"state_{factor}"].values for factor in FACTORS)
    assert (stimulus == np.isin(np.arange(100), [20, 40, 60, 80])).all()
    assert (awareness == (np.arange(100) > 50)).all()
    for modality, state, above, accuracy in (
        ("sense", stimulus, attention, 0.75),
        ("felt_attention", attention, awareness, 0.65),
    ):
        right = trace[f"observation_{modality}"].values == state
        expected = [channel(accuracy, gain)[0, 0] for gain in GAINS]
        np.testing.assert_allclose([right[above == k].mean() for k in (0, 1)], expected, atol=0.012)


def test_lock_in_finds_each_control_by_its_own_sign(reproduced):
    table = reproduced("open_questions", 128)["lock_in"].set_index("variant")
    controls = table.loc[["control: never changes", "control: always feels aware"]]
    np.testing.assert_allclose(controls[["start_effect", "stuck"]], np.eye(2), atol=0.01)
    assert list(controls["verdict"]) == ["locks in"] * 2


def test_with_no_preference_meta_awareness_is_a_plain_markov_chain(reproduced):
    table = reproduced("open_questions", 128)["lock_in_shares"].set_index("variant")
    assert table.loc["no preference", "aware"] == pytest.approx(0.5, abs=0.015)
    assert table.loc["no preference, no return", "aware"] == 0
    assert table.loc["no preference", "verdict"] == "settles"


def test_without_attention_the_true_likelihood_is_learned(reproduced):
    tables = reproduced("open_questions", 128)
    control = tables["learning_bias"].set_index("variant").loc["control: attention does nothing"]
    assert control["final_learned"] == pytest.approx(0.75, abs=0.005)
    assert control["verdict"] == "none"
    distracted = tables["learning_curves"].groupby(["step", "early"])["distracted"].mean()
    assert distracted[1000, "wandering"] > distracted[1000, "steady"] + 0.2
    assert distracted[1200, "wandering"] == pytest.approx(distracted[1200, "steady"], abs=0.02)


def test_a_verdict_on_bias_needs_the_whole_interval():
    bias = {"lasts": [0, -0.1], "fades": [0.1, 0], "none": [0, 0], "undecided": [0.1, 0.011]}
    curves = xr.Dataset(
        {"bias": (("variant", "step"), list(bias.values()))},
        {"variant": list(bias), "step": [10, 80]},
        {"early_steps": 10},
    )
    filler = xr.zeros_like(curves["bias"]).expand_dims(early=2)
    curves = curves.assign(
        bias_se=curves["bias"] * 0 + 0.001, learned=filler, overconfidence=filler
    )
    assert list(open_questions.learning_bias(curves)["verdict"]) == list(bias)

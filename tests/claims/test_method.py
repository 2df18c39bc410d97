"""The method, on a coin whose effects are known exactly."""

import numpy as np
import pytest
from scipy.stats import binom

from aif_jax.analysis.claims import loading, settings
from aif_jax.analysis.claims.lab import Lab
from aif_jax.analysis.claims.running import examine
from aif_jax.errors import InputError


def run(path, **changes):
    study = loading.load(path, changes)
    return examine(Lab([study]), study)


def test_effect_interval_control_and_contexts(experiment):
    finding = run(experiment(robustness={"contexts": {"p": [0.25, 0.5, 0.95]}}))
    (tested,) = finding.tested
    effect, low, high = tested.reference
    # Paired agents differ only on the draws that fall between 0.5 and 0.7.
    error = np.sqrt(0.2 * 0.8 / (256 * 100))
    assert effect == pytest.approx(0.2, abs=4 * error)
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.2)
    assert tested.control == (0, 0, 0)
    assert {label: e.effect for label, e in tested.elsewhere.items()} == pytest.approx(
        {"p = 0.25": 0.3, "p = 0.95": 0.02}, abs=0.01
    )
    assert finding.judgement == ("conditional", ["More heads: it fails with p = 0.95."])
    assert finding.control_verdict == "not_supported"


def test_each_perturbation_moves_the_odds_and_the_effect(experiment):
    finding = run(experiment(agents=2048))
    odds = settings.factors(finding.experiment, "p")[:, 0]
    assert odds.min() >= 1 / 1.5 and odds.max() <= 1.5 and odds.std() > 0.1
    np.testing.assert_allclose(finding.headline.perturbed, 0.4 / (1 + odds), atol=0.01)
    assert finding.judgement == ("supported", [])


def test_a_regime_is_a_share_of_agents(experiment):
    test = {"says": "", "effect": "base.lucky", "at_most": 0.1, "role": "central"}
    finding = run(experiment(tests=[test], agents=4096))
    found = finding.headline
    # P(61 or more heads in 100) is 0.0176, and P(60 or more) is 0.0284.
    assert 0.01 < found.reference.effect < 0.036
    p, threshold = (settings.factors(finding.experiment, n)[:, 0] for n in ("p", "threshold_0"))
    expected = binom.sf(100 * 1.5 * threshold / (1 + 1.5 * threshold), 100, p / (1 + p))
    assert expected.max() > 0.2
    np.testing.assert_allclose(found.perturbed, expected, atol=0.06)


def test_phases_read_their_own_windows(experiment):
    test = {"says": "", "effect": "a.late.clock - a.early.clock", "at_least": 1, "role": "central"}
    path = experiment(
        measures={"clock": "step"},
        conditions={"a": {}},
        tests=[test],
        windows=4,
        phases={"early": [1, 1], "late": [3, 4]},
    )
    finding = run(path)
    assert finding.headline.reference.effect == pytest.approx(75.5 - 13)
    assert finding.judgement[0] == "not_supported"  # It holds under the null control too.


def test_search_finds_a_known_minimum_and_a_bound(experiment):
    over = {"x": {"from": 0.1, "to": 10, "scale": "log"}, "y": {"from": 0.5, "to": 2}}
    path = experiment(
        conditions={"best": {"search": {"minimise": "bowl", "over": over}}},
        tests=[{"says": "", "effect": "best.bowl", "at_most": 0.1, "role": "central"}],
    )
    finding = run(path)
    assert finding.found["best"]["reference"] == pytest.approx({"x": 3, "y": 0.5}, rel=0.03)
    np.testing.assert_allclose(finding.headline.perturbed, 0.09, atol=0.005)


def test_changes_reach_parameters_conditions_and_lists(experiment):
    changes = {"p": 0.1, "conditions.lifted.lift": 0.2, "tests.0.at_least": 0.3}
    changed = loading.load(experiment(), changes).experiment
    assert changed.params == {"p": 0.1}
    assert changed.conditions["lifted"].params == {"lift": 0.2}
    assert changed.tests[0].at_least == 0.3


def only_test(effect, **keys):
    return {"tests": [{"says": "", "effect": effect, "at_least": 0, "role": "central"} | keys]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (only_test("lifted.head"), r"coin.yaml:\d+.*Did you mean 'heads'"),
        (only_test("lift.heads"), "Did you mean 'lifted'"),
        (only_test("heads"), "condition.measure"),
        (only_test("base.late.heads"), "unknown phase"),
        (only_test(1), "reads no measure"),
        (only_test("base.heads", at_most=1), "either"),
        (only_test("base.heads", role="part"), "role: central"),
        (
            {"conditions": {"base": {}, "lifted": {"lift": 2}}},
            "conditions.lifted.lift.*out of range",
        ),
        ({"control": {"cut": "", "params": {"work": 0}}}, "Did you mean 'works'"),
        ({"windows": 7}, "must divide"),
        ({"burn_in": 101}, "leaves none"),
        ({"agents": 10**9}, "agents"),
        ({"robustness": {"contexts": {"q": [1]}}}, "unknown parameter 'q'"),
        ({"robustness": {"perturb": ["q*"]}}, "no parameter"),
        ({"robustness": {"variant": "mpe_inferred"}}, "robustness.variant"),
        (
            {"figure": [{"show": "heads", "across": {"p": {"from": 0, "to": 1, "points": 10**9}}}]},
            "64",
        ),
        ({"pruning": {"counts": "counts_B_coin", "parent": "coin"}}, "unknown learned table"),
    ],
)
def test_a_faulty_design_is_refused_before_it_runs(experiment, changes, message):
    with pytest.raises(InputError, match=message):
        loading.load(experiment(**changes))

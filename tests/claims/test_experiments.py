"""The shipped experiments, in their reference setting and under their null controls.

No test here asks for a verdict on the paper, only that the experiments could tell.
"""

import numpy as np
import pytest

import aif_jax as aif
from aif_jax.analysis.claims import loading, settings
from aif_jax.analysis.claims.lab import Lab
from aif_jax.analysis.claims.running import examine
from aif_jax.sweeps import plan

NO_EXTRAS = {"figure": [], "robustness": {"perturbations": 0}, "agents": 64}


@pytest.fixture(scope="module")
def studies():
    return {name: loading.load(name, NO_EXTRAS) for name in loading.shipped()}


@pytest.fixture(scope="module")
def findings(studies):
    lab = Lab(studies.values())
    return {name: examine(lab, study) for name, study in studies.items()}


def effects(finding, setting="reference"):
    return [getattr(tested, setting).effect for tested in finding.tested]


def test_there_are_sixteen_claims(studies):
    assert sum(not study.experiment.supplement for study in studies.values()) == 16


@pytest.mark.parametrize("name", loading.shipped())
def test_null_control_is_not_supported(findings, name):
    finding = findings[name]
    assert np.isfinite(effects(finding)).all()
    assert np.isfinite(finding.headline.control).all()
    assert finding.control_verdict == "not_supported"


def test_on_the_built_case_only_the_informed_agent_prunes_its_self(findings):
    _, informed_prune, uninformed_keep, _ = effects(findings["zero_person"])
    assert informed_prune > 0.8 and uninformed_keep > 0.8


def test_with_no_unseen_cause_nobody_needs_a_self(findings):
    _, informed_prune, uninformed_keep, _ = effects(findings["zero_person"], "control")
    assert informed_prune > 0.8 and uninformed_keep < 0.1


@pytest.mark.parametrize("name", loading.shipped())
def test_every_perturbation_is_a_valid_model(name):
    study = loading.load(name, {"robustness.perturbations": 256})
    for condition in study.tested:
        cell = settings.cell_for(study, condition, settings.PERTURBED)
        assert np.ptp(cell.params["react_unpleasant_to_neutral"]) > 0
        cell.model.check(
            {n: np.ravel(v) if np.ndim(v) else v for n, v in cell.params.items()},
            must_be_read=False,
        )


def test_every_depth_meets_the_same_outcomes_and_is_scored_by_its_forecast():
    model, agents = aif.models.builtin("mpe_four_levels"), 16
    wanted = ["observation_felt_awareness", "belief_awareness", "belief_clarity", "surprise_3"]
    traces = [
        aif.simulate(
            model, 60, agents, params={"depth": depth, "gamma_G1": 0, "gamma_G2": 0}, trace=wanted
        )
        for depth in (2, 3, 4)
    ]
    seen = traces[0].observation_felt_awareness.to_numpy()
    assert all((trace.observation_felt_awareness == seen).all() for trace in traces)

    deep = traces[2]
    aware = deep.belief_awareness.to_numpy()[:, :-1] @ np.array([0.98, 0.1])
    clear = deep.belief_clarity.to_numpy()[:, :-1] @ np.array([0.995, 0.025])
    right = clear * 81 / 82 + (1 - clear) * 3 / 4
    forecast = aware * right + (1 - aware) * (1 - right)
    expected = -np.log(np.where(seen[:, 1:] == 0, forecast, 1 - forecast))
    np.testing.assert_allclose(deep.surprise_3[:, 1:], expected, atol=1e-4)


def test_entry_time_and_stay_match_the_true_states():
    factors = [f"state_{name}" for name in ("attention", "expectation", "stance", "awareness")]
    model = aif.models.builtin("mpe_self_directed")
    run = {"steps": 600, "agents": 16, "params": {"habit": 0.3}}
    trace = aif.simulate(model, **run, trace=[*factors, "entry_time", "settled"])
    settled = np.all([trace[factor] == 0 for factor in factors], 0).reshape(16, 3, 200)
    waits = np.where(settled.any(-1), settled.argmax(-1), 200)
    assert len(np.unique(waits)) > 20
    np.testing.assert_array_equal(trace.entry_time.to_numpy().reshape(16, 3, 200).sum(-1), waits)
    np.testing.assert_array_equal(trace.settled, settled.reshape(16, 600))


@pytest.mark.parametrize("name", ["mpe_practice", "mpe_self_directed", "mpe_onset", "mpe_go_no_go"])
def test_variants_can_be_swept_by_name(name):
    assert plan.load(name).model.name == name

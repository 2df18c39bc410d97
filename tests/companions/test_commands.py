"""The companion models through the command line and through model files."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import aif_jax as aif
from aif_jax.cli import app
from aif_jax.sweeps import plan

CONFIGS = ["mental_action_published", "hoss", "hoss_eyes", "amortised"]
CONFIGS += ["mental_action", "mental_action_free", "mental_action_learning"]


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def extended(name, **changes):
    return aif.models.from_description({"extends": name, **changes})


def test_a_model_with_its_own_program_sweeps_and_runs(tmp_path):
    config = tmp_path / "three.yaml"
    config.write_text(
        "model:\n  extends: hoss\n  name: mine\n"
        "  means: [[strength, 0, 0], [0, strength, 0], [0, 0, strength], [0, 0, 0]]\n"
        "  covariance: identity\n  content_prior: uniform\n"
        "  parameters: {p_first: null, correlation: null}\n"
        "sweep: {strength: [0.01, 8]}\nagents: 16\nsteps: 300\n"
    )
    assert command("sweep", config, "--out", tmp_path / "sweep").exit_code == 0
    accuracy = aif.open_results(tmp_path / "sweep")["accuracy"].mean("agent")
    np.testing.assert_allclose(accuracy, [1 / 3, 1], atol=0.03)
    done = command("run", config, "--out", tmp_path / "run", "--set", "agents=1")
    assert done.exit_code == 0
    assert (tmp_path / "run" / "timeline.png").exists()


@pytest.mark.parametrize("name", CONFIGS)
def test_shipped_configs_are_valid_and_their_models_survive_being_stored(name):
    assert len(plan.load(name).design) > 1
    stored = json.dumps(aif.models.describe(aif.models.builtin(name)))
    assert aif.models.from_description(json.loads(stored)) == aif.models.builtin(name)


def test_the_amortised_model_learns_as_a_simulation():
    params = {"learning_rate": [0.03, 0.03, 0]}
    found = aif.simulate(aif.models.builtin("amortised"), 3000, burn_in=2000, params=params)
    assert (abs(found["gap"][:2]) < 0.05).all()
    assert found["gap"][2] > 1
    assert (found["refinement_gain"] > 0).all()


def test_reproduce_prints_its_tables_and_keeps_a_users_files(tmp_path):
    mine = tmp_path / "hoss_figure_4.png"
    mine.write_text("mine")
    refused = command("reproduce", "hoss", "--out", tmp_path)
    assert (refused.exit_code, mine.read_text()) == (2, "mine")
    done = command("reproduce", "HOSS", "--out", tmp_path / "new", "--agents", 256)
    assert done.exit_code == 0
    assert "0.0727" in done.stdout


@pytest.mark.parametrize(
    ("words", "message"), [(["hos"], "hoss"), (["hoss", "--agents", 10**7], "agents")]
)
def test_reproduce_refuses_bad_input_before_writing(tmp_path, words, message):
    refused = command("reproduce", *words, "--out", tmp_path / "out", "--json")
    assert refused.exit_code == 2
    assert message in json.loads(refused.stdout)["error"]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: extended("hoss", means=[[1, 2], [3], [0, 0]]), "means"),
        (lambda: extended("hoss", eyes=True), "p_open"),
        (lambda: extended("hoss", measures={"a": {"value": "sean"}}), "seen"),
        (lambda: extended("hoss", covariance=[["1 + step", 0], [0, 1]]), "over time"),
        (lambda: extended("mental_action_published", depth=2), "depth of 3"),
        (lambda: aif.simulate(extended("hoss"), params={"correlation": 1}), "positive definite"),
        (lambda: aif.simulate(extended("amortised"), params={"width": 8}), "does nothing"),
        (lambda: aif.simulate(extended("amortised"), params={"latents": 1.5}), "latents"),
    ],
)
def test_a_bad_model_is_refused_by_name(call, message):
    with pytest.raises(aif.InputError, match=message):
        call()

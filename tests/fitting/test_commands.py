"""The commands, their files, and the configs that they refuse."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from fitting.support import LOGNORMAL, cued, cued_table
from typer.testing import CliRunner

import aif_jax as aif
from aif_jax.analysis.fitting import config, priors, study
from aif_jax.bench import fitting, workloads
from aif_jax.cli import app

TWO_MODELS = cued(
    alternatives={"=unbiased": {"params": {"habit": 0.5}}},
    design={"participants": 16, "trials": 200},
)
FORMULA = '=HYPERLINK("x")'


@pytest.fixture
def invoked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fit.yaml").write_text(json.dumps(TWO_MODELS, indent=1))
    table = cued_table([0.4, 1.0, 2.5], [0.2, 0.5, 0.8], [200, 40, 200])
    table.replace("p0", FORMULA).to_csv("data.csv", sep=";", index=False)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


def test_fit_writes_tables_and_figures_in_which_labels_stay_text(invoked):
    result = invoked("fit fit.yaml data.csv --out out")
    assert result.exit_code == 0
    assert "The likelihood of key is exact." in result.stdout
    for name in ("estimates", "evidence", "draws", "predictive", "comparison"):
        assert not re.search(r'(^|,)"?=', Path(f"out/{name}.csv").read_text(), re.MULTILINE)
    for name in ("estimates", "predictive", "evidence"):
        assert Path(f"out/{name}.png").stat().st_size > 10_000
    estimates = pd.read_csv("out/estimates.csv").set_index(["model", "participant", "parameter"])
    assert len(estimates) == 9
    low, high = estimates.loc[("full", f"'{FORMULA}", "habit"), ["low", "high"]]
    assert low < 0.2 < high < 0.35
    draws = pd.read_csv("out/draws.csv").groupby(["model", "participant"])["habit"].mean()
    assert low < draws["full", f"'{FORMULA}"] < high
    assert pd.read_csv("out/comparison.csv")["best_for"].tolist() == [2, 1]

    before = Path("out/estimates.csv").read_bytes()
    refused = invoked("fit fit.yaml data.csv --out out --set seed=1")
    assert (refused.exit_code, "holds other results" in refused.stderr) == (2, True)
    assert Path("out/estimates.csv").read_bytes() == before


def test_a_users_own_file_is_not_written_over(invoked):
    Path("estimates.csv").write_text("mine")
    assert invoked("fit fit.yaml data.csv --out .").exit_code == 2
    assert Path("estimates.csv").read_text() == "mine"


def test_recovery_writes_data_that_fit_gives_the_same_estimates_for(invoked):
    result = json.loads(invoked("recover fit.yaml --out recovered --json").stdout)
    assert [row["parameter"] for row in result["parameters"]] == ["gamma_G", "habit"]
    assert Path("recovered/recovery.png").exists()
    again = aif.fit(cued(), "recovered/simulated_data.csv", progress=False).estimates
    first = pd.read_csv("recovered/estimates.csv")
    assert again["estimate"].tolist() == pytest.approx(first["estimate"].tolist(), rel=1e-3)


def test_model_recovery_mostly_finds_the_model_that_made_the_data(invoked):
    shares = json.loads(invoked("distinguish fit.yaml --out models --json").stdout)["confusion"]
    assert min(shares[name][name] for name in ("full", "=unbiased")) > 0.5
    assert Path("models/confusion.png").exists()


def test_an_error_in_the_config_has_its_line_and_nothing_is_written(invoked):
    Path("bad.yaml").write_text(
        study.find("volatile_bandit", ".yaml", "").read_text().replace("sigma", "sd")
    )
    result = invoked("fit bad.yaml data.csv --out out")
    assert (result.exit_code, Path("out").exists()) == (2, False)
    assert re.match(r"Error: bad.yaml:\d+: fit.gamma_G.sd: does nothing here", result.stderr)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"fit.gama_G": LOGNORMAL},
            "fit.gama_G: unknown parameter 'gama_G'. Did you mean 'gamma_G'?",
        ),
        ({"params": {"habit": 0.5}}, "params.habit: it is also under `fit`"),
        ({"fit.habit": {"prior": "uniform", "min": 0, "max": 2}}, "fit.habit.max: 2 is outside"),
        ({"fit.habit": {"prior": "normal", "mean": 9, "sd": 1}}, "next to no mass from 0 to 1"),
        ({"fit.gamma_G": {"prior": "normal", "mean": 1, "sd": 1}}, "Give them min and max"),
        (
            {"model.parameters.idle": 1, "fit.idle": LOGNORMAL},
            "fit.idle: does nothing in this model",
        ),
        ({"model.parameters.idle": 1, "params.idle": 2}, "params.idle: does nothing in this model"),
        ({"model": "t_maze", "fit": {"horizon": LOGNORMAL}}, "under `alternatives`"),
        ({"model": "hoss"}, "only a model made of `levels`"),
        ({"columns.key": None}, "there is nothing to fit"),
        ({"columns.key.action": "keys"}, "columns.key.action: unknown control 'keys'"),
        ({"columns.key.step": 1}, "columns.key.step: a trial of this model has 1 step(s)"),
        ({"columns.key.every": 5}, "columns.key.every: does nothing without `report`"),
        ({"columns.key.labels": {"f": "up"}}, "columns.key.labels.f: unknown label 'up'"),
        ({"columns.again": {"action": "key"}}, "the same thing as the column 'key'"),
        (
            {"columns.sure": {"rating": "belief.sid.left", "answers": [1, 2]}},
            "columns.sure.rating: unknown name",
        ),
        ({"columns.sure": {"rating": "belief.side.left"}}, "a rating needs `answers`"),
        ({"alternatives.other.params.wn": 2}, "alternatives.other.params.wn: unknown parameter"),
        ({"particles": 100}, "particles: use a power of 2"),
        ({"particles": 64}, "particles: does nothing here, because the likelihood is exact"),
    ],
)
def test_a_config_that_cannot_work_is_refused_with_its_key(changes, message):
    with pytest.raises(aif.InputError) as caught:
        aif.fit(cued(), cued_table(1, 0.5, 200), overrides=changes, progress=False)
    assert message in str(caught.value)


def test_the_manual_has_every_key():
    page = (Path(__file__).parents[2] / "docs" / "fitting.md").read_text("utf-8")
    records = (config.Config, config.Column, config.Alternative, config.Design, priors.Prior)
    assert [
        key for r in records for key in r.model_fields if not re.search(rf"`{key}\b", page)
    ] == []


def test_the_benchmarks_likelihood_and_gradient_agree_with_pymdps():
    case = fitting.case(workloads.standard()["tiny"], participants=3, trials=40)
    case.check()
    assert (case.ours.job(3).run() != 0).all()

import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sweeps.support import GRID, TOY

import aif_jax as aif
from aif_jax.sweeps import designs, overrides, plan
from aif_jax.sweeps.config import Range

BASE = {"model": str(TOY)}
BOX = {"x": {"from": 0.01, "to": 1, "scale": "log"}, "y": {"from": 2, "to": 4}}
TEXT = """\
model: mpe
params:
  habit: 0.6
sweep:
  gamma_A2: {from: 0.125, to: 8, points: 7, scale: log}
  gamma_B: [1e-1, 1]
agents: 8
steps: 40
burn_in: 10
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("agents", "agnets", ":7: agnets: unknown key 'agnets'. Did you mean 'agents'"),
        ("points", "point", ":5: sweep.gamma_A2.point: .* Did you mean 'points'"),
        ("habit", "habbit", ":3: params.habbit: unknown parameter .* Did you mean 'habit'"),
        ("gamma_B", "gamma_b", ":6: sweep.gamma_b: .* Did you mean 'gamma_B'"),
        ("1e-1", "-1", ":6: sweep.gamma_B: -1 is out of range. Use 0 or more"),
        ("0.6", "1.5", ":3: params.habit: 1.5 is out of range. Use 1 or less"),
        ("0.6", "true", ":3: params.habit: expected a valid number"),
        ("0.6", "0,6", ":3: params.habit: expected a valid number, not '0,6'"),
        ("0.6", ".inf", ":3: params.habit: expected a finite number"),
        ("burn_in: 10", "burn_in: 40", ":9: burn_in: .* Lower burn_in or raise steps"),
        ("agents: 8", "agents: 0", ":7: agents: expected .* 1"),
        ("agents: 8", "agents: 2.5", ":7: agents: expected a valid integer"),
        ("0.125", "0", ":5: sweep.gamma_A2.from: a log scale cannot reach 0"),
        ("log", "Log10", ":5: sweep.gamma_A2.scale: .* Did you mean 'log'"),
        ("1e-1", "1", ":6: sweep.gamma_B: 1 is listed twice"),
        ("1e-1, 1", "", ":6: sweep.gamma_B: the list is empty"),
        ("habit", "gamma_B", ":6: sweep.gamma_B: it is also set under params"),
        ("mpe", "mep", ":1: model: unknown model 'mep'"),
        ("mpe", "absent.yaml", ":1: model: there is no file"),
        ("agents: 8", "regimes: [{name: a, when: focs < 1}]", ":7: regimes.0.when: .* 'focus'"),
        ("agents: 8", "regimes: [{name: a}, {name: b}]", ":7: regimes.1: it can never apply"),
        ("agents: 8", "measures: {regime: 1}", ":7: measures.regime: "),
        ("agents: 8", "measures: {../up: 1}", ":7: measures.../up: "),
        ("agents: 8", "schedules: {gamma_B: {at: [1], values: [2]}}", "gamma_B: has a schedule"),
        ("agents: 8", "schedules: {gamma_C: {at: [1], value: [2]}}", ":7: schedules.gamma_C"),
        ("agents: 8", "cases: [{capture: 1}, {capture: 7}]", ":7: cases.1.capture: 7 is out"),
        ("agents: 8", "sample: {points: 100, ranges: {capture: {from: 0, to: 1}}}", "64 or 128"),
        ("points: 7", "points: 500000000000", ":4: sweep: this needs 1,000,000,000,000 cells"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_a_remedy(tmp_path, old, new, message):
    (tmp_path / "config.yaml").write_text(TEXT.replace(old, new))
    with pytest.raises(aif.InputError, match=message):
        plan.load(tmp_path / "config.yaml")


def test_a_config_saved_on_windows_is_the_same_config(tmp_path):
    (tmp_path / "a.yaml").write_text(TEXT)
    untidy = "# Réglages\n\n" + TEXT.replace("steps: 40", "steps: 4e1  ") + "cases:\n"
    (tmp_path / "b.yaml").write_bytes(untidy.replace("\n", "\r\n").encode("utf-8-sig"))
    assert plan.load(tmp_path / "a.yaml").config == plan.load(tmp_path / "b.yaml").config


def test_a_model_is_a_name_a_path_from_the_config_a_description_or_an_object(tmp_path):
    shutil.copy(TOY, tmp_path / "beside.yaml")
    (tmp_path / "config.yaml").write_text("model: beside.yaml")
    toy = aif.models.load(TOY)
    sources = [tmp_path / "config.yaml", TOY, {"model": aif.models.describe(toy)}, {"model": toy}]
    assert [plan.load(source).model for source in sources] == [toy] * 4
    assert plan.load("mpe").model == aif.models.mpe()


def test_a_fault_in_the_model_file_points_into_that_file(tmp_path):
    (tmp_path / "m.yaml").write_text(TOY.read_text().replace("horizon", "horizn"))
    (tmp_path / "config.yaml").write_text("model: m.yaml")
    with pytest.raises(aif.InputError, match=r"m.yaml:14: levels.only.horizn"):
        plan.load(tmp_path / "config.yaml")


@pytest.mark.parametrize("name", ["mpe_regimes", "mpe_absorption"])
def test_shipped_sweeps_load_by_name(name):
    assert len(plan.load(name).design) == 16 * 16 * 6
    with pytest.raises(aif.InputError, match=f"Did you mean '{name}'"):
        plan.load(name[:-1])


def test_set_fixes_sweeps_or_edits_a_parameter():
    typed = ["x=1e-1", "noise = [0, 1]", "sweep.y.0=0.1", "steps=1e2", "title=a: #b"]
    config = plan.load(GRID, overrides.parse(typed)).config
    assert (config.params, config.steps, config.title) == ({"x": 0.1}, 100, "a: #b")
    assert config.sweep == {"y": (0.1, 0.3, 0.6), "noise": (0, 1)}
    assert GRID["sweep"]["y"][0] == 0


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("stpes=3", "^stpes: unknown key 'stpes'. Did you mean 'steps'"),
        ("gamma_B=-1", "^params.gamma_B: -1 is out of range"),
        ("steps", "key=value"),
        ("habit=[1", "cannot read"),
        ("steps.a=1", "steps has no key 'a'"),
    ],
)
def test_a_bad_override_is_not_blamed_on_the_file(typed, message):
    with pytest.raises(aif.InputError, match=message):
        plan.load("mpe_regimes", overrides.parse([typed]))


def test_cases_cross_the_grid_and_leave_the_rest_to_params_and_defaults():
    cases = [{"label": "plain"}, {"z": 7, "y": 1}]
    config = BASE | {"params": {"y": 3}, "cases": cases, "sweep": {"x": np.array([1.0, 2.0])}}
    values = plan.load(config).design.values
    assert {k: v.tolist() for k, v in values.items()} == {
        "z": [2, 4, 7, 7],
        "y": [3, 3, 1, 1],
        "x": [1, 2, 1, 2],
    }


@pytest.mark.parametrize("method", ["sobol", "latin_hypercube"])
def test_a_sample_has_one_point_in_each_stratum(method):
    config = BASE | {"sample": {"method": method, "points": 32, "ranges": BOX}}
    values = plan.load(config).design.values
    for unit in (np.log10(values["x"]) / 2 + 1, values["y"] / 2 - 1):
        assert sorted(np.floor(32 * unit)) == list(range(32))
    assert not np.array_equal(plan.load(config, {"seed": 1}).design.values["x"], values["x"])


def test_a_sampled_horizon_is_whole_and_even():
    sample = {"points": 8, "ranges": {"horizon": {"from": 0, "to": 3}}}
    horizons = plan.load({"model": "mpe", "sample": sample}).design.values["horizon"]
    assert sorted(horizons) == [0, 0, 1, 1, 2, 2, 3, 3]


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 999), st.integers(1, 999), st.integers(2, 40), st.booleans())
def test_halving_a_ranges_spacing_keeps_every_old_value(start, width, points, log):
    ends = {"from": start / 100, "to": (start + width) / 100, "scale": "log" if log else "linear"}
    coarse, fine = (designs.axis_values(Range(**ends, points=n)) for n in (points, 2 * points - 1))
    np.testing.assert_array_equal(fine[::2], coarse)
    spaced = (np.geomspace if log else np.linspace)(ends["from"], ends["to"], points)
    np.testing.assert_allclose(coarse, spaced, rtol=1e-11)

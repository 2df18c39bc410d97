"""That the benchmark measures the right things. How fast they run is not tested."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from aif_jax.bench import fresh, loops, parts, scaling, suite, timing, workloads
from aif_jax.cli import app

TMAZE = workloads.standard()["tmaze"]


@pytest.mark.filterwarnings("ignore:jax.nn.one_hot input:DeprecationWarning")  # in pymdp
@pytest.mark.parametrize("make", [loops.closed_loop, parts.message_passing, parts.planning])
def test_both_sides_compute_the_same_and_count_the_same_work(make):
    case = make(TMAZE)
    case.check()
    assert case.ours.job(16).work == case.baseline.job(16).work


def test_sides_that_disagree_are_not_compared():
    noise = np.random.default_rng(0).normal(size=(2, 400))
    loops.check_agreement("G", *noise)
    for wrong in (noise[0] + 1, noise[0] * np.nan):
        with pytest.raises(AssertionError, match="G differs"):
            loops.check_agreement("G", wrong, noise[1])


def test_the_best_batch_size_is_found_and_slow_ones_are_not_run(monkeypatch):
    monkeypatch.setattr(timing, "seconds", lambda job, _: job.run())

    def side(times):
        return timing.Side("", lambda n: timing.Job(lambda: times[n], n), [1, 2, 4, 8, 16])

    assert timing.best_rate(side({1: 0.01, 2: 0.005, 4: 0.04, 8: 0.08}), 0) == (400, 2)
    assert timing.best_rate(side({1: 0.8, 2: 1.25}), 0) == (1.6, 2)


def test_the_policies_that_are_scaled_are_as_many_as_stated():
    (series,) = (series for series in scaling.SERIES if series.axis == "policies")
    for count in series.values:
        (model, *_) = series.job(count).run.args
        assert [policies.count for policies in model.wiring({}).policies.values()] == [count]


def test_a_new_process_reports_its_time_and_memory():
    found = fresh.first_call("tiny", "aif-jax", 1, 5)
    assert found.seconds > 0
    assert found.peak_bytes > 2**24  # more than a bare interpreter: the child was what was sampled


def test_the_command_writes_json_and_a_plot_and_overwrites_nothing(tmp_path, monkeypatch):
    rows = [
        suite.Row(n, "", "steps/s", 8e6, 4, "pymdp", 8e6 / r, 2, r)
        for n, r in ({"a": 2, "b": 8}.items())
    ]
    curve = [suite.Row("agents", "mpe", "steps/s", 10.0 * n, size=n) for n in (1, 10)]
    monkeypatch.setitem(suite.SECTIONS, "loops", suite.Section("Loops", lambda: rows))
    monkeypatch.setitem(suite.SECTIONS, "scaling", suite.Section("Scaling", lambda: curve))
    monkeypatch.setattr(
        suite, "best_rate", lambda side, _: timing.best_rate(side._replace(sizes=[2]), 0)
    )
    arguments = ["bench", "Loops", "scaling", "--model", "oddball", "--out", str(tmp_path)]

    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    assert "Geometric mean: 4.0×" in result.output
    saved = (tmp_path / "bench.json").read_text()
    (own,) = json.loads(saved)["sections"]["models"]
    assert (own["name"], own["agents"], own["ratio"]) == ("oddball", 2, None)
    assert (tmp_path / "bench.png").read_bytes().startswith(b"\x89PNG")

    again = CliRunner().invoke(app, arguments)
    assert again.exit_code == 2 and "holds other results" in again.output
    assert (tmp_path / "bench.json").read_text() == saved


def test_a_misspelt_section_gets_a_suggestion():
    result = CliRunner().invoke(app, ["bench", "scalling"])
    assert result.exit_code == 2 and "'scaling'" in result.output

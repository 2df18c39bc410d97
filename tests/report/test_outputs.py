import csv

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from sweeps.support import GRID, handmade, swept

import aif_jax as aif
from aif_jax.report import progress, style
from aif_jax.report.panels import Panels
from aif_jax.report.view import View, thinned
from aif_jax.sweeps.store import Store

UNIT = {"from": 0.1, "to": 1}
RULES = [{"name": "low", "when": "a < 1"}, {"name": "high"}]


def pixels_of(path, colour):
    """Return the (row, column) of each pixel that has a colour."""
    with Image.open(path) as image:
        return np.argwhere(
            (np.asarray(image)[..., :3] == np.multiply(to_rgb(colour), 255).round()).all(-1)
        )


def test_the_map_and_the_table_show_the_results_and_their_gaps(tmp_path):
    swept(tmp_path, shard=(0, 3))
    report = aif.write_report(tmp_path, formats=["PDF", "svg"])
    assert (report.missing_cells, "8 of 15 cells" in report.notes[0]) == (8, True)
    table, results = pd.read_csv(tmp_path / "summary.csv"), aif.open_results(tmp_path)
    assert table["regime"].tolist() == results["regime"].values.ravel().tolist()
    np.testing.assert_allclose(
        table["radius"], results["radius"].mean("agent").values.ravel(), atol=1e-6
    )
    assert ">missing<" in (tmp_path / "regimes.svg").read_text().replace("> ", ">")
    assert (tmp_path / "measures/wait.pdf").read_bytes().startswith(b"%PDF")
    assert tmp_path / "regimes.pdf" in aif.write_report(tmp_path).files
    # The small radii are at the left, and the large ones at the right.
    inner, outer = (pixels_of(tmp_path / "regimes.png", style.PALETTE[i]) for i in (0, 2))
    assert np.median(inner[:, 1]) < np.median(outer[:, 1])
    assert len(inner) / len(outer) == pytest.approx(1, abs=0.1)


def test_a_reused_figure_draws_each_measure_as_a_fresh_one_would(tmp_path):
    a, b = np.random.default_rng(0).random((2, 6, 2))
    grid = {"sweep": {"x": [0, 1, 2]}, "cases": [{}, {}]}
    for name, values in (("both", {"a": 100 * a, "b": b}), ("alone", {"b": b})):
        aif.write_report(handmade(tmp_path / name, values, **grid))
    both, alone = ((tmp_path / name / "measures/b.png").read_bytes() for name in ("both", "alone"))
    assert both == alone != (tmp_path / "both/measures/a.png").read_bytes()


@pytest.mark.parametrize(
    "design",
    [
        {"sweep": None},
        {"sweep": {"x": UNIT | {"points": 1 + 2**3, "scale": "log"}}},
        {"sweep": None, "sample": {"points": 16, "ranges": {"x": UNIT}}},
        {"sweep": {"z": [1, 2]}, "sample": {"points": 8, "ranges": {"x": UNIT, "y": UNIT}}},
        {"cases": [{"z": 1}, {"z": 2}], "sweep": GRID["sweep"] | {"noise": [0, 1]}, "regimes": []},
    ],
    ids=["one cell", "line", "sampled line", "sample by grid", "four axes and no regimes"],
)
def test_every_kind_of_design_has_a_report(tmp_path, design):
    report = swept(tmp_path, GRID | design | {"chunk_cells": None}, report=True).report
    assert all(path.exists() for path in report.files)
    assert (tmp_path / "regimes.png").exists() == ("regimes" not in design)
    assert len(pd.read_csv(tmp_path / "summary.csv")) == aif.open_results(tmp_path)["regime"].size
    assert sum(report.shares.values()) == pytest.approx(0 if "regimes" in design else 1)


def test_panels_hold_the_cells_that_their_axes_name(tmp_path):
    swept(tmp_path, changes={"noise": [0, 1]})
    store = Store.open(tmp_path)
    panels = Panels(store, ["noise", "x"])
    values = {
        name: panels.take(v[panels.view.cells], (2,)) for name, v in store.design.values.items()
    }
    assert values["noise"].tolist() == [[0, 1]] * 5
    assert values["x"][:, 0].tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert (values["y"] == 0.6).all()
    view = View(store, thinned({"x": 5, "y": 3, "noise": 2}, 18))
    assert store.design.values["x"][view.cells[:, 0, 0]].tolist() == [0, 0.5, 1]


def test_labels_stay_text_in_the_csv_and_the_figures(tmp_path):
    rules = [{"name": "=1+1", "when": "a < 1"}, {"name": "$\\broken{$"}]
    cases = [{"label": '@SUM(1), "x"'}, {"label": "-2"}]
    values = {"a": np.array([[0.0, 0], [2, 2]])}
    aif.write_report(handmade(tmp_path, values, rules, sweep={}, cases=cases, title="$^$ <b>"))
    with (tmp_path / "summary.csv").open() as file:
        rows = [(row["case"], row["regime"]) for row in csv.DictReader(file)]
    assert rows == [('\'@SUM(1), "x"', "'=1+1"), ("'-2", "$\\broken{$")]
    assert pd.read_csv(tmp_path / "thresholds.csv")["threshold"][0] == "'=1+1: a < 1"


def test_other_rules_go_to_another_folder_and_leave_the_store_alone(tmp_path):
    folder = handmade(tmp_path / "a", {"a": np.array([[0.0, 0], [2, 2]])}, RULES)
    for threshold, share in ((5, 1), (-5, 0)):
        rules = [{"name": "low", "when": f"a < {threshold}"}]
        assert aif.write_report(folder, rules=rules, out=tmp_path / "b").shares["low"] == share
    assert aif.open_results(folder)["regime"].values.tolist() == ["low", "high"]
    with pytest.raises(aif.InputError, match="other results"):
        aif.write_report(folder, out=handmade(tmp_path / "c", {"a": np.ones((1, 1))}))


def test_a_log_axis_has_plain_numbers(tmp_path):
    with style.figure(3, 2) as figure:
        figure.add_subplot().loglog([0.01, 10], [2, 6])
        (path,) = style.save(figure, tmp_path / "log", ["svg"])
    assert ">0.01<" in path.read_text() and "mathdefault" not in path.read_text()


def test_impossible_observations_are_pointed_out(tmp_path):
    folder = handmade(tmp_path, {"impossible_observations": np.array([[0.0, 0], [0, 3]])})
    assert "impossible in 1 of 2 cells" in aif.write_report(folder).notes[0]


def test_run_traces_the_agents_of_the_sweeps_cell(tmp_path):
    cell = aif.open_results(swept(tmp_path / "sweep").folder).sel(x=0.75, y=0.3)
    run = aif.run(tmp_path / "sweep", tmp_path / "run", {"x": 0.75, "agents": 2})
    assert run.params == {"x": 0.75, "y": 0.3}
    traced = run.traces["radius"].isel(time=slice(GRID["burn_in"], None)).mean("time")
    np.testing.assert_allclose(traced, cell["radius"][:2], rtol=1e-6)
    assert run.means["wait"] == pytest.approx(cell["wait"][:2].mean().item())
    assert [path.name for path in run.files] == ["traces.zarr", "timeline.png", "timeline_1.png"]
    with pytest.raises(aif.InputError, match="other results"):
        aif.run(tmp_path / "sweep", tmp_path / "run", {"x": 0.5, "agents": 2})


def test_progress_without_a_terminal_is_a_few_plain_lines(capsys, monkeypatch):
    clock = iter(range(0, 1000, 10))
    with monkeypatch.context() as patch:
        patch.setattr(progress.time, "monotonic", lambda: next(clock))
        display = progress.shown()
        display.start(1000, 200, "Simulating")
        for _ in range(7):
            display.advance(100)
    assert capsys.readouterr().err.splitlines() == [
        "Simulating: 1,000 agent-steps, 20% of them already stored.",
        "50% done, 0:00:50 left",
        "80% done, 0:00:20 left",
    ]

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from sweeps.support import GRID, TOY, assert_same_bits, finished_chunks, swept

import aif_jax as aif
from aif_jax.sweeps import moments
from aif_jax.sweeps.folder import Folder
from aif_jax.sweeps.store import Store

FORMAT_1 = Path(__file__).with_name("format_1")
STEPS_IN_A_CELL = GRID["agents"] * GRID["steps"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return swept(tmp_path_factory.mktemp("whole")).folder


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


def test_a_cell_holds_what_simulate_gives(whole):
    cell = aif.open_results(whole).sel(x=0.75, y=0.3)
    settings = {key: GRID[key] for key in ("agents", "steps", "burn_in")}
    alone = aif.simulate(aif.models.load(TOY), **settings, params={"x": 0.75, "y": 0.3})
    for name in ("radius", "heads", "wait"):
        np.testing.assert_allclose(cell[name], alone[name], rtol=1e-6)
    assert cell["regime"].item() == "outer"


def test_plain_xarray_opens_the_store(whole):
    stored = xr.open_zarr(whole / "results.zarr")
    assert stored["radius"].dims == ("cell", "agent")
    np.testing.assert_allclose(stored["mixture"].mean("agent"), stored.x + 2 * stored.y, rtol=1e-6)
    means = stored["statistics"].sel(statistic="mean", measure="wait")
    np.testing.assert_allclose(means, stored["wait"].mean("agent"), rtol=1e-6)
    assert stored["wait"].isnull().any()
    assert aif.models.from_description(json.loads(stored.attrs["model"])) == aif.models.load(TOY)
    assert json.loads(stored.attrs["config"])["steps"] == GRID["steps"]


def test_a_store_of_format_1_opens_whole(tmp_path):
    results = aif.open_results(FORMAT_1)
    assert results["regime"].values.tolist() == [["inner", "outer"], ["ring", "outer"]]
    assert results["case"].values.tolist() == ["low", "high"]
    assert results["mixture"].sel(case="high", x=1).values.tolist() == [2.25] * 3
    assert results["heads"].isel(case=0, x=0).values.tolist() == pytest.approx([0.55, 0.55, 0.5])
    assert aif.status(FORMAT_1).complete
    assert aif.write_report(FORMAT_1, out=tmp_path).shares["outer"] == 0.5


def test_a_later_format_is_refused(copy):
    zarr.open_group(copy / "results.zarr").attrs["format_version"] = 2
    with pytest.raises(aif.InputError, match=r"format 2. Upgrade"):
        aif.open_results(copy)


def test_an_unfinished_store_shows_its_gaps_and_resumes_only_them(whole, tmp_path):
    assert not swept(tmp_path, shard=(0, 2)).complete
    before, results = finished_chunks(tmp_path), aif.open_results(tmp_path)
    gaps = [False] * 4 + [True] * 4 + [False] * 4 + [True] * 3
    assert (results["regime"] == "missing").values.ravel().tolist() == gaps
    assert results["radius"].isnull().all("agent").values.ravel().tolist() == gaps
    assert (aif.status(tmp_path).cells_done, aif.status(tmp_path).complete) == (8, False)
    assert swept(tmp_path).agent_steps_simulated == 7 * STEPS_IN_A_CELL
    assert before.items() < finished_chunks(tmp_path).items()
    assert_same_bits(whole, tmp_path)
    assert swept(tmp_path).agent_steps_simulated == 0


def test_the_store_names_every_device_that_added_to_it(copy):
    here = aif.status(copy).device
    zarr.open_group(copy / "results.zarr").attrs["device"] = "another"
    swept(copy)
    assert aif.status(copy).device == "another"
    swept(copy, changes={"agents": 9}, extend=True)
    assert aif.status(copy).device == f"another; {here}"


def test_the_chunk_size_changes_no_bit(whole, tmp_path):
    assert_same_bits(whole, swept(tmp_path, changes={"chunk_cells": 7}).folder)


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("harm", [flip_a_bit, Path.unlink, lambda path: path.write_bytes(b"")])
@pytest.mark.parametrize("key", ["heads/c/1/0", "statistics/c/0/0/1", "x/c/0"])
def test_a_damaged_chunk_is_noticed_and_redone(whole, copy, harm, key):
    harm(copy / "results.zarr" / key)
    if key == "x/c/0":
        with pytest.raises(aif.InputError, match="damaged"):
            aif.open_results(copy)
    else:
        assert aif.status(copy).cells_done == 11
    if key == "heads/c/1/0":
        assert aif.status(copy).damaged == [1]
        with pytest.warns(UserWarning, match="damaged"):
            assert (aif.open_results(copy)["regime"] == "missing").sum() == 4
    assert swept(copy).agent_steps_simulated == (key != "x/c/0") * 4 * STEPS_IN_A_CELL
    assert_same_bits(whole, copy)


@pytest.mark.parametrize(
    ("changes", "extend", "message"),
    [
        ({"seed": 1}, True, "seed was 0 and is now 1"),
        ({"noise": 0.2}, True, "params.noise was not set and is now 0.2"),
        ({"measures.heads": "0.5"}, True, "model.measures.heads.value was"),
        ({"agents": 16}, False, "agents was 8 and is now 16. Use --extend"),
        ({"agents": 4}, True, "agents was 8 and is now 4"),
        ({"x.points": 6}, True, "the stored cell x=0.25, y=0 is not in the new design"),
        ({"noise": [0.1, 0.2]}, True, "the results sweep x, y, and this sweeps x, y, noise"),
    ],
)
def test_another_sweep_is_refused_by_its_difference(whole, copy, changes, extend, message):
    with pytest.raises(aif.InputError, match=message):
        swept(copy, changes=changes, extend=extend)
    assert_same_bits(whole, copy)


def test_a_reordered_model_is_refused_and_relabels_no_measure(whole, copy):
    model = aif.models.describe(aif.models.load(TOY))
    model["measures"] = dict(reversed(model["measures"].items()))
    with pytest.raises(aif.InputError, match=r"model.measures.\(order\) was"):
        swept(copy, GRID | {"model": model, "agents": 9}, extend=True)
    assert_same_bits(whole, copy)


def test_new_rules_or_a_reordered_file_simulate_nothing(whole, copy):
    reordered = GRID | {"sweep": dict(reversed(GRID["sweep"].items()))}
    rules = [{"name": "near", "when": "radius < 0.1"}]
    assert swept(copy, reordered, {"regimes": rules, "title": "New"}).agent_steps_simulated == 0
    results = aif.open_results(copy)
    assert set(results["regime"].values.ravel()) == {"near", "unclassified"}
    xr.testing.assert_equal(results["radius"], aif.open_results(whole)["radius"])
    assert xr.open_zarr(copy / "results.zarr").attrs["config"] == results.attrs["config"]


@pytest.mark.parametrize("store", ["agents", "cells"])
def test_extending_computes_only_what_is_new(tmp_path, store):
    config, grown = GRID | {"store": store}, {"x.points": 9, "y": [0.6, 0.9, 0, 0.3], "agents": 11}
    old = aif.open_results(swept(tmp_path / "grown", config).folder)
    outcome = swept(tmp_path / "grown", config, grown, extend=True)
    assert outcome.agent_steps_simulated == (9 * 4 * 11 - 15 * 8) * GRID["steps"]
    swept(tmp_path / "fresh", config, grown)
    xr.testing.assert_allclose(
        *(aif.summarise(tmp_path / n) for n in ("grown", "fresh")), atol=1e-6
    )
    if store == "agents":
        kept = aif.open_results(outcome.folder)["radius"].sel(old.coords)
        np.testing.assert_array_equal(kept, old["radius"])


def test_a_sobol_sample_extends_to_twice_its_points(tmp_path):
    ranges = {name: {"from": 0, "to": 1} for name in "xy"}
    config = GRID | {"sweep": None, "sample": {"points": 16, "ranges": ranges}}
    swept(tmp_path, config)
    outcome = swept(tmp_path, config, {"sample.points": 32}, extend=True)
    assert outcome.agent_steps_simulated == 16 * STEPS_IN_A_CELL
    results = aif.open_results(tmp_path)
    np.testing.assert_allclose(results["mixture"][:, 0], results.x + 2 * results.y, rtol=1e-6)


def test_a_kill_in_the_middle_of_a_swap_loses_nothing(whole, copy):
    (copy / "results.zarr").rename(copy / ".aif-jax/replaced")
    (copy / ".aif-jax/staged").mkdir()
    assert swept(copy).agent_steps_simulated == 0
    assert_same_bits(whole, copy)


def test_a_reader_never_mixes_a_store_with_its_extension(copy):
    reader = Store.open(copy)
    swept(copy, changes={"x.points": 9}, extend=True)
    with pytest.raises(aif.SweepError, match="extended or moved"):
        reader.read(0)


def test_a_folder_in_use_refuses_a_second_sweep_and_an_extension(copy):
    with Folder(copy).hold("shard-0-of-2"):
        assert aif.status(copy).working == ["shard-0-of-2"]
        assert swept(copy, shard=(1, 2)).complete
        for options in ({}, {"shard": (0, 2)}):
            with pytest.raises(aif.InputError, match="another command"):
                swept(copy, **options)
        with pytest.raises(aif.InputError, match="another command"):
            swept(copy, changes={"agents": 9}, shard=(1, 2), extend=True)


@pytest.mark.parametrize("name", ["summary.csv", "results.zarr/theirs", "traces.zarr/theirs"])
def test_other_results_are_never_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("theirs")
    before = sorted(tmp_path.rglob("*"))
    for write in (swept, lambda out: aif.run(GRID, out)):
        with pytest.raises(aif.InputError, match=r"other results|not an aif-jax store"):
            write(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_sweep_too_big_for_the_disk_is_refused_before_it_starts(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(aif.InputError, match=r"of disk, and .* has 1.0 MB free"):
        swept(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_full_disk_is_named_and_loses_no_finished_chunk(whole, tmp_path, monkeypatch):
    write = zarr.Array.__setitem__

    def fill_up(array, selection, values):
        if array.basename == "heads" and selection.start == 8:
            raise OSError(28, "No space left on device")
        write(array, selection, values)

    with monkeypatch.context() as patch:
        patch.setattr(zarr.Array, "__setitem__", fill_up)
        with pytest.raises(aif.SweepError, match=r"chunk 2 failed: .* No space left.* resume"):
            swept(tmp_path)
    assert (aif.status(tmp_path).chunks_done, list(aif.status(tmp_path).failed)) == (2, [2])
    assert swept(tmp_path).agent_steps_simulated == 7 * STEPS_IN_A_CELL
    assert aif.status(tmp_path).failed == {}
    assert_same_bits(whole, tmp_path)


def test_schedules_and_added_measures_reach_the_simulation(tmp_path):
    schedule = {"x": {"at": [0, 14], "values": [0, 1]}}
    swept(tmp_path, GRID | {"sweep": None, "schedules": schedule, "measures": {"now": "x"}})
    cell = aif.summarise(tmp_path)
    assert (cell["now"].item(), cell["unsettled"].item()) == (0.5, True)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32), st.integers(1, 9), st.integers(1, 9))
def test_merged_statistics_are_those_of_all_the_agents(seed, first, second):
    rng = np.random.default_rng(seed)
    values, drift = rng.normal(100, 1, (2, first + second, 20))
    values[rng.random(values.shape) < 0.5] = np.nan
    parts = [moments.of(values[s], drift[s], True) for s in (slice(first), slice(first, None))]
    merged, known = moments.merged(*parts), np.ma.masked_invalid(values)
    np.testing.assert_allclose(merged, moments.of(values, drift, True), atol=1e-9)
    np.testing.assert_allclose(merged[moments.VARIANCE], known.var(0).filled(np.nan), atol=1e-9)

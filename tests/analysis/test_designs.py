"""Sobol indices and refinement, on a model whose answers are known."""

import numpy as np
import pytest
from sweeps.support import GRID, assert_same_bits, swept

import aif_jax as aif
from aif_jax.sweeps.session import Session

UNIT = {"from": 0, "to": 1}
FINE = GRID | {"sweep": {name: UNIT | {"points": 66} for name in "xy"}, "chunk_cells": None}
FINE |= {"agents": 2}


def test_sobol_indices_match_the_variances(tmp_path):
    sample = {"method": "sensitivity", "points": 512, "ranges": dict.fromkeys("xyz", UNIT)}
    config = FINE | {"sweep": None, "sample": sample, "measures": {"product": "x * y"}}
    swept(tmp_path, config, report=True)
    indices = aif.sobol_indices(tmp_path)
    exact = {
        "first_order": {"mixture": [0.2, 0.8, 0], "product": [3 / 7, 3 / 7, 0]},
        "total_order": {"mixture": [0.2, 0.8, 0], "product": [4 / 7, 4 / 7, 0]},
    }
    for order, by_measure in exact.items():
        for measure, expected in by_measure.items():
            found = indices.sel(measure=measure)
            np.testing.assert_allclose(found[order], expected, atol=0.02)
            assert (found[f"{order}_low"] <= np.add(expected, 1e-9)).all()
            assert (found[f"{order}_high"] >= np.subtract(expected, 1e-9)).all()
            assert (found[f"{order}_high"] - found[f"{order}_low"] < 0.3).all()
    assert indices["total_order"].sel(measure="heads").isnull().all()
    assert (tmp_path / "sensitivity.png").exists()


@pytest.fixture(scope="module")
def refined(tmp_path_factory):
    return swept(tmp_path_factory.mktemp("refined"), FINE | {"refine": {}}, report=True)


def test_refinement_draws_the_dense_map_for_a_fraction_of_the_work(refined, tmp_path):
    dense = swept(tmp_path, FINE)
    regimes = aif.open_results(dense.folder)["regime"]
    results = aif.open_results(refined.folder)
    np.testing.assert_array_equal(results["regime"], regimes)
    assert refined.agent_steps_simulated < dense.agent_steps_simulated / 4
    assert refined.report.shares["ring"] == pytest.approx((regimes == "ring").mean().item())
    assert (results["radius"].notnull().all("agent") == (results["agents_done"] == 2)).all()
    assert aif.status(refined.folder).complete


def test_refinement_resumes_where_it_stopped(refined, tmp_path, monkeypatch):
    fill = Session.fill

    def stop_in_a_later_round(session, *label):
        if session.store.header.refinement_round >= 4:
            raise KeyboardInterrupt
        fill(session, *label)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Session, "fill", stop_in_a_later_round)
        swept(tmp_path, FINE | {"refine": {}})
    assert not aif.status(tmp_path).complete
    resumed = swept(tmp_path, FINE | {"refine": {}})
    assert 0 < resumed.agent_steps_simulated < refined.agent_steps_simulated
    assert_same_bits(refined.folder, tmp_path)

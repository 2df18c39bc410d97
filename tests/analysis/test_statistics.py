import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sweeps.support import handmade

import aif_jax as aif
from aif_jax.analysis.regimes import Rules
from aif_jax.analysis.summary import Summary
from aif_jax.generative.description import Regime
from aif_jax.sweeps.store import Store

SPLIT = [{"name": "low", "when": "a < 0"}, {"name": "high"}]


def noise(*shape, seed=0):
    """Normal values, with a mean of exactly 0 and a deviation of exactly 1 in each row."""
    return stats.zscore(np.random.default_rng(seed).normal(size=shape), axis=-1, ddof=1)


@pytest.mark.parametrize("store", ["agents", "cells"])
def test_only_a_ratio_may_leave_agents_out(tmp_path, store):
    values = noise(4, 10) + 5
    values[1, 3], values[2] = np.nan, np.nan
    handmade(tmp_path, {"a": values, "r": values}, SPLIT, ratios=["r"], store=store)
    summary, known = aif.summarise(tmp_path), np.ma.masked_invalid(values)
    np.testing.assert_allclose(summary["a"], values.mean(1), rtol=1e-6)
    np.testing.assert_allclose(summary["r"], known.mean(1).filled(np.nan), rtol=1e-6)
    errors = known.std(1, ddof=1) / np.sqrt(known.count(1))
    np.testing.assert_allclose(summary["r_se"], errors.filled(np.nan), rtol=1e-5)
    assert summary["regime"].values.tolist() == ["high", "invalid", "invalid", "high"]
    by_ratio = aif.summarise(tmp_path, rules=[{"name": "big", "when": "r > 1"}])
    assert by_ratio["probability_big"].values.tolist() == [1, 1, 0, 1]


@pytest.mark.parametrize(("agents", "store"), [(100, "agents"), (100, "cells"), (5000, "agents")])
def test_a_regimes_probability_follows_the_normal_curve(tmp_path, agents, store):
    distances = np.array([-6, -1, 0.01, 1, 6])
    values = noise(5, agents) + distances[:, None] / np.sqrt(agents)
    summary = aif.summarise(handmade(tmp_path, {"a": values}, SPLIT, store=store))
    np.testing.assert_allclose(summary["probability_high"], stats.norm.cdf(distances), atol=0.1)
    np.testing.assert_allclose(summary["probability_high"] + summary["probability_low"], 1)
    np.testing.assert_allclose(summary["confidence"], stats.norm.cdf(abs(distances)), atol=0.1)


def test_cells_that_share_their_noise_move_together(tmp_path):
    def interval(name, values):
        store = Store.open(handmade(tmp_path / name, {"a": values + 1e-3}, SPLIT))
        summary = Summary(store, Rules.of(store.outline))
        list(summary)
        return summary.share_intervals()["low"]

    assert interval("shared", np.tile(noise(50), (400, 1))) == (0, 1)
    np.testing.assert_allclose(interval("apart", noise(400, 50)), [0.45, 0.55], atol=0.03)


def test_one_agent_gives_no_error_and_no_probability(tmp_path):
    summary = aif.summarise(handmade(tmp_path, {"a": np.ones((2, 1))}, SPLIT))
    assert summary[["a_se", "confidence"]].to_dataarray().isnull().all()
    assert summary["regime"].values.tolist() == ["high", "high"]


def test_a_mean_cannot_hide_a_split_population(tmp_path):
    rules = [{"name": "low", "when": "a < -1"}, {"name": "mid", "when": "a < 1"}, {"name": "high"}]
    cell = aif.summarise(handmade(tmp_path, {"a": np.array([[-3.0, 2, 2, -2, 2]])}, rules)).isel(
        x=0
    )
    assert cell["regime"] == "mid"
    shares = [cell[f"agent_share_{name}"].item() for name in ("low", "mid", "high")]
    assert shares == pytest.approx([0.4, 0, 0.6])


def test_halves_are_flagged_only_for_a_clear_and_material_difference(tmp_path):
    values = np.full((1002, 32), 10.0)
    drift = np.random.default_rng(0).normal(size=values.shape)
    drift[0] += 1.5
    drift[1] = 1e-3
    flags = aif.summarise(handmade(tmp_path, {"a": values}, drift=drift))["unsettled"].values
    assert (flags[0], flags[1], flags[2:].sum() <= 4) == (True, False, True)
    tied = handmade(tmp_path / "two", {"a": values[:2, :2]}, drift=np.ones((2, 2)))
    assert not aif.summarise(tied)["unsettled"].any()


@pytest.mark.parametrize(
    ("rule", "margin"),
    [
        ("a < 0.8", 0.3),
        ("a >= 0.8", -0.3),
        ("a > 0.9 or b > 2.1", -0.1),
        ("a < 0.6 and b < 9", 0.1),
        ("not 0.3 < a < 1", -0.2),
    ],
)
def test_a_margin_is_the_change_that_would_flip_the_rule(rule, margin):
    margins = Rules([Regime(name="r", when=rule)]).margins({"a": np.array(0.5), "b": np.array(2.0)})
    assert margins["r"] == pytest.approx(margin)


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 999), st.sampled_from(["<", "<=", ">", ">=", "=="]))
def test_threshold_shares_equal_classifying_again(tmp_path_factory, seed, sign):
    a, b = np.random.default_rng(seed).integers(-4, 5, (2, 40, 1)) / 4
    rules = [{"name": "one", "when": f"a {sign} 0.25"}, {"name": "two", "when": "-0.5 < b < a"}]
    folder = handmade(tmp_path_factory.mktemp("t"), {"a": a, "b": b}, rules)
    shares = aif.threshold_shares(folder)
    assert shares["threshold"].values.tolist() == [f"one: a {sign} 0.25", "two: -0.5 < b"]
    compare = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
    for moved, curve in enumerate(shares):
        for point in curve:
            at = [0.25, -0.5]
            at[moved] = np.float32(point["value"].item())
            one = compare.get(sign, np.equal)(a, at[0])
            two = ~one & (at[1] < b) & (b < a)
            np.testing.assert_allclose(point, [one.mean(), two.mean(), (~one & ~two).mean()])


def test_rules_from_a_file_are_checked_against_the_stored_measures(tmp_path):
    folder, rules = handmade(tmp_path / "out", {"alpha": np.ones((2, 2))}), tmp_path / "rules.yaml"
    rules.write_text("regimes:\n  - {name: big, when: alpha > 0}")
    assert aif.open_results(folder, rules=rules)["regime"].values.tolist() == ["big", "big"]
    rules.write_text("regimes:\n  - {name: big, when: alfa > 0}")
    with pytest.raises(aif.InputError, match=r"rules.yaml:2: regimes.0.when: .* 'alpha'"):
        aif.open_results(folder, rules=rules)


def test_pairing_cancels_the_noise_that_two_sweeps_share(tmp_path):
    shared, own = noise(3, 16), noise(3, 16, seed=1) / 100
    first = handmade(tmp_path / "a", {"a": shared})
    second = handmade(tmp_path / "b", {"a": (shared + own + 0.5)[:2]})
    paired = aif.compare(first, second)
    assert (paired.attrs["paired"], paired["x"].values.tolist()) == (1, [0, 1])
    np.testing.assert_allclose(
        paired[["a", "a_se"]].to_dataarray().T, [[0.5, 0.0025]] * 2, rtol=1e-4
    )
    unpaired = aif.compare(first, handmade(tmp_path / "c", {"a": shared}, seed=1))
    assert unpaired.attrs["paired"] == 0
    np.testing.assert_allclose(unpaired["a_se"], np.sqrt(2) / 4, rtol=1e-5)
    with pytest.raises(aif.InputError, match="no cell in common"):
        aif.compare(first, handmade(tmp_path / "d", {"a": shared}, sweep={"x": [7, 8, 9]}))

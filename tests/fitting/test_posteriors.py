"""Priors, samplers and what is said about their results."""

import numpy as np
import pandas as pd
import pytest
from fitting.support import (
    LOGNORMAL,
    POINT,
    SESSION,
    cued,
    cued_log_likelihood,
    cued_table,
    enumerated,
)
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import aif_jax as aif
from aif_jax.analysis.fitting import comparison, importance
from aif_jax.analysis.fitting.priors import Prior, Space
from aif_jax.generative.description import Parameter

TABLE = cued_table([0.4, 1.0, 2.5], [0.3, 0.5, 0.8], [200, 40, 200])
LEVELS = (np.arange(400) + 0.5) / 400


@pytest.mark.parametrize(
    ("keys", "limits", "expected"),
    [
        ({"prior": "lognormal", "median": 2, "sigma": 0.5}, {}, stats.lognorm(0.5, scale=2)),
        ({"prior": "normal", "mean": 1, "sd": 2}, {"min": 0}, stats.truncnorm(-0.5, np.inf, 1, 2)),
        ({"prior": "normal", "mean": 0, "sd": 1, "min": 1, "max": 2}, {}, stats.truncnorm(1, 2)),
        ({"prior": "uniform", "min": -1, "max": 3}, {}, stats.uniform(-1, 4)),
        ({"prior": "loguniform", "min": 0.1, "max": 10}, {}, stats.loguniform(0.1, 10)),
        ({"prior": "beta", "a": 2, "b": 5}, {"min": 0, "max": 1}, stats.beta(2, 5)),
        ({"prior": "gamma", "shape": 3, "rate": 2}, {}, stats.gamma(3, scale=0.5)),
    ],
)
def test_a_standard_normal_score_becomes_a_draw_from_the_prior(keys, limits, expected):
    space = Space({"x": Prior(**keys).quantiles(Parameter(default=1, **limits))})
    scores = special.ndtri(LEVELS)[:, None]
    values = space.values(scores)["x"]
    np.testing.assert_allclose(values, expected.ppf(LEVELS), rtol=1e-4, atol=1e-5)
    slopes = stats.norm.pdf(scores[:, 0]) / expected.pdf(values)
    np.testing.assert_allclose(space.slopes(scores)[:, 0], slopes, rtol=2e-3)


@given(
    st.integers(1, 4), st.sampled_from([0.01, 0.1, 1]), st.sampled_from([0, 1]), st.integers(0, 99)
)
def test_sampling_finds_a_gaussian_posterior_and_its_evidence_through_noise(
    size, width, noise, seed
):
    rng = np.random.default_rng(seed)
    seen = rng.normal(size=size)

    def evaluate(members, points, first):
        exact = stats.norm.logpdf(seen, points, width).sum(-1)
        return exact + noise * rng.normal(size=exact.shape) - noise**2 / 2

    pool = importance.Pool.empty(np.zeros(1, int), np.ones(1, np.uint32), size)
    ((_, points, log_weights),) = importance.sample(pool, [], evaluate, 400, 32000, [seed])
    mean, covariance = importance.moments(points, importance.normalised(log_weights))
    sd = width / np.hypot(1, width)
    np.testing.assert_allclose(mean[0], seen / (1 + width**2), atol=0.2 * sd)
    np.testing.assert_allclose(np.sqrt(np.diag(covariance[0])), sd, rtol=0.2)
    evidence = special.logsumexp(log_weights) - np.log(log_weights.size)
    assert evidence == pytest.approx(stats.norm.logpdf(seen, 0, np.hypot(1, width)).sum(), abs=0.25)


def assert_matches_quadrature(posterior, tolerance):
    gammas, habits = stats.lognorm(0.6).ppf(LEVELS), stats.beta(3, 3).ppf(LEVELS)
    for name, rows in TABLE.groupby("participant"):
        own, logs = (
            posterior.sel(participant=name),
            cued_log_likelihood(rows, gammas[:, None], habits),
        )
        evidence = special.logsumexp(logs) - np.log(logs.size)
        assert own["log_evidence"] == pytest.approx(evidence, abs=0.06)
        for parameter, grid, other in (("gamma_G", gammas, 1), ("habit", habits, 0)):
            weights, found = special.softmax(logs).sum(other), own.sel(parameter=parameter)
            expected = np.interp([0.05, 0.5, 0.95], weights.cumsum() - weights / 2, grid)
            ends = [found[key] for key in ("low", "estimate", "high")]
            np.testing.assert_allclose(ends, expected, atol=tolerance * float(found["sd"]))
            assert found["draws"].mean() == pytest.approx(
                weights @ grid, abs=tolerance * float(found["sd"])
            )


@pytest.fixture(scope="module")
def fitted():
    return aif.fit(cued(), TABLE, progress=False)


def test_estimates_intervals_and_evidence_match_quadrature(fitted):
    assert_matches_quadrature(fitted.posterior, 0.25)
    assert fitted.warnings == []


def test_nuts_matches_quadrature():
    posterior = aif.fit(cued(method="nuts", effective_points=400), TABLE, progress=False).posterior
    assert_matches_quadrature(posterior, 0.25)
    assert posterior["r_hat"].max() < 1.02


def test_a_filtered_posterior_matches_enumeration():
    fixed = {name: value for name, value in POINT.items() if name != "gamma_A2"}
    changes = {f"params.{name}": value for name, value in fixed.items()}
    changes |= {"effective_points": 1000, "particles": 32}
    rows = SESSION[:5]
    found = aif.fit("go_no_go_probes", rows, overrides=changes, progress=False).posterior
    gammas = stats.lognorm(0.7).ppf((np.arange(60) + 0.5) / 60)
    logs = np.array([enumerated(rows, **fixed, gamma_A2=gamma) for gamma in gammas])
    weights = special.softmax(logs)
    assert found["log_evidence"].item() == pytest.approx(
        special.logsumexp(logs) - np.log(60), abs=0.08
    )
    median = np.interp(0.5, weights.cumsum() - weights / 2, gammas)
    assert median > 1.3  # the data do move it from the prior's 1
    assert found["estimate"].item() == pytest.approx(median, rel=0.08)


def test_predictions_are_set_beside_the_shares_in_the_data(fitted):
    rows = fitted.predictive.query("by == 'cue' and answer == 'right'").set_index("part")
    observed = (TABLE["key"] == "right").groupby(TABLE["cue"]).mean()
    np.testing.assert_allclose(rows["observed"], observed[rows.index])
    assert rows["observed"].between(rows["low"], rows["high"]).all()
    assert rows.loc["left", "high"] < rows.loc["right", "low"]


def test_gamma_G_and_the_scale_of_C_are_called_nearly_confounded():
    found = aif.fit(cued(fit={"gamma_G": LOGNORMAL, "win": LOGNORMAL}), TABLE, progress=False)
    assert any("gamma_G and win are nearly confounded" in text for text in found.warnings)


def test_participants_whom_the_model_cannot_explain_are_named():
    table = TABLE.copy()
    contrary = table["participant"] == "p0"
    table.loc[contrary, "key"] = table["cue"].map({"left": "right", "right": "left"})
    table.loc[table["participant"] == "p1", "key"] = None
    found = aif.fit(cued(), table, progress=False)
    assert "Random guessing explains the data better: p0." in found.warnings
    assert "The data push gamma_G to the edge of its prior: p0." in found.warnings
    assert "No responses, so the estimates are the prior's: p1." in found.warnings
    assert found.posterior["estimate"].sel(participant="p1").values == pytest.approx(
        [1, 0.5], abs=0.08
    )


def test_an_impossible_outcome_is_flagged_and_the_others_are_fitted():
    config = cued(columns=cued()["columns"] | {"pay": {"observation": "pay", "step": 1}})
    table = TABLE.assign(pay=np.where(TABLE["cue"] == TABLE["key"], "won", "lost"))
    table.loc[210, "pay"] = {"won": "lost", "lost": "won"}[table.loc[210, "pay"]]
    found = aif.fit(config, table, progress=False)
    assert found.warnings == ["Outcomes that the model calls impossible: p1."]
    assert_matches_quadrature(found.posterior, 0.25)


def test_intervals_cover_the_truth_as_often_as_they_say():
    found = aif.recover(cued(design={"participants": 400, "trials": 200}), progress=False)
    assert found.summary["coverage"].between(0.85, 0.95).all()
    assert (found.summary["r"] > 0.9).all()
    assert found.data.groupby("participant").size().tolist() == [200] * 400


def test_model_frequencies_count_clear_winners_and_shrug_off_an_outlier():
    evidence = pd.DataFrame({"a": [0] * 9 + [-1000], "b": [-30] * 9 + [0]}, dtype=float)
    table = comparison.compared(evidence)
    assert table["log_bayes_factor"].tolist() == [-730, 0]
    np.testing.assert_allclose(table["frequency"], [10 / 12, 2 / 12], atol=1e-6)
    assert table.loc["a", "exceedance"] == pytest.approx(stats.beta(10, 2).sf(0.5), abs=0.002)

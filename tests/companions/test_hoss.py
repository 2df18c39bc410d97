"""HOSS, against its author's program and against SciPy's densities."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy, multivariate_normal

import aif_jax as aif
from aif_jax.models.hoss import infer, perceive

MEANS = [[0.5, 1.5], [1.5, 0.5], [0.5, 0.5]]


def densities(x, means, covariances):
    pairs = zip(means, covariances, strict=True)
    return np.stack([multivariate_normal(*pair).pdf(x) for pair in pairs], -1)


@pytest.mark.parametrize("name", ["fig3", "fig4"])
def test_inference_matches_the_authors(reference, name):
    given = reference("hoss")["sets"][name]
    for case in given["cases"]:
        found = infer(given["X"], given["mu"], given["Sigma"], case["Aprior"], case["Wprior"])
        ours = (found.content, found.awareness, found.kl_content, found.kl_awareness)
        for values, key in zip(ours, ("post_W", "post_A", "KL_W", "KL_A"), strict=True):
            np.testing.assert_allclose(values, case[key], 0, 1e-5, err_msg=key)


def test_figures_5a_and_5b(reference, reproduced):
    expected, table = reference("hoss")["fig5ab"], reproduced("hoss", 256)["updates"]
    for row in table.itertuples():
        assert row.kl_content == pytest.approx(expected[f"KL_W_{row.report}"], abs=1e-5)
        assert row.kl_awareness == pytest.approx(expected[f"KL_A_{row.report}"], abs=1e-5)


def test_figure_5c_within_sampling_error(reference, reproduced):
    theirs, ours = reference("hoss")["fig5c"], reproduced("hoss", 256)["masking"]
    np.testing.assert_allclose(ours["gamma"], theirs["gamma"])
    keys = {"hit_rate": "prob_y"} | {
        f"kl_{name}_{report}": f"KL_{letter}_{answer}"
        for name, letter in (("content", "w"), ("awareness", "A"))
        for report, answer in (("seen", "yes"), ("unseen", "no"))
    }
    for name, key in keys.items():
        error = ours[f"{name}_se"] * (1 + 256 / 30) ** 0.5  # ours, and that of their 30 subjects
        assert (abs(ours[name] - theirs[f"all_{key}"]) < 3.5 * error).all(), name


def test_many_contents_with_a_full_covariance_each():
    rng = np.random.default_rng(0)
    x, means, roots = (
        rng.normal(size=(7, 6, 3)),
        rng.normal(size=(5, 3)),
        rng.normal(size=(5, 3, 3)),
    )
    covariances, shown = roots @ roots.mT + np.eye(3), rng.dirichlet(np.ones(4))
    p_present = rng.uniform(size=6)
    found = infer(x, means, covariances, p_present, p_content=shown)

    prior = np.column_stack([np.outer(p_present, shown), 1 - p_present])
    joint = prior * densities(x, means, covariances)
    content = joint / joint.sum(-1, keepdims=True)
    np.testing.assert_allclose(found.content, content, 1e-9)
    np.testing.assert_allclose(found.seen, 1 - content[..., -1], 1e-9)
    np.testing.assert_allclose(found.confidence, content[..., :-1].max(-1), 1e-9)
    np.testing.assert_allclose(found.log_evidence, np.log(joint.sum(-1)), 1e-9)
    np.testing.assert_allclose(found.kl_content, entropy(content, prior[None], axis=-1), 1e-7)


def test_the_two_dimensional_state():
    x, covariance = [0.3, 2.5], np.array([[1, 0.4], [0.4, 2]])
    by_eyes = [densities(x, MEANS, [covariance / gain] * 3) for gain in (0.1, 1)]
    joint = np.array([[0.7], [0.3]]) * by_eyes * [0.25, 0.25, 0.5] @ [[0, 1], [0, 1], [1, 0]]
    found = infer(x, MEANS, covariance, p_open=[0.3, 0], closed_precision=0.1)
    np.testing.assert_allclose(found.joint[0], joint / joint.sum(), 1e-9)
    assert found.seen[1] == 0


@given(st.floats(-1e4, 1e4), st.floats(-1e4, 1e4), st.floats(0, 1), st.floats(0, 1))
def test_any_sample_and_prior_gives_a_distribution(x1, x2, p_present, p_first):
    found = infer([x1, x2], MEANS, 1, p_present, p_first)
    assert found.content.sum() == pytest.approx(1)
    assert found.kl_content >= found.kl_awareness - 1e-9 >= -1e-9
    assert found.seen == p_present or 0 < p_present < 1


def test_gradients_are_finite_where_a_content_is_ruled_out():
    def log_evidence(x, prior):
        one = jnp.ones(1)
        return perceive(x, jnp.array(MEANS).T, jnp.eye(2)[..., None], prior, one, one).log_evidence

    slopes = jax.jit(jax.grad(log_evidence, (0, 1)))(jnp.zeros(2), jnp.array([1.0, 0, 0]))
    np.testing.assert_allclose(slopes[0], MEANS[0], 1e-6)
    assert np.isfinite(slopes[1]).all()


def test_simulated_trials_match_the_masking_experiment(reproduced):
    expected = reproduced("hoss", 256)["masking_in_full"]
    params = {"gamma": np.repeat(expected["gamma"].values, 256)}
    found = aif.simulate(aif.models.builtin("hoss"), 600, params=params).groupby("gamma").mean()
    updates = [name for name in found if name.startswith("kl_") and name.endswith("seen")]
    assert len(updates) == 4
    columns = {name: f"{name}_pooled" for name in updates}
    for name in ("hit_rate", "false_alarm_rate", *updates):
        column = columns.get(name, name)
        error = 2**0.5 * expected[f"{column}_se"]
        assert (abs(found[name].values - expected[column]) < 4 * error).all(), name


def test_a_trial_with_eyes_is_drawn_and_judged_as_described():
    params = {"gamma": 4, "correlation": 0.6, "cue_accuracy": 1, "closed_precision": 0.25}
    trace = aif.simulate(aif.models.builtin("hoss_eyes"), 20_000, params=params, trace=True)
    run = {name: values.values[0] for name, values in trace.items()}
    covariance, eyes = np.array([[1, 0.6], [0.6, 1]]) / 2, run["state_eyes"]
    errors = run["x"] - np.array(MEANS)[run["state_content"]]
    for state, gain in enumerate((0.25, 1)):
        np.testing.assert_allclose(np.cov(errors[eyes == state].T), covariance / gain, 0.06)
    expected = infer(run["x"], MEANS, covariance, p_open=eyes, closed_precision=0.25)
    np.testing.assert_allclose(run["belief_content"], expected.content, atol=1e-4)
    assert not run["seen_with_closed_eyes"].any()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x": [1, 2, 3]}, "2 features"),
        ({"x": [1, np.nan]}, r"x: entry \[1\] is nan"),
        ({"x": np.empty((0, 2))}, "no samples"),
        ({"means": [[1, 2]]}, "a last for absent"),
        ({"covariance": [[1, 2], [2, 1]]}, "positive definite"),
        ({"covariance": [[1, 0.5], [0, 1]]}, "symmetric"),
        ({"covariance": [1, 1]}, "expected one number"),
        ({"covariance": 0}, "above 0"),
        ({"p_present": 1.5}, "from 0 to 1"),
        ({"p_first": 0.5, "p_content": [0.5, 0.5]}, "either"),
        ({"p_content": [0.2, 0.3, 0.5]}, "2 contents"),
        ({"p_open": 0.5}, "give both"),
        ({"x": np.ones((3, 2)), "p_present": [0.1, 0.2]}, "do not match"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(aif.InputError, match=message):
        infer(**{"x": [1, 2], "means": MEANS} | changes)

"""The amortised agent, against closed forms for linear-Gaussian models."""

import equinox as eqx
import jax
import numpy as np
import pytest
from scipy.stats import multivariate_normal

import aif_jax as aif
from aif_jax.models import amortised

RNG = np.random.default_rng(0)
LOADINGS, OFFSET, NOISE = 30 * RNG.normal(size=(6, 2)), 1000 * RNG.normal(size=6), np.arange(10, 16)
WORLD = multivariate_normal(OFFSET, LOADINGS @ LOADINGS.T + np.diag(NOISE**2))
TAUGHT, NEW = WORLD.rvs(2**14, RNG), WORLD.rvs(1024, RNG)


def train(**settings):
    return amortised.train(TAUGHT, 2, **{"agents": 4, "depth": 0} | settings)


def exact(agent):
    """Return the agent's own evidence, and its posterior's gain and covariance."""
    W, offset, noise = (np.float64(part) for part in amortised.LinearGaussian.believed_by(agent))
    covariance = np.linalg.inv(np.eye(2) + W.T / noise**2 @ W)
    evidence = multivariate_normal(offset, W @ W.T + np.diag(noise**2))
    return evidence, covariance @ W.T / noise**2, covariance


def test_the_trained_bound_is_within_five_hundredths_of_the_worlds_evidence():
    bounds = amortised.evaluate(train(), NEW)
    gaps = WORLD.logpdf(NEW).mean() - bounds["bound"].mean("observation")
    assert (abs(gaps) < 0.05).all()


def test_refinement_and_importance_weights_narrow_an_early_gap():
    ensemble = train(steps=100)
    bounds = amortised.evaluate(ensemble, NEW).mean("observation")
    gaps = -bounds + np.array([exact(ensemble.agent(i))[0].logpdf(NEW).mean() for i in range(4)])
    assert (gaps["bound"] > 0.03).all()
    assert (abs(gaps["refined_bound"]) < gaps["bound"] / 10).all()
    assert (abs(gaps["importance_bound"]) < gaps["bound"] / 3).all()


def test_the_exact_posterior_makes_every_bound_exact_and_is_where_refinement_ends():
    agent, x = train(steps=100).agent(0), NEW[0]
    evidence, gain, covariance = exact(agent)
    posterior = amortised.Guess(gain @ (x - evidence.mean), np.linalg.cholesky(covariance))
    noise = np.random.default_rng(1).normal(size=(50_000, 2))

    @eqx.filter_jit
    def measure(agent, guess, noise):
        refined = amortised.refine(agent, x, agent.recognise(x), noise[:400].reshape(100, 4, 2))
        F = amortised.free_energy(agent, x, guess, noise)
        return amortised.importance_bound(agent, x, guess, noise[:3]), F, refined

    bound, F, refined = measure(agent, posterior, noise)
    assert bound == pytest.approx(evidence.logpdf(x), abs=1e-3)
    assert -F.value == pytest.approx(evidence.logpdf(x), abs=0.02)
    np.testing.assert_allclose(refined.mean, posterior.mean, atol=1e-3)
    np.testing.assert_allclose(refined.root, posterior.root, atol=1e-3)


def test_each_agent_of_an_ensemble_learns_alone():
    rates = np.array([0.02, 0.02, 0.02, 0])
    same, mixed = train(steps=300).free_energy, train(steps=300, learning_rate=rates).free_energy
    assert same.shape == (4, 300)
    np.testing.assert_array_equal(same[:3], mixed[:3])
    assert (same[0] != same[1]).all()
    assert mixed[3, -50:].mean() > same[3, -50:].mean() + 1


def test_hidden_layers_beat_every_linear_model_on_a_curve():
    rng = np.random.default_rng(2)
    z = rng.normal(size=4096)
    data = np.column_stack([z, np.tanh(z) ** 2]) + 0.05 * rng.normal(size=(4096, 2))
    best_linear = multivariate_normal(data.mean(0), np.cov(data.T)).entropy()
    final = amortised.train(data, 1, agents=8).free_energy[:, -100:].mean("step")
    assert final.median() < best_linear - 1  # a few agents fold the curve in two, and stay so


def test_the_worlds_evidence_and_samples():
    world = amortised.LinearGaussian(LOADINGS, OFFSET, NOISE)
    np.testing.assert_allclose(jax.jit(world.log_evidence)(NEW), WORLD.logpdf(NEW), 1e-4)
    samples = jax.jit(world.sample, static_argnums=1)(jax.random.key(0), 20_000)
    assert -WORLD.logpdf(samples).mean() == pytest.approx(WORLD.entropy(), abs=0.05)


def test_the_figures_gaps_close(reproduced):
    tables = reproduced("amortised", 4)
    gaps = tables["gap_to_world"].set_index("trained_for")
    assert abs(gaps.loc[2000, "bound"]) < 0.05 < gaps.loc[50, "bound"]
    for name in ("importance", "refinement"):
        early = tables[name].query("trained_for == 50")["gap"].values
        assert (np.diff(early[:7]) < 0).all()
        assert abs(early[-1]) < early[0] / 10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: amortised.train([1, 2, 3]), r"\(observation, feature\)"),
        (lambda: amortised.train([[1, np.nan]]), r"entry \[0, 1\]"),
        (lambda: amortised.train(NEW, 0), "latents"),
        (lambda: train(learning_rate=[0.1, 0.2]), "each of 4 agents"),
        (lambda: train(agents=10**6, depth=8, width=4096), "GiB"),
        (lambda: amortised.evaluate(train(steps=1), NEW[:, :3]), "3 features"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(aif.InputError, match=message):
        call()

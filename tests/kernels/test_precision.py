import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import columns, reference
from scipy.special import digamma

from aif_jax.kernels import learning, precision


@pytest.mark.parametrize("trial", reference("spm_policy_precision")["trials"])
def test_policy_precision_follows_spm(trial):
    rate = prior = jnp.asarray(trial["beta"], float)
    settle = jax.jit(precision.settle_policy_rate)
    for active, F, G, expected in zip(
        *(trial[key] for key in ("active", "spm_F", "spm_G", "gamma_by_iteration")), strict=True
    ):
        rates = settle(rate, prior, np.where(active, 0.0, -1e9), -np.array(G), np.array(F))
        np.testing.assert_allclose(1 / rates, expected, rtol=1e-4)
        rate = rates[-1]


def test_charge_message_is_the_log_ratio_of_gamma_evidences():
    rates, prior, charge = np.array([0.5, 2.0]), np.array([0.3, 0.7]), -0.4
    mean = prior @ rates
    message, capped = precision.charge_message(jnp.asarray(charge), 1 / rates, prior)
    expected = -np.log((rates - charge) / rates * mean / (mean - charge))
    np.testing.assert_allclose(message, expected, rtol=1e-5)
    assert not capped


def test_a_large_charge_is_capped_and_reported():
    message, capped = precision.charge_message(
        jnp.asarray(5.0), np.array([2, 0.5]), np.full(2, 0.5)
    )
    assert capped
    np.testing.assert_allclose(message[0] - message[1], np.log((1 - 0.2475) / 0.01), rtol=1e-4)


_posterior = jax.jit(precision.posterior_precision)


@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e3), st.floats(1e-2, 1e2))
def test_an_inferred_precision_is_positive_and_solves_its_equation(intercept, curvature, prior):
    gamma = float(_posterior(precision.Evidence(intercept, curvature), prior))
    assert gamma > 0
    scale = 1 / prior + abs(intercept) + curvature * gamma
    assert abs(1 / gamma - (1 / prior - intercept + curvature * gamma)) < 1e-5 * scale


def test_two_step_posterior_has_the_new_belief_as_its_marginal_and_skips_unreached_states():
    rng = np.random.default_rng(0)
    B, q = np.vstack([columns(rng, 2, 3), np.zeros(3)]), rng.dirichlet(np.ones(3))
    after = np.array([0.3, 0.7, 0])
    joint = precision.two_step_posterior(jnp.asarray(B * q), jnp.asarray(after))
    np.testing.assert_allclose(
        joint[:2], (B * q)[:2] * (after[:2] / (B @ q)[:2])[:, None], rtol=1e-5
    )
    np.testing.assert_array_equal(joint[2], 0)


@pytest.mark.parametrize("case", reference("spm_reduction")["wnorm"])
def test_novelty_is_spms_exact_form(case):
    counts = np.array(case["a"])
    positive = counts > 0
    found = np.asarray(learning.novelty(jnp.asarray(counts)))
    np.testing.assert_allclose(
        found[positive], np.array(case["VB_XXX"])[positive], rtol=1e-4, atol=1e-7
    )


@pytest.mark.parametrize("scale", [1e-8, 1e-3, 1, 1e3, 1e6])
def test_novelty_keeps_its_digits_in_float32(scale):
    a = np.array([1.0, 3.0]) * scale
    expected = digamma(a + 1) - np.log(a) - digamma(a.sum() + 1) + np.log(a.sum())
    np.testing.assert_allclose(learning.novelty(jnp.asarray(a)), expected, rtol=1e-4)

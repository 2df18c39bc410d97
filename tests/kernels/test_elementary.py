import jax
import jax.numpy as jnp
import numpy as np

from aif_jax.kernels.elementary import exp_of_negative, log_of_positive


def test_log_is_accurate_to_float32():
    rng = np.random.default_rng(0)
    x = np.concatenate([10 ** rng.uniform(-30, 30, 10**5), rng.uniform(0.5, 2, 10**5), [1]])
    x = x.astype(np.float32)
    np.testing.assert_allclose(log_of_positive(x), np.log(x.astype(float)), rtol=3e-7, atol=0)


def test_exp_is_accurate_to_float32():
    x = -(10 ** np.random.default_rng(0).uniform(-8, np.log10(87), 2 * 10**5)).astype(np.float32)
    np.testing.assert_allclose(exp_of_negative(x), np.exp(x.astype(float)), rtol=3e-7, atol=0)


def test_limits_are_exact_and_nan_is_kept():
    np.testing.assert_array_equal(
        exp_of_negative(jnp.array([0, -89, -1e30, -np.inf, np.nan])), [1, 0, 0, 0, np.nan]
    )
    assert np.isnan(log_of_positive(jnp.float32(np.nan)))


def test_first_and_second_derivatives():
    np.testing.assert_allclose(jax.grad(log_of_positive)(0.25), 4)
    np.testing.assert_allclose(jax.hessian(log_of_positive)(0.25), -16)
    np.testing.assert_allclose(jax.hessian(exp_of_negative)(-2.0), np.exp(-2), rtol=1e-6)

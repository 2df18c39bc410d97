"""The derivatives that are written by hand, against autodiff of the plain formulas."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from aif_jax.kernels.information import safe_log, softmax

LOGITS = jnp.array([[0.3, -2.0], [1.5, -1e9], [-0.7, 4.0]])


def plain_softmax(x):
    return jax.nn.softmax(x, 0), jax.nn.log_softmax(x, 0), jax.nn.logsumexp(x, 0)


@pytest.mark.parametrize("derivative", [jax.jacfwd, jax.jacrev, jax.hessian])
def test_softmax(derivative):
    found, expected = (jax.jit(derivative(f))(LOGITS) for f in (softmax, plain_softmax))
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_the_logarithm_is_flat_beneath_its_floor():
    slopes = jax.grad(lambda p: safe_log(p).sum())(jnp.array([0.0, 1e-35, 1e-20, 0.5]))
    np.testing.assert_allclose(slopes, [0, 0, 1e20, 2], rtol=1e-6)

"""The check that a matrix is a covariance."""

import numpy as np
from jaxtyping import Float

from aif_jax.errors import InputError

_LEAST_EIGENVALUE = 1e-6
"""Of the correlation matrix. Below this, float32 cannot factorise it."""


def check_covariance(covariance: Float[np.ndarray, "*batch feature feature"]) -> None:
    """Refuse matrices that are not symmetric and positive definite."""
    variances = np.diagonal(covariance, axis1=-2, axis2=-1)
    if (variances <= 0).any():
        problem = f"a variance is {variances.min():g}; each must be above 0."
        raise InputError(problem, ("covariance",))
    correlation = covariance / np.sqrt(variances[..., None] * variances[..., None, :])
    if not np.allclose(correlation, correlation.mT, atol=1e-6):
        raise InputError("it must be symmetric.", ("covariance",))
    if np.linalg.eigvalsh(correlation).min() < _LEAST_EIGENVALUE:
        problem = "it must be positive definite. Its correlations are too strong."
        raise InputError(problem, ("covariance",))

"""NUTS, from numpyro, where the likelihood is exact.

All participants make one chain, since their posteriors are independent and one batch serves them.
Each is first whitened by its importance-sampled posterior, so that one step size suits them all.
"""

import importlib.util
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import xarray as xr

from aif_jax.analysis.fitting.config import Config
from aif_jax.analysis.fitting.likelihood import Likelihood
from aif_jax.analysis.fitting.posterior import summarised
from aif_jax.batch import compiler
from aif_jax.errors import InputError

CHAINS = 4
_WARM_UP = 150


def check_usable(likelihood: Likelihood) -> None:
    if not all(map(importlib.util.find_spec, ("numpyro", "arviz_stats"))):
        raise InputError("nuts needs the extra: pip install 'aif-jax[posteriors]'.", ("method",))
    if not likelihood.is_exact:
        problem = f"nuts needs gradients, but {', '.join(likelihood.hidden)} are hidden. Use auto."
        raise InputError(problem, ("method",))


def resampled(likelihood: Likelihood, first: xr.Dataset, config: Config) -> xr.Dataset:
    """Return the posterior from NUTS's draws. The evidence stays that of the first posterior."""
    from arviz_stats.base.array import array_stats

    chains, divergences = _chains(likelihood, first, config)
    axes: Any = {"chain_axis": 1, "draw_axis": 2}
    points = chains.reshape(len(chains), -1, chains.shape[-1])
    found = summarised(likelihood.candidate.space, points, 0 * points[..., 0], config.interval)
    found["effective_points"] = ("participant", np.min(array_stats.ess(chains, **axes), -1))
    found["r_hat"] = (("participant", "parameter"), array_stats.rhat(chains, **axes))
    kept = first[["log_evidence", "log_evidence_se", "particles"]]
    return found.assign(kept).assign_attrs(divergences=divergences)


def _chains(likelihood: Likelihood, first: xr.Dataset, config: Config) -> tuple[np.ndarray, int]:
    """Return scores (participant, chain, draw, parameter), and the number of divergences."""
    from numpyro.infer.hmc import hmc

    centre, evidence = first["score_mean"].values, first["log_evidence"].values
    root = np.linalg.cholesky(first["score_covariance"].values + 1e-8 * np.eye(centre.shape[1]))

    def scores(white: jax.Array) -> jax.Array:
        return centre + (root * white[:, None]).sum(-1)

    def potential(white: jax.Array) -> jax.Array:
        params = likelihood.candidate.space.values(z := scores(white), jnp)
        # Less the evidence, the terms are small enough to sum in float32.
        return ((z**2).sum(-1) / 2 - (likelihood.pure(params, np.arange(len(z))) - evidence)).sum()

    start, advance = hmc(potential, algo="NUTS")

    def one_draw(state: Any, _: None) -> Any:
        state = advance(state)
        return state, (scores(state.z), state.diverging)

    @compiler.jit
    def chain(key: jax.Array) -> Any:
        place, moves = jax.random.split(key)
        white = jax.random.normal(place, centre.shape)
        state = start(white, _WARM_UP, adapt_mass_matrix=False, max_tree_depth=8, rng_key=moves)
        return jax.lax.scan(one_draw, state, length=_WARM_UP + config.effective_points)[1]

    runs = [chain(key) for key in jax.random.split(jax.random.PRNGKey(config.seed), CHAINS)]
    drawn, diverged = (np.array(part)[:, _WARM_UP:] for part in zip(*runs, strict=True))
    return np.moveaxis(drawn, 2, 0).astype(np.float64), int(diverged.sum())

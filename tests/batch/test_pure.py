import jax
import jax.numpy as jnp
import numpy as np

import aif_jax as aif
from aif_jax.bench.workloads import random_tables

MODEL = random_tables("", [3, 2], [2, 2], [4], [[0, 1]], 1).model()


def test_rollout_under_jit_and_vmap_is_simulate():
    def free_energy(gamma):
        return aif.rollout(MODEL, 10, 2, params={"gamma_A": gamma})["free_energy"]

    found = aif.jit(jax.vmap(free_energy))(jnp.array([0.5, 3.0]))
    for each, gamma in zip(found, (0.5, 3.0), strict=True):
        expected = aif.simulate(MODEL, 10, 2, params={"gamma_A": gamma}, trace=True).free_energy
        np.testing.assert_allclose(each.T, expected, rtol=1e-4)


def test_the_gradient_through_follow_matches_finite_differences():
    rng = np.random.default_rng(0)
    sizes = {"observation_0": 4, "action_0": 2, "action_1": 2}
    record = {name: rng.integers(size, size=15) for name, size in sizes.items()}

    def log_likelihood(gammas):
        params = dict(zip(("gamma_A", "gamma_B", "gamma_C", "gamma_G"), gammas, strict=True))
        return aif.follow(MODEL, record, params, ["log_likelihood"])["log_likelihood"].sum()

    with jax.enable_x64(True):
        at, value = np.array([1.5, 0.7, 2.0, 3.0]), jax.jit(log_likelihood)
        expected = [(value(at + h) - value(at - h)) / 2e-5 for h in 1e-5 * np.eye(4)]
    found = aif.jit(jax.grad(log_likelihood))(jnp.asarray(at))
    np.testing.assert_allclose(found, np.array(expected), rtol=2e-3, atol=1e-5)

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.random import threefry_2x32
from scipy import stats

from aif_jax.batch import streams


def test_the_generator_is_jaxs():
    key, x, y = np.random.default_rng(0).integers(2**32, size=(3, 2), dtype=np.uint32)
    found = streams.threefry((key[:1], key[1:]), (x, y))
    np.testing.assert_array_equal(np.concatenate(found), threefry_2x32(key, np.concatenate([x, y])))


def test_numbers_are_uniform_and_unrelated_across_seeds_steps_draws_and_agents():
    draw = jax.jit(streams.uniforms, static_argnums=3)
    pairs = [(0, streams.BEFORE_START), (0, 0), (0, 1), (1, 0), (1, 1)]
    rows = np.concatenate([draw(seed, jnp.arange(20_000), step, 3) for seed, step in pairs])
    assert rows.min() >= 0 and rows.max() < 1
    assert stats.kstest(rows.ravel(), "uniform").pvalue > 0.001
    rows = np.concatenate([rows, np.roll(rows, 1, axis=1)])
    assert np.abs(np.corrcoef(rows) - np.eye(len(rows))).max() < 5 / np.sqrt(20_000)

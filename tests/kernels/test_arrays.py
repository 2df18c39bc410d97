import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aif_jax as aif
from aif_jax.kernels import arrays, information, sampling


@pytest.mark.parametrize("length", [1, 3, 16, 17, 49, 53, 324])
def test_sums_and_maxima_of_any_length(length):
    terms = np.random.default_rng(length).normal(size=(length, 5)).astype("f4")
    total, largest = aif.jit(lambda x: (arrays.total(x), arrays.largest(x)))(terms)
    np.testing.assert_allclose(total, terms.sum(0), atol=1e-4)
    np.testing.assert_array_equal(largest, terms.max(0))


@pytest.mark.parametrize("sizes", [(3, 2), (20, 3), (4, 19)])
@pytest.mark.parametrize("table_agents", [1, 6])
def test_average_over_parents_on_different_branches(sizes, table_agents):
    rng = np.random.default_rng(0)
    table = rng.random((7, *sizes, 1, 1, table_agents), "f4")
    first, second = rng.random((sizes[0], 5, 1, 6), "f4"), rng.random((sizes[1], 1, 4, 6), "f4")
    expected = np.einsum("oij...,i...,j...->o...", table, first, second)
    np.testing.assert_allclose(aif.jit(arrays.average)(table, [first, second]), expected, rtol=1e-5)


@pytest.mark.parametrize("sizes", [(2, 3), (7, 5)])
@pytest.mark.parametrize("table_agents", [1, 9])
def test_each_agent_gets_its_own_column(sizes, table_agents):
    rng = np.random.default_rng(0)
    table = rng.random((4, *sizes, table_agents), "f4")
    i, j = (rng.integers(size, size=9) for size in sizes)
    expected = table[:, i, j, np.arange(9) % table_agents]
    np.testing.assert_array_equal(aif.jit(arrays.column)(table, [i, j]), expected)


_draw = aif.jit(lambda weights, uniform: sampling.draw(sampling.thresholds(weights), uniform))


@given(st.sampled_from([5, 23]), st.data())
def test_draws_follow_their_weights_and_never_hit_a_zero(size, data):
    entries = st.one_of(st.just(0.0), st.floats(0.01, 3))
    weights = np.array(data.draw(st.lists(entries, min_size=size, max_size=size).filter(any)), "f4")
    uniform = np.append(np.arange(1999) / 1999, 1 - 2.0**-24).astype("f4")
    shares = np.bincount(_draw(weights[:, None], uniform), minlength=size) / 2000
    np.testing.assert_allclose(shares, weights / weights.sum(), atol=1.1e-3)
    assert not shares[weights == 0].any()


_divergence = aif.jit(jax.value_and_grad(information.kl_divergence))


@given(st.lists(st.sampled_from([0, 1e-20, 0.1, 1.0, 7.0]), min_size=8, max_size=8))
def test_a_kl_and_its_gradient_are_finite_and_it_is_never_negative(weights):
    q, p = (np.array(half, "f4") + np.eye(4, dtype="f4")[0] for half in (weights[:4], weights[4:]))
    value, gradient = _divergence(q / q.sum(), p / p.sum())
    assert 0 <= value < 70
    assert np.isfinite(gradient).all()

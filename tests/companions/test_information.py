import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

import aif_jax as aif

FAIR, RIGGED = [0.5, 0.5], [0.99, 0.01]
weights = st.lists(st.floats(1e-6, 1), min_size=3, max_size=3).map(np.array)
distributions = weights.map(lambda w: w / w.sum())


def test_the_tutorials_coins():
    assert aif.surprise(0.5**10) == pytest.approx(6.93, abs=0.005)
    assert aif.surprise(0.99**10) == pytest.approx(0.1, abs=0.005)
    assert aif.cross_entropy(RIGGED, FAIR) == pytest.approx(0.69, abs=0.005)
    assert aif.cross_entropy(FAIR, RIGGED) == pytest.approx(2.31, abs=0.005)
    assert aif.cross_entropy(RIGGED, RIGGED) == pytest.approx(aif.entropy(RIGGED))
    assert aif.kl_divergence(FAIR, RIGGED) == pytest.approx(2.31 - 0.69, abs=0.01)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_batches_match_scipy(axis):
    rng = np.random.default_rng(0)
    p, q = (np.moveaxis(rng.dirichlet(np.ones(4), (2, 3)), -1, axis) for _ in range(2))
    np.testing.assert_allclose(aif.entropy(p, axis), scipy.stats.entropy(p, axis=axis), 1e-12)
    expected = scipy.stats.entropy(p, q, axis=axis)
    np.testing.assert_allclose(aif.kl_divergence(p, q, axis), expected, 1e-10)


@given(distributions, distributions, weights)
def test_both_decompositions_give_the_definition(belief, prior, likelihood):
    F = aif.free_energy(belief, prior, likelihood)
    expected = pytest.approx(belief @ np.log(belief / (prior * likelihood)), abs=1e-10)
    assert F.value == expected
    assert F.complexity - F.accuracy == expected
    assert F.divergence + F.surprise == expected
    assert F.surprise == pytest.approx(-np.log(prior @ likelihood), abs=1e-10)
    exact = aif.free_energy(prior * likelihood / (prior @ likelihood), prior, likelihood)
    assert exact.value == pytest.approx(F.surprise, abs=1e-10)


def test_zeros_are_exact():
    assert aif.entropy([1, 0]) == 0
    assert aif.kl_divergence([1, 0], [1, 0]) == 0
    assert aif.surprise(0) == aif.kl_divergence(FAIR, [1, 0]) == np.inf
    assert aif.free_energy([1, 0], [1, 0], [0.5, 0]).value == pytest.approx(np.log(2))
    assert aif.free_energy(FAIR, FAIR, [1, 0]).value == np.inf


def test_rounded_probabilities_are_normalised():
    assert aif.entropy([0.33, 0.33, 0.33]) == pytest.approx(np.log(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: aif.entropy([3, 1]), "sum to 4"),
        (lambda: aif.entropy([1.5, -0.5]), r"entry \[1\] is -0.5"),
        (lambda: aif.entropy([[0.9, 0.1], [0.7, 0.3]]), "transpose"),
        (lambda: aif.entropy([[1, 0], [1]]), "different lengths"),
        (lambda: aif.entropy("heads"), "expected numbers"),
        (lambda: aif.entropy(FAIR, axis=1), "axis 1"),
        (lambda: aif.surprise(np.nan), "from 0 to 1"),
        (lambda: aif.kl_divergence(FAIR, [0.2, 0.3, 0.5]), "p has 2, q has 3"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(aif.InputError, match=message):
        call()

"""Model reduction against SPM, and against the evidence of data seen one at a time."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import reference

import aif_jax as aif

SPM = reference("spm_reduction")


def urn(prior, seen):
    """ln p(data) as the product of each datum's predictive probability."""
    above = [np.log(a + np.arange(n)) for a, n in zip(prior, seen, strict=True)]
    return math.fsum(np.concatenate([*above, -np.log(sum(prior) + np.arange(sum(seen)))]))


@pytest.mark.parametrize("case", [c for c in SPM["log_evidence"] if not c["has_zero_count"]])
def test_matches_spm(case):
    evidence, posterior = aif.reduce_dirichlet(case["qA"], case["pA"], case["rA"])
    np.testing.assert_allclose(evidence, -np.array(case["v2020"]["F"]), atol=1e-10)
    np.testing.assert_allclose(posterior, case["v2020"]["sA"])


@given(st.lists(st.tuples(*[st.floats(0.01, 50)] * 2, st.integers(0, 30)), min_size=2, max_size=5))
def test_evidence_is_that_of_the_data(categories):
    prior, reduced, seen = map(np.array, zip(*categories, strict=True))
    found = aif.reduce_dirichlet(prior + seen, prior, reduced).log_evidence
    assert found == pytest.approx(urn(reduced, seen) - urn(prior, seen), abs=1e-9)


def test_a_million_float32_counts():
    prior, reduced, seen = np.ones(2), np.array([8.0, 4.0]), np.array([2_000_000, 1_000_000])
    single = [a.astype(np.float32) for a in (prior + seen, prior, reduced)]
    expected = urn(reduced, seen) - urn(prior, seen)
    assert aif.reduce_dirichlet(*single).log_evidence == pytest.approx(expected, abs=1e-6)


def test_a_zero_rules_a_category_out():
    unseen = aif.reduce_dirichlet([9, 1, 4], [1, 1, 1], [1, 0, 1])
    assert unseen.log_evidence == pytest.approx(urn([1, 1], [8, 3]) - urn([1, 1, 1], [8, 0, 3]))
    assert aif.reduce_dirichlet([9, 3, 4], [1, 1, 1], [1, 0, 1]).log_evidence == -np.inf
    assert aif.reduce_dirichlet([9, 0], [1, 0], [2, 0]).log_evidence == 0


def test_float32_rounding_is_not_data():
    found = aif.reduce_dirichlet(np.float32([5.1, 0.1, 0.7]), [0.1, 0.1, 0.7], [1, 0, 0])
    assert np.isfinite(found.log_evidence)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 1], [5, 3], [1, 1]), "swapped"),
        (([5, 3], [1, 0], [1, 1]), "rules it out"),
        (([5, 3], [1, 1], [1, -1]), r"reduced_prior: entry \[1\] is -1"),
        (([5, np.nan], [1, 1], [1, 1]), r"posterior: entry \[1\] is nan"),
        (([5, 3], [1, 1, 1], [1, 1]), r"prior: has shape \(3,\)"),
        (([5, 3], [1, 1], [0, 0]), "every column needs a count"),
        (([[5, 3], [1]], 1, 1), "array of numbers"),
        ((5, 1, 1), "categories on axis 0"),
    ],
)
def test_bad_counts_are_refused(arguments, message):
    with pytest.raises(aif.InputError, match=message):
        aif.reduce_dirichlet(*arguments)


@pytest.mark.parametrize("axis", [1, 2])
def test_tying_columns_pools_their_data(axis):
    rng = np.random.default_rng(0)
    prior, seen = rng.uniform(0.2, 2, (3, 2, 4)), rng.integers(0, 9, (3, 2, 4))

    def whole(counts, data):
        return sum(map(urn, counts.reshape(3, -1).T, data.reshape(3, -1).T))

    evidence, tied = aif.reduce_parent(prior + seen, prior, axis)
    assert evidence == pytest.approx(whole(prior.mean(axis), seen.sum(axis)) - whole(prior, seen))
    np.testing.assert_allclose(tied, prior.mean(axis) + seen.sum(axis))
    other = aif.reduce_parent(prior + seen, prior, axis, 0.5).log_evidence
    assert other == pytest.approx(whole(0.5 + 0 * tied, seen.sum(axis)) - whole(prior, seen))


@pytest.fixture(scope="module")
def learned():
    """Agents learn a lamp from two seen switches, of which only `wired` matters."""
    switches = ("wired", "loose")
    modalities = {s: {"outcomes": 2, "parents": s, "A": "identity"} for s in switches}
    modalities["lamp"] = {
        "outcomes": ["off", "on"],
        "A": {"loose=0": "channel(0.9)", "loose=1": "channel(0.9)"},
        "learn_A": {"counts": ["start", "start"]},
    }
    factors = {s: {"states": 2, "B": "uniform"} for s in switches}
    model = aif.Model(
        parameters={"start": 1}, levels={"room": {"factors": factors, "modalities": modalities}}
    )
    params = {"start": np.linspace(0.5, 2, 8)}
    data = aif.simulate(model, 800, params=params, windows=2)
    return data.counts_A_lamp, aif.prior_counts(model, params).counts_A_lamp


def test_the_idle_parent_is_pruned_and_the_real_one_kept(learned):
    idle, real = (aif.reduce_parent(*learned, parent) for parent in ("loose", "wired"))
    assert idle.log_evidence.dims == ("agent", "window")
    assert idle.log_evidence.mean() > 2
    assert real.log_evidence.max() < -50
    assert idle.posterior.dims == ("agent", "window", "outcomes_lamp", "states_wired")


def test_a_labelled_batch_equals_its_plain_tables(learned):
    counts, prior = learned
    np.testing.assert_allclose(prior.isel(agent=-1), 2)
    one = counts.values[3, 1], prior.values[3]
    assert aif.reduce_parent(counts, prior, "loose").log_evidence[3, 1] == pytest.approx(
        aif.reduce_parent(*one, 2).log_evidence
    )
    np.testing.assert_allclose(
        aif.reduce_dirichlet(counts, prior, [4, 1]).log_evidence[3, 1],
        aif.reduce_dirichlet(*one, [4, 1]).log_evidence,
    )
    with pytest.raises(aif.InputError, match="Did you mean 'loose'"):
        aif.reduce_parent(counts, prior, "lose")
    with pytest.raises(aif.InputError, match="no axes or labels but"):
        aif.reduce_dirichlet(counts, prior.isel(agent=slice(3)), 1)

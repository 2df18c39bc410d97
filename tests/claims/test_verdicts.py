import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aif_jax.analysis.claims import verdicts
from aif_jax.analysis.claims.design import Contrast
from aif_jax.analysis.claims.samples import resamples, with_interval
from aif_jax.analysis.claims.verdicts import Estimate, judge, outcome

ABOVE, ASTRIDE, BELOW = Estimate(2, 1.5, 2.5), Estimate(1.1, 0.9, 1.3), Estimate(0.5, 0.4, 0.6)


def statement(reference, role="central", control=BELOW, held=(), **elsewhere):
    test = Contrast(says="It rises", effect="a.x", at_least=1.0, role=role)
    return verdicts.Tested(test, reference, control, elsewhere, held=np.array(held, bool))


@pytest.mark.parametrize(
    ("estimate", "at_least", "at_most"),
    [
        (ABOVE, "holds", "fails"),
        (ASTRIDE, "unclear", "unclear"),
        (BELOW, "fails", "holds"),
        (Estimate(np.nan, np.nan, np.nan), "unclear", "unclear"),
    ],
)
def test_only_a_whole_interval_decides(estimate, at_least, at_most):
    assert outcome(Contrast(says="", effect="a.x", at_least=1.0), estimate) == at_least
    assert outcome(Contrast(says="", effect="a.x", at_most=1.0), estimate) == at_most


@pytest.mark.parametrize(
    ("statements", "verdict", "caveat"),
    [
        ([statement(ABOVE, calm=ABOVE)], "supported", None),
        ([statement(ABOVE), statement(BELOW, "aside")], "supported", None),
        ([statement(ABOVE, calm=BELOW)], "conditional", "fails with calm"),
        ([statement(ABOVE, calm=ASTRIDE)], "conditional", "is unclear with calm"),
        ([statement(BELOW, calm=ABOVE)], "conditional", "holds only with calm"),
        ([statement(ABOVE, held=[1, 1, 1, 0])], "conditional", "75% of the perturbations"),
        ([statement(ABOVE), statement(BELOW, "part")], "conditional", "fails in every setting"),
        (
            [statement(ABOVE, held=[1, 1, 1, 1, 0]), statement(ABOVE, held=[0, 1, 1, 1, 1])],
            "conditional",
            "together in 60%",
        ),
        ([statement(BELOW), statement(ABOVE, "part")], "not_supported", "fails in every setting"),
        ([statement(ASTRIDE)], "not_supported", "shown in no setting"),
        ([statement(ABOVE, control=ABOVE)], "not_supported", "with the mechanism cut"),
    ],
)
def test_verdict_and_its_reason(statements, verdict, caveat):
    found, caveats = judge(statements, 0.8)
    assert found == verdict
    assert [caveat in text for text in caveats] == [True] * (caveat is not None)


@given(st.lists(st.sampled_from([ABOVE, ASTRIDE, BELOW]), min_size=1, max_size=5))
def test_a_claim_is_supported_only_if_it_holds_everywhere(estimates):
    others = {f"setting_{i}": each for i, each in enumerate(estimates[1:])}
    verdict, caveats = judge([statement(estimates[0], **others)], 0.8)
    assert (verdict == "supported") == (set(estimates) == {ABOVE}) == (not caveats)
    assert (verdict == "not_supported") == (ABOVE not in estimates)


def test_intervals_cover_the_true_mean_19_times_in_20():
    draws = np.random.default_rng(1).exponential(size=(2000, 128))
    _, low, high = with_interval(draws @ resamples(128))
    assert np.mean((low < 1) & (high > 1)) == pytest.approx(0.95, abs=0.02)

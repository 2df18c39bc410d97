import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aif_jax.errors import InputError
from aif_jax.generative.expressions import MAX_LENGTH, evaluate, names

VALUES = {"a": 2.0, "b": np.array([0.5, 4.0]), "belief.s.0": 0.25}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1e-3 + a ** -1", 0.501),
        ("(a > 1) + (a > 0)", 2),
        ("1 < b <= 4", [0, 1]),
        ("not a or b > 1 and a == 2", [0, 1]),
        ("a if b < 1 else -a", [2, -2]),
        ("7 // a + 7 % a", 4),
        ("max(a, b) * sqrt(belief.s[0])", [1, 2]),
        ("log(exp(a))\n  / 0", np.inf),
    ],
)
def test_values(text, expected):
    np.testing.assert_allclose(evaluate(text, VALUES), expected)


def test_names_are_found_without_values():
    assert names("belief.s[0] + log(a) if step else 1") == {"belief.s.0", "a", "step"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a ^ 2", r"For a power, write \*\*"),
        ("0,5", "decimal point"),
        ("80%", "cannot read"),
        ("ln(a)", "unknown function 'ln'"),
        ("max(a)", "takes 2"),
        ("open('file').read()", "not allowed"),
        ("[a for a in b]", "not allowed"),
        ("a + c", "unknown name 'c'"),
        ("1+" * MAX_LENGTH + "1", "the limit is 1000"),
        ("-" * (MAX_LENGTH - 1) + "1", "nested too deeply"),
    ],
    ids=range(10),
)
def test_anything_but_arithmetic_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        evaluate(text, VALUES)


@given(st.text("ab1.+-*/()<, e[]", max_size=12))
def test_any_text_gives_a_value_or_an_input_error(text):
    try:
        value = evaluate(text, VALUES)
    except InputError:
        return
    assert np.asarray(value).dtype.kind in "fb"

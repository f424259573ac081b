from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.services.calculator import calculate


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("18 / 100 * 340", "61.2"),
        ("847 * 293", "248,171"),
        ("1/100000", "0.00001"),
        ("1 / 10**30", "1e-30"),
        ("0.1 + 0.2", "0.3"),
        ("2 / 3", "0.666666666667"),
        ("1 / 3 * 3 == 1", "True"),
        ("1 < 3 < 2", "False"),
        ("2^100", "1,267,650,600,228,229,401,496,703,205,376"),
        ("10**15 + 0.5", "1,000,000,000,000,000.5"),
        ("10**200", "1e+200"),
        ("27 ** (1/3)", "3"),
        (" 1,250 × 4 ÷ 2\n", "2,500"),
        ("max(1,250)", "250"),
        ("-7 // 2", "-4"),
        ("-7 % 3", "2"),
        ("-2 ** 2", "-4"),
        ("0 * -1", "0"),
        ("math.sqrt(144)", "12"),
        ("round(2.675, 2)", "2.68"),
        ("log(8, 2) + factorial(4) + gcd(4, 6)", "29"),
    ],
)
def test_results(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    ("expression", "says"),
    [(text, "Division by zero") for text in ("1/0", "0/0", "5 % 0", "5 // (2 - 2)", "0 ** -1")]
    + [(text, "Too large") for text in ("9**9**9", "factorial(10**9)", "1e99999", "0.1**9**9", "exp(1e9)")]
    + [
        (text, "real numbers")
        for text in ("sqrt(-1)", "(-8) ** 0.5", "log(0)", "factorial(-1)", "gcd(1.5, 2)")
    ]
    + [
        (text, "not an arithmetic")
        for text in ("", "two", "1 +", "'a' * 3", "True + 1", "print(1)", "sqrt()")
    ]
    + [(text, "not an arithmetic") for text in ("(1).real", "[1]", "1 is 1", "1j", "1 << 9", "(" * 240)]
    + [("1+" * 300 + "1", "longer than 500")],
)
def test_refusals_say_why(expression, says):
    with pytest.raises(ValueError, match=says):
        calculate(expression)


@given(st.integers(-999, 999), st.integers(-999, 999), st.integers(1, 999))
def test_it_agrees_with_exact_fractions(a, b, c):
    result = calculate(f"{a} * {b} / {c} - {a} % {c}")
    assert float(result.replace(",", "")) == pytest.approx(Fraction(a * b, c) - a % c, rel=1e-11)

"""tests/graphs/support_desk/questions.toml has many more wordings, checked by their results."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.models.fake.arithmetic import expression
from course_lib.models.fake.numbers import to_digits


@pytest.mark.parametrize(
    ("spoken", "digits"),
    [
        ("nineteen and sixty-one", "19 and 61"),
        ("a hundred and five", "105"),
        ("two million three hundred thousand and twelve", "2300012"),
        ("three point one four", "3.14"),
        ("1.5 billion", "1500000000"),
        ("1,250 and 1, 250", "1250 and 1, 250"),
        ("someone often", "someone often"),
    ],
)
def test_numbers_in_words(spoken, digits):
    assert to_digits(spoken) == digits


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_any_numbers_with_thousands_separators(a, b):
    assert expression(f"What is {a:,} multiplied by {b:,}?") == f"{a} * {b}"


@pytest.mark.parametrize(
    "question",
    [
        "What is 42?",
        "I spent 15 and spent 20. How much did I spend in total?",
        "What is the area of a triangle 6 by 4?",
        "What is the area of a square with perimeter 20?",
        "Which is faster, 10 seconds or 12 seconds?",
        "What is 10 divided into 50?",
        "Take 20 from 100 and divide the remainder by 4",
        "What is 17 divided by 5 without the remainder?",
        "What is 250 + 20%?",
        "What is $5 plus €3?",
        "1,5 + 2",
        "Who won the 2023-24 season?",
        "Did the bank raise rates by 0.25%?",
        "Is inflation still above 3%?",
        "Is Python 3.13 faster than Python 3.12?",
        "Which is faster, the iPhone 16 or the iPhone 17?",
        "What is 3 times the sine of 30?",
        "Simplify 2x + 3",
        "Convert 5 kg to miles",
        "I have 3 cats. What is 4 + 5?",
        "1 + " * 200 + "1",
    ],
)
def test_no_expression_is_better_than_a_wrong_one(question):
    assert expression(question) is None

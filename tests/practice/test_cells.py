import operator
from functools import cache

import pytest

from course_lib.practice.blanks import DerivedBlank, blank_form
from course_lib.practice.cells import cell, exercise_cells

RATE = 2
UNUSED = 3


@cache
def given(price):
    return operator.mul(price, RATE)


def _example():
    # A comment stays.
    def answer(price):
        return given(price) + "1"  # type: ignore[operator]

    return answer


def test_a_cell_holds_what_its_body_needs_and_no_more():
    imports, _, rest = cell(_example, "sample").partition("\n\nRATE")
    assert imports.startswith("import operator\nfrom functools import cache\n\n")
    assert "pytest" not in imports and "import sample" in imports
    assert rest == (
        " = 2\n\n\n@cache\ndef given(price):\n    return operator.mul(price, RATE)\n\n\n"
        '# A comment stays.\ndef answer(price):\n    return given(price) + "1"\n\n\ncheck(sample, answer)'
    )


def test_a_body_must_return_its_answer():
    with pytest.raises(ValueError, match="must end by returning"):
        cell(test_a_body_must_return_its_answer, "sample")


def test_both_cells_end_with_the_same_check():
    blank, solved = exercise_cells("course_lib.practice.exercises.state:complete_sale")
    assert "NotImplementedError" in blank and "NotImplementedError" not in solved
    assert blank.splitlines()[-1] == solved.splitlines()[-1] == "check(complete_sale, sell)"


def marked():
    # begin solution
    limit = RATE
    # end solution

    def answer(price):
        # blank: # Use the limit.
        # begin solution
        price = min(price, limit)
        # end solution
        # blank: print(price)
        price += 1  # blank:
        # begin solution
        # blank: for _ in range(2):
        # blank:     price -= 1
        price -= 2
        # end solution
        return operator.neg(price)  # blank: return price

    return answer


def test_each_mark_and_what_the_blank_keeps_for_the_solution():
    blank, solved = (cell(form, "sample") for form in (DerivedBlank(marked), marked))
    assert blank.startswith("import operator\n") and "\nRATE = 2\n\n\ndef answer" in blank
    assert blank.partition("def answer(price):\n")[2] == (
        "    # Use the limit.\n    raise NotImplementedError\n    print(price)\n    for _ in range(2):\n"
        "        price -= 1\n    return price\n\n\ncheck(sample, answer)"
    )
    assert solved.partition("RATE = 2\n\n")[2] == (
        "limit = RATE\n\n\ndef answer(price):\n    price = min(price, limit)\n    price += 1\n    price -= 2\n"
        "    return operator.neg(price)\n\n\ncheck(sample, answer)"
    )


@pytest.mark.parametrize("marks", ["", "# begin solution", "# end solution", "# begin solution\n" * 2])
def test_marks_that_are_missing_or_unpaired_are_refused(marks):
    with pytest.raises(ValueError, match="Put the solution between"):
        blank_form(f"def cell():\n{marks}\n    return 1")

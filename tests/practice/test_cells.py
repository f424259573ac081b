import operator
from functools import cache
from importlib import import_module

import pytest

from course_lib.practice.cells import cell, exercise_cells
from course_lib.practice.overview import exercise_modules, exercises_in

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


@pytest.mark.parametrize("module", exercise_modules().values(), ids=lambda module: module.__name__)
def test_every_notebook_has_three_exercises_and_their_answers_are_tested(module):
    tests = import_module(f"tests.practice.exercises.test_{module.__name__.rpartition('.')[2]}")
    assert tests.TestExercises.covers is module
    assert len(exercises_in(module)) >= 3

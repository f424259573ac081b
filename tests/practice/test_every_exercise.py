"""What holds for every exercise of the course. A new module of exercises is found with no edit here."""

from random import Random

import pytest
from langgraph.types import RetryPolicy

from course_lib.practice.cells import cell
from course_lib.practice.judge import differences
from course_lib.practice.variations import unseen_cases
from tests.practice.answers import each_exercise, expected_runs, run_cell

pytestmark = pytest.mark.slow


def outcomes(exercise):
    return [runs[-1] for runs in expected_runs(exercise)]


@each_exercise
def test_the_blank_cell_is_not_started_and_the_solved_cell_passes(exercise):
    blank, solved = (run_cell(cell(form, exercise.name)) for form in (exercise.blank, exercise.solved))
    assert blank.status == "not started" and blank.expected.steps, blank
    assert solved.status == "passed", solved
    assert len(exercise.hints) >= 2


@each_exercise
def test_the_solution_is_not_called_a_mistake(exercise):
    for trace in outcomes(exercise):
        assert trace.error or not [f.text for f in trace.findings if f.level == "mistake"]


@each_exercise
def test_neither_one_outcome_nor_a_table_of_the_cases_can_pass(exercise):
    known = outcomes(exercise)
    assert any(differences(exercise, known[0], other) for other in known[1:])
    if exercise.new_cases:
        cases = exercise.new_cases(Random(0))
        shown = [(case.turns, case.args) for case in exercise.cases]
        assert not [case for case in cases if (case.turns, case.args) in shown]
        new = [exercise.play(exercise.reference, case)[-1] for case in cases]
        assert {trace.status for trace in new} == {"finished"}
        for default in known:
            assert any(differences(exercise, default, trace) for trace in new)
    elif not is_a_setting(exercise.reference):
        assert next(unseen_cases(exercise, known, Random(0)), None), "Give the exercise `new_cases`."


def is_a_setting(answer):
    """A setting sees no input, so it cannot look one up."""
    return getattr(answer, "__annotations__", {}) == {"return": RetryPolicy}

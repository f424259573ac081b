"""The tests that every notebook's exercises get. A test file only lists answers."""

import itertools
import linecache
from dataclasses import dataclass
from random import Random
from typing import Any

import pytest

from course_lib.practice import Exercise, check
from course_lib.practice.cells import cell
from course_lib.practice.judge import differences
from course_lib.practice.overview import exercises_in
from course_lib.practice.variations import unseen_cases

_cell_numbers = itertools.count()


@dataclass
class Answer:
    exercise: Exercise
    answer: Any
    says: str | None = None  # None for a right answer

    def verdict(self):
        if not isinstance(self.answer, Edited):
            return check(self.exercise, self.answer)
        source = cell(self.exercise.solved, self.exercise.name)
        for old, new in self.answer.replacements:
            assert old in source, f"The solved cell has no {old!r}"
            source = source.replace(old, new)
        return run_cell(source)


@dataclass
class Edited:
    replacements: list[tuple[str, str]]


def right(exercise, answer):
    return Answer(exercise, answer)


def wrong(exercise, answer, says):
    return Answer(exercise, answer, says)


def edited(*old_and_new):
    """The solved cell, with each old text replaced by the new text after it."""
    return Edited(list(zip(old_and_new[::2], old_and_new[1::2], strict=True)))


def run_cell(source):
    """Run a cell as a fresh kernel would, and return the value of its last line."""
    name = f"<cell {next(_cell_numbers)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    body, _, last = source.rpartition("\n")
    namespace = {"__name__": "__main__"}
    exec(compile(body, name, "exec"), namespace)
    return eval(last, namespace)


def exercise_tests(module, *answers, given_no_input=()):
    """A test class for every exercise of `module`. An answer that is given no input cannot look it up."""
    each_exercise = pytest.mark.parametrize("exercise", exercises_in(module), ids=lambda e: e.name)

    def each(is_right):
        chosen = [a for a in answers if (a.says is None) == is_right]
        return pytest.mark.parametrize("answer", chosen, ids=lambda a: a.exercise.name)

    class Tests:
        covers = module

        @each_exercise
        def test_the_blank_cell_is_not_started(self, exercise):
            verdict = run_cell(cell(exercise.blank, exercise.name))
            assert verdict.status == "not started", verdict
            assert verdict.expected.steps

        @each_exercise
        def test_the_solved_cell_passes(self, exercise):
            verdict = run_cell(cell(exercise.solved, exercise.name))
            assert verdict.status == "passed", verdict

        @each_exercise
        def test_no_one_outcome_fits_every_case(self, exercise):
            first, *others = (exercise.play(exercise.reference, case)[-1] for case in exercise.cases)
            assert any(differences(exercise, first, other) for other in others)

        @pytest.mark.parametrize(
            "exercise", [e for e in exercises_in(module) if e not in given_no_input], ids=lambda e: e.name
        )
        def test_a_table_of_the_cases_cannot_pass(self, exercise):
            known = [exercise.play(exercise.reference, case)[-1] for case in exercise.cases]
            if not exercise.new_cases:
                assert list(unseen_cases(exercise, known, Random(0))), "Give the exercise `new_cases`."
                return
            cases = exercise.new_cases(Random(0))
            shown = [(case.turns, case.args) for case in exercise.cases]
            assert not [case for case in cases if (case.turns, case.args) in shown]
            new = [exercise.play(exercise.reference, case)[-1] for case in cases]
            assert {trace.status for trace in new} == {"finished"}
            for default in known:
                assert any(differences(exercise, default, trace) for trace in new)

        @each_exercise
        def test_the_solution_is_not_called_a_mistake(self, exercise):
            for case in exercise.cases:
                trace = exercise.play(exercise.reference, case)[-1]
                assert trace.error or not [f.text for f in trace.findings if f.level == "mistake"]

        @each_exercise
        def test_it_has_hints_and_answers(self, exercise):
            kinds = [answer.says is None for answer in answers if answer.exercise is exercise]
            assert len(exercise.hints) >= 2
            assert kinds.count(True) >= 1, "List a differently written solution."
            assert kinds.count(False) >= 2, "List two wrong answers."

        @each(is_right=True)
        def test_another_solution_passes(self, answer):
            verdict = answer.verdict()
            assert verdict.status == "passed", verdict

        @each(is_right=False)
        def test_a_wrong_answer_is_told_why(self, answer):
            verdict = answer.verdict()
            assert verdict.status == "not yet", verdict
            assert answer.says in "\n".join(verdict.lines)

    return Tests

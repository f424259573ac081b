"""Right and wrong answers to a notebook's exercises, which a test file only has to list."""

import itertools
import linecache
from dataclasses import dataclass
from functools import cache
from typing import Any

import pytest

from course_lib.practice import Exercise, check
from course_lib.practice.cells import cell
from course_lib.practice.overview import exercise_modules, exercises_in

_cell_numbers = itertools.count()
each_exercise = pytest.mark.parametrize(
    "exercise",
    [exercise for module in exercise_modules().values() for exercise in exercises_in(module)],
    ids=lambda exercise: f"{exercise.notebook}-{exercise.name}",
)


@cache
def expected_runs(exercise):
    return [exercise.play(exercise.reference, case) for case in exercise.cases]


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
    return eval(compile(last, name, "eval"), namespace)


def exercise_tests(module, *answers):
    """A test class for the answers listed. test_every_exercise.py has the tests that need no list."""

    class Tests:
        def test_each_exercise_has_one_more_right_answer_and_two_wrong_ones(self):
            for exercise in exercises_in(module):
                kinds = [answer.says is None for answer in answers if answer.exercise is exercise]
                assert kinds.count(True) >= 1 and kinds.count(False) >= 2, exercise.name

        @pytest.mark.parametrize("answer", answers, ids=lambda answer: answer.exercise.name)
        def test_an_answer_passes_or_is_told_why_not(self, answer):
            verdict = answer.verdict()
            assert verdict.status == ("passed" if answer.says is None else "not yet"), verdict
            assert (answer.says or "") in "\n".join(verdict.lines)

    return Tests

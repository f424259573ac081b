"""Inputs that no learner has seen, against an answer that only looks up the cases which `check` has shown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from string import ascii_lowercase
from typing import Any

from course_lib.practice.exercise import Case, Exercise
from course_lib.practice.judge import differences
from whiteboard import Trace


def unseen_cases(
    exercise: Exercise, known: Sequence[Trace], dice: Random
) -> Iterator[tuple[Case, list[Trace]]]:
    """Each case with its values changed, and the reference's runs, if they end as no `known` run does."""
    for case in exercise.cases:
        turns = [replace(turn, inputs=_varied(turn.inputs, dice)) for turn in case.turns]
        if turns == case.turns:
            continue
        varied = Case(*turns, args=case.args, note=case.note and f"varied from the case: {case.note}")
        try:
            expected = exercise.play(exercise.reference, varied)
            is_new = all(differences(_on_results(exercise, trace), trace, expected[-1]) for trace in known)
        except Exception:  # the exercise was not made for such an input
            continue
        if is_new and expected[-1].status == "finished":
            yield varied, expected


def _on_results(exercise: Exercise, trace: Trace) -> Exercise:
    """A key that only holds the input is always new, and says nothing about the outcome."""
    written = {change["key"] for step in trace.steps for change in step.data["changes"]}
    return replace(exercise, keys=sorted(written)) if exercise.keys is None else exercise


def _varied(value: Any, dice: Random) -> Any:
    """Amounts and single words change. Sentences stay, and so does 0, which is where counters start."""
    if type(value) is dict:
        return {key: _varied(item, dice) for key, item in value.items()}
    if type(value) is list:
        return [_varied(item, dice) for item in value]
    if type(value) is int and value > 0:
        return value + dice.randint(1, 12)
    if type(value) is str and value.isalpha():
        return value + dice.choice(ascii_lowercase)
    return value

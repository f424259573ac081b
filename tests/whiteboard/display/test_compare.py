import pytest

from tests.whiteboard.display import runs
from tests.whiteboard.display.reading import Output
from whiteboard import compare
from whiteboard.display.compare import Difference


def differences(one, other):
    return [(it.step, it.text) for it in compare({"a": one, "b": other}).differences]


def test_message_ids_are_no_difference():
    assert repr(compare({"a": runs.chat(), "b": runs.chat()})).startswith("No difference")


def test_the_same_path_with_another_state():
    assert differences(runs.holding(1), runs.holding(2)) == [(1, "After step 1 the states differ in value.")]


def test_other_inputs_and_then_another_path():
    assert differences(runs.loop(1, question="x"), runs.loop(2)) == [
        (0, "The starting states differ in question."),
        (2, "In step 2, “a” runs answer and “b” runs rewrite."),
    ]


def test_one_run_ends_sooner():
    assert differences(runs.loop(max_steps=2), runs.loop()) == [
        (3, "In step 3, “a” has ended and “b” runs search.")
    ]


def test_three_runs_are_a_picker_with_every_transcript():
    traces = {cap: runs.loop(cap) for cap in (1, 2, 3)}
    shown = Output(compare(traces))
    assert [choice["label"] for choice in shown.payload["choices"]] == ["1", "2", "3"]
    assert all(repr(trace) in shown.plain for trace in traces.values())


def test_bad_arguments_say_what_to_pass():
    with pytest.raises(TypeError, match="dict of labels"):
        compare([runs.loop(), runs.loop()])
    with pytest.raises(ValueError, match="at least two"):
        compare({"a": runs.loop()})
    with pytest.raises(ValueError, match="a step from 0 to 4"):
        compare({"a": runs.loop(), "b": runs.loop()}, first_difference=Difference(5, "Too late."))
    with pytest.raises(TypeError, match="'b' needs a trace, not dict"):
        compare({"a": runs.loop(), "b": runs.loop().result})

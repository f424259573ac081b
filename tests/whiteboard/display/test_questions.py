import pytest

from tests.whiteboard.display import runs
from tests.whiteboard.display.reading import Output
from whiteboard import predict, record
from whiteboard.display.quiz import Option, Question, Quiz


@pytest.fixture
def still(monkeypatch):
    monkeypatch.setenv("WHITEBOARD_DISPLAY", "still")


@pytest.mark.usefixtures("still")
@pytest.mark.parametrize("declared", [True, False])
def test_a_predictions_still_and_text_do_not_depend_on_the_answer(declared):
    one, other = (Output(predict(runs.loop(cap, declared), 2)) for cap in (1, 2))
    assert one.data == other.data
    assert one.plain == "Predict: Who runs in step 2?"
    assert (
        Output(predict(runs.holding(1), 1, "value")).data == Output(predict(runs.holding(2), 1, "value")).data
    )


def replacing(old, new):
    return record(runs.line(("put", lambda state: {"value": new})), {"value": old})


@pytest.mark.parametrize(
    ("make", "step", "key", "right", "said"),
    [
        (runs.loop, 2, "count", "No change", "No node returned `count`"),
        (runs.clash, 1, "value", "The step fails", "nothing was merged"),
        (runs.troubled, 3, "cuont", "No change", "dropped"),
        (runs.chat, 2, "messages", "What it held, then what is written", "reducer `add_messages`"),
        (lambda: replacing("a" * 99, "b" * 99), 1, "value", "Only what is written now", "no reducer"),
    ],
)
def test_the_answer_and_its_reason_come_from_the_trace(make, step, key, right, said):
    question = predict(make(), step, key).payload()["question"]
    assert question["right"] == [right]
    assert right in question["options"]
    assert said in question["reason"]


def test_steps_count_across_the_whole_timeline():
    assert predict(runs.paused_and_forked(), 4).payload()["question"]["right"] == ["pay"]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((0,), ValueError, "numbered 1 to 4"),
        ((5,), ValueError, "no step 5"),
        (("search",), TypeError, "number of a step"),
        ((1, "cuont"), ValueError, "Its keys are: question, count, value, log"),
    ],
)
def test_a_bad_step_or_key_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        predict(runs.loop(), *arguments)


def test_predict_needs_a_trace():
    with pytest.raises(TypeError, match="record"):
        predict(runs.loop_graph(), 1)


@pytest.mark.usefixtures("still")
def test_a_quizs_still_and_text_show_no_answer():
    def quiz(right):
        return Quiz([Question("Which?", [Option(text, f"{right} it is.", text == right) for text in "xy"])])

    assert Output(quiz("x")).data == Output(quiz("y")).data
    assert repr(quiz("x")).endswith("1. Which?\n   a) x\n   b) y")


def test_a_question_needs_a_choice_and_a_right_option():
    with pytest.raises(ValueError, match="correct=True"):
        Question("Which?", [Option("x", ""), Option("y", "")])
    with pytest.raises(ValueError, match="from 2"):
        Question("Which?", [Option("x", "", True)])


def test_a_plain_dict_state_is_asked_about_by_its_keys():
    trace = record(runs.line(("put", lambda state: {"b": 2}), state=dict), {"a": 1})
    assert predict(trace, 1, "b").payload()["question"]["value"] == 2
    assert predict(trace, 1, "a").payload()["question"]["answer"] == "`a` is not in the state."

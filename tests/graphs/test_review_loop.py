import pytest
from langgraph.errors import GraphRecursionError

from course_lib.graphs.review_loop import REVISE, Review, build_review_loop
from course_lib.models import ScriptedModel
from course_lib.models.fake import FakeChatModel
from course_lib.services.stockroom import product_notes
from whiteboard import record

TEAPOT = {"topic": "teapot"}


def loop(pass_mark, max_laps=4, look_up=product_notes):
    return build_review_loop(FakeChatModel(), look_up, pass_mark, max_laps)


@pytest.mark.parametrize(
    ("pass_mark", "max_laps", "laps", "outcome"),
    [
        (5, 4, 0, "passed"),
        (7, 4, 2, "passed"),
        (8, 3, 3, "passed"),
        (8, 2, 2, "not passed"),
        (9, 4, 4, "not passed"),
        (9, 0, 0, "not passed"),
    ],
)
def test_the_mark_and_the_cap_decide_the_laps_and_each_lap_is_two_calls(pass_mark, max_laps, laps, outcome):
    trace = record(loop(pass_mark, max_laps), TEAPOT)
    assert (trace.result["laps"], trace.result["outcome"]) == (laps, outcome)
    assert len(trace.model_calls) == 2 + 2 * laps


def test_each_lap_gains_a_point_until_the_criteria_run_out():
    scores = [event["critic"]["score"] for event in loop(9).stream(TEAPOT) if "critic" in event]
    assert scores == [5, 6, 7, 8, 8]


def test_revisions_come_from_the_notes():
    dearer = loop(7, look_up=lambda topic: product_notes(topic).replace("$24", "$99"))
    assert "$99" in dearer.invoke(TEAPOT)["draft"]


def test_without_the_feedback_the_draft_does_not_improve():
    draft = "The teapot pours without a drip."
    request = f"Context:\n{product_notes('teapot')}\n\nDraft:\n{draft}\n\nFeedback:\n"
    assert FakeChatModel().invoke([("system", REVISE), ("human", request)]).text == draft


def test_a_fact_that_the_notes_lack_is_not_invented():
    unpriced = loop(8, look_up=lambda topic: product_notes(topic).replace("The price is $24.", ""))
    state = unpriced.invoke(TEAPOT)
    assert state["outcome"] == "not passed"
    assert "price" in state["feedback"]
    assert "price" not in state["draft"]


def test_eleven_supersteps_need_a_limit_of_twelve():
    assert len(record(loop(11), TEAPOT, {"recursion_limit": 12}).steps) == 11
    with pytest.raises(GraphRecursionError):
        loop(11).invoke(TEAPOT, {"recursion_limit": 11})


def test_the_default_limit_is_the_one_that_the_lesson_quotes():
    from langgraph._internal._config import DEFAULT_RECURSION_LIMIT

    assert DEFAULT_RECURSION_LIMIT == 10_007


@pytest.mark.parametrize(("says", "score"), [(True, 8), (False, 4)], ids=["always yes", "always no"])
def test_a_pass_mark_of_9_takes_every_lap_whatever_the_critic_says(says, score):
    review = dict.fromkeys(Review.model_fields, says)
    state = build_review_loop(ScriptedModel(["A draft.", review] * 5), product_notes, 9).invoke(TEAPOT)
    assert (state["laps"], state["score"], state["outcome"]) == (4, score, "not passed")

import pytest
from langchain_core.language_models import FakeListChatModel

from course_lib.graphs.always_large import build_always_large
from course_lib.graphs.cost_router import build_cost_router, by_label
from course_lib.models.fake import FakeChatModel
from whiteboard import record

SMALL, LARGE = FakeChatModel(model_name="fake-fast"), FakeChatModel(model_name="fake-smart")


def notes(question):
    return "Shipping costs $4. A refund takes five days. An exchange takes two days."


def models_called(graph, question):
    return [call["model"] for call in record(graph, {"question": question}).model_calls]


@pytest.mark.parametrize(
    "question", ["How much is shipping?", "How long does a refund take?", "Do you ship?"]
)
def test_a_simple_question_never_reaches_the_large_model(question):
    assert models_called(build_cost_router(SMALL, LARGE, notes), question) == ["fake-fast", "fake-fast"]


@pytest.mark.parametrize("question", ["Compare a refund with an exchange.", "Explain why shipping is dear."])
def test_a_complex_question_pays_for_both_models(question):
    assert models_called(build_cost_router(SMALL, LARGE, notes), question) == ["fake-fast", "fake-smart"]


def test_the_baseline_always_calls_the_large_model():
    assert models_called(build_always_large(LARGE, notes), "How much is shipping?") == ["fake-smart"]


def test_the_answer_follows_the_context():
    graph = build_cost_router(SMALL, LARGE, lambda question: "Shipping costs $17.")
    assert "$17" in graph.invoke({"question": "How much is shipping?"})["answer"]


@pytest.mark.parametrize("question", ["", "When do you open?"])
def test_a_question_with_no_context_is_not_answered_from_the_examples(question):
    answer = build_cost_router(SMALL, LARGE, lambda question: "").invoke({"question": question})["answer"]
    assert "does not tell" in answer or "no rule" in answer


@pytest.mark.parametrize(
    ("label", "route"),
    [("Simple.", "simple"), (" **simple**\n", "simple"), ("not simple", "complex"), ("", "complex")],
)
def test_labels_are_tidied_and_the_rest_fall_back(label, route):
    assert by_label({"label": label}) == route


def test_an_off_list_label_goes_to_the_large_model():
    graph = build_cost_router(FakeListChatModel(responses=["unsure"]), LARGE, notes)
    events = graph.stream({"question": "How much is shipping?"})
    assert [node for event in events for node in event] == ["classify", "detailed_answer"]


def test_a_trusting_router_fails_on_an_off_list_label():
    graph = build_cost_router(
        FakeChatModel(fault="off_list_label"), LARGE, notes, lambda state: state["label"]
    )
    with pytest.raises(KeyError, match="unsure"):
        graph.invoke({"question": "How much is shipping?"})

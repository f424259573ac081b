import pytest

from course_lib.graphs.faq_retry import build_faq_retry
from course_lib.services.shop import load_faq, reword, search_faq


def path(question, cap):
    graph = build_faq_retry(search_faq, reword, cap)
    return [node for update in graph.stream({"question": question}) for node in update]


def test_a_hit_needs_no_rewrite():
    assert path("Can I get a refund?", 3) == ["retrieve", "generate"]


def test_a_hit_on_the_last_attempt_is_still_a_hit():
    assert path("Can I get my money back?", 2) == ["retrieve", "rewrite", "retrieve", "generate"]


def test_one_attempt_leaves_no_room_to_rewrite():
    assert path("Can I get my money back?", 1) == ["retrieve", "give_up"]


@pytest.mark.parametrize("cap", [1, 2, 3, 5])
@pytest.mark.parametrize("question", ["What are your opening hours?", ""])
def test_only_the_counter_ends_a_question_with_no_answer(question, cap):
    assert path(question, cap) == ["retrieve", "rewrite"] * (cap - 1) + ["retrieve", "give_up"]


def test_the_question_is_kept_and_each_rewrite_builds_on_the_last():
    graph = build_faq_retry(search_faq, {"dosh": "money back", "money back": "refund"}.get)
    result = graph.invoke({"question": "dosh"})
    assert (result["question"], result["attempts"], result["answer"]) == ("dosh", 3, load_faq()["refund"])

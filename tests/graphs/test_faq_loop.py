import pytest

from course_lib.graphs.faq_loop import build_faq_loop
from course_lib.services.shop import load_faq, reword, search_faq

LAP = ["retrieve", "rewrite", "retrieve", "generate"]


@pytest.mark.parametrize(
    ("question", "path", "answer"),
    [
        ("Can I get a refund?", ["retrieve", "generate"], load_faq()["refund"]),
        ("Can I get my money back?", LAP, load_faq()["refund"]),
        ("What are your opening hours?", LAP, "Sorry, I found nothing."),
        ("", LAP, "Sorry, I found nothing."),
    ],
)
def test_it_goes_back_once_and_only_after_a_miss(question, path, answer):
    updates = list(build_faq_loop(search_faq, reword).stream({"question": question}))
    assert [node for update in updates for node in update] == path
    assert updates[-1]["generate"]["answer"] == answer

from course_lib.graphs.faq_chain import build_faq_chain
from course_lib.services.shop import load_faq, search_faq


def test_it_answers_a_keyword():
    assert build_faq_chain(search_faq).invoke({"question": "A refund?"})["answer"] == load_faq()["refund"]


def test_it_dead_ends_on_other_words():
    assert build_faq_chain(search_faq).invoke({"question": "My money back?"})["answer"].startswith("Sorry")


def test_the_answer_is_whatever_the_search_found():
    assert build_faq_chain(lambda query: [query, "two"]).invoke({"question": "one"})["answer"] == "one two"

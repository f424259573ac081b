import tomllib
from pathlib import Path

import pytest

from tests.graphs.support_desk.assembly import desk

QUESTIONS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))


def is_right(answer, expected):
    if isinstance(expected, str):
        return expected in answer
    result = answer.rpartition(" = ")[2].replace(",", "")
    return " = " in answer and float(result) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("route", QUESTIONS)
def test_questions_in_many_wordings(route):
    graph, wrong = desk(), {}
    for question, expected in QUESTIONS[route].items():
        result = graph.invoke({"question": question})
        if result["route"] != route or not is_right(result["answer"], expected):
            wrong[question] = (result["route"], result["answer"])
    assert not wrong


def test_a_story_about_numbers_gets_no_sum():
    answer = desk().invoke({"question": "I spent 15 and spent 20. How much did I spend in total?"})["answer"]
    assert "no rule" in answer and "never passed" in answer

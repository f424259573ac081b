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


@pytest.mark.parametrize("route", QUESTIONS)
def test_questions_in_many_wordings(route):
    graph, wrong = desk(), {}
    for question, expected in QUESTIONS[route].items():
        result = graph.invoke({"question": question})
        if result["route"] != route or not is_right(result["answer"], expected):
            wrong[question] = (result["route"], result["answer"])
    assert not wrong


@pytest.mark.parametrize(
    "question",
    [
        "Take 20 from 100 and divide the remainder by 4",
        "Subtract 5 from 45 and multiply the remainder by 2",
        "Divide 17 by 5 and ignore the remainder",
        "What is 17 divided by 5 without the remainder?",
    ],
)
def test_a_remainder_that_is_not_asked_for_gets_no_wrong_sum(question):
    assert " = " not in desk().invoke({"question": question})["answer"]

import operator
import tomllib
from typing import Annotated, TypedDict

import pytest
from langgraph.errors import InvalidUpdateError

from course_lib.graphs.support_desk.classifier import ROUTES, classify
from course_lib.graphs.support_desk.fan_out import build_fan_out, join_answers
from course_lib.graphs.support_desk.one_agent import build_one_agent
from course_lib.graphs.support_desk.state import Desk
from course_lib.graphs.support_desk.with_shop import SHOP_ROUTES, build_desk_with_shop
from course_lib.models.fake import FakeChatModel
from course_lib.services.python_notes import find_note
from course_lib.services.search import get_search
from course_lib.settings import DATA
from tests.graphs.support_desk.assembly import desk, nodes, tools
from whiteboard import record

MODEL = FakeChatModel()
LABELLED = tomllib.loads((DATA / "support_questions.toml").read_text("utf-8"))
BOTH = {"question": "Why does `rows = table.sort()` give None in Tidewrack 4.2?"}


def test_the_fourth_branch_answers_from_its_faq_and_leaves_the_others_working():
    graph = build_desk_with_shop(MODEL, MODEL, **tools(), faq="Refunds take 9 days.")
    result = graph.invoke({"question": "When do I get my money back?"})
    assert (nodes(result)[1], result["answer"]) == ("shop", "Refunds take 9 days.")
    assert graph.invoke({"question": "2 + 2"})["answer"] == "2 + 2 = 4"
    assert nodes(graph.invoke({"question": "Is shipping free?"}))[1:4] == ["shop", "validate", "search"]


def mistakes(routes):
    got = {q: classify({"question": q}, MODEL, routes)["route"] for route in routes for q in LABELLED[route]}
    return {question: route for question, route in got.items() if question not in LABELLED[route]}


def test_the_fourth_label_makes_the_mistakes_that_the_notebook_names_and_both_can_be_mended():
    assert mistakes(ROUTES) == {}
    assert mistakes(SHOP_ROUTES) == {
        "Have shipping prices gone up?": "shop",
        "Does the kettle have a warranty?": "search",
    }
    assert mistakes(ROUTES | {"shop": ("orders, refunds, shipping, warranty", "Where is my parcel?")}) == {}


def test_fanning_out_merges_both_answers():
    result = build_fan_out(MODEL, get_search(), find_note).invoke(BOTH)
    assert "line at fault" in result["answer"] and "earlier versions" in result["answer"]
    assert result["attempts"] == 2


class OnlyAnswerMended(TypedDict):
    question: str
    answer: Annotated[str, join_answers]
    attempts: int
    trace: Annotated[list[str], operator.add]


@pytest.mark.parametrize(("schema", "key"), [(Desk, "answer"), (OnlyAnswerMended, "attempts")])
def test_fanning_out_needs_both_reducers(schema, key):
    with pytest.raises(InvalidUpdateError, match=key):
        build_fan_out(MODEL, get_search(), find_note, schema).invoke(BOTH)


@pytest.mark.parametrize(
    ("route", "tool"), [("math", "calculator"), ("search", "web_search"), ("code", "python_notes")]
)
def test_the_cost_comparison_is_fair(route, tool):
    """The agent does the same work: one call of the right tool, in no more model calls than the desk."""
    agent, graph = build_one_agent(MODEL, **tools()), desk()
    for question in LABELLED[route]:
        run = record(agent, {"messages": [("human", question)]})
        assert [message.name for message in run.result["messages"] if message.type == "tool"] == [tool]
        assert len(run.model_calls) <= len(record(graph, {"question": question}).model_calls)


def test_the_agent_reports_a_refused_sum():
    result = build_one_agent(MODEL, **tools()).invoke({"messages": ["What is 1 / 0?"]})
    assert "Division by zero" in result["messages"][-1].text

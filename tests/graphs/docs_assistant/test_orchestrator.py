from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from course_lib.graphs.docs_assistant.orchestrator import build_orchestrator
from tests.graphs.docs_assistant.doubles import Scripted, path


def shout(state):
    assert list(state) == ["question"]
    if state["question"] == "down":
        raise ConnectionError("the index is down")
    if state["question"] == "ask":
        return {"answer": interrupt("Which?"), "sources": []}
    return {"answer": state["question"].upper(), "sources": [f"{state['question']}.md", "shared.md"]}


def planned(*questions):
    return build_orchestrator(Scripted({"questions": questions}), RunnableLambda(shout))


def test_each_worker_gets_its_own_part_and_the_plans_order_is_kept():
    nodes, last = path(planned("b", "a"), "b and a")
    assert nodes == ["orchestrate", "worker", "worker", "synthesize"]
    assert last == {"answer": "b\nB\n\na\nA", "sources": ["b.md", "shared.md", "a.md"]}


def test_blank_and_repeated_parts_start_no_worker():
    nodes, last = path(planned("a", " ", "a "), "a")
    assert nodes.count("worker") == 1 and last["answer"] == "A"


def test_an_empty_plan_still_gets_an_answer():
    nodes, last = path(planned(), "?")
    assert nodes == ["orchestrate", "synthesize"] and "no question" in last["answer"]


def test_a_failed_worker_is_reported_and_the_others_are_kept():
    assert planned("down", "a").invoke({"question": "both"}) == {
        "answer": "down\nThis part failed (ConnectionError: the index is down).\n\na\nA",
        "sources": ["a.md", "shared.md"],
    }


def test_parts_over_the_budget_are_named_and_not_run():
    nodes, last = path(planned(*"abcdef"), "six things")
    assert nodes.count("worker") == 4 and last["answer"].endswith("Please ask again: e f")


def test_a_pause_in_a_worker_is_not_a_failure():
    graph, thread = (
        planned("ask").copy({"checkpointer": InMemorySaver()}),
        {"configurable": {"thread_id": "1"}},
    )
    assert graph.invoke({"question": "ask"}, thread)["__interrupt__"][0].value == "Which?"
    assert graph.invoke(Command(resume="That one"), thread)["answer"] == "That one"

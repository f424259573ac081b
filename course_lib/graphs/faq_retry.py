"""Lesson 3: search, and after a miss reword and search again, until a counter says stop."""

from collections.abc import Callable
from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class RetryState(TypedDict, total=False):
    question: str
    query: str  # the question, reworded
    found: list[str]
    attempts: int  # searches so far
    answer: str


def generate(state: RetryState) -> dict:
    return {"answer": " ".join(state["found"])}


def give_up(state: RetryState) -> dict:
    return {"answer": "Sorry, our FAQ does not cover that."}


def build_faq_retry(
    search: Callable[[str], list[str]],
    reword: Callable[[str], str],
    max_attempts: int = 3,
) -> CompiledStateGraph:
    def retrieve(state: RetryState) -> dict:
        query = state.get("query", state["question"])
        return {"found": search(query), "attempts": state.get("attempts", 0) + 1}

    def rewrite(state: RetryState) -> dict:
        return {"query": reword(state.get("query", state["question"]))}

    def after_search(state: RetryState) -> str:
        if state["found"]:
            return "hit"
        if state["attempts"] >= max_attempts:
            return "cap"
        return "miss"

    builder = StateGraph(RetryState)
    builder.add_node("retrieve", retrieve)
    builder.add_node("rewrite", rewrite)
    builder.add_node("generate", generate)
    builder.add_node("give_up", give_up)
    builder.add_edge(START, "retrieve")
    builder.add_conditional_edges(
        "retrieve",
        after_search,
        {"hit": "generate", "miss": "rewrite", "cap": "give_up"},
    )
    builder.add_edge("rewrite", "retrieve")
    builder.add_edge("generate", END)
    builder.add_edge("give_up", END)
    return builder.compile()

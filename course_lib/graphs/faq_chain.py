"""Lesson 1: a help desk as a straight line. It cannot recover from a search that finds nothing."""

from collections.abc import Callable
from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class FaqState(TypedDict, total=False):
    question: str
    found: list[str]
    answer: str


def generate(state: FaqState) -> dict:
    return {"answer": " ".join(state["found"]) or "Sorry, I found nothing."}


def build_faq_chain(search: Callable[[str], list[str]]) -> CompiledStateGraph:
    def retrieve(state: FaqState) -> dict:
        return {"found": search(state["question"])}

    builder = StateGraph(FaqState)
    builder.add_node("retrieve", retrieve)
    builder.add_node("generate", generate)
    builder.add_edge(START, "retrieve")
    builder.add_edge("retrieve", "generate")
    builder.add_edge("generate", END)
    return builder.compile()

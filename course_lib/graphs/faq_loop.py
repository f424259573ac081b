"""Lesson 1: the same help desk with one backward arrow. After a miss it rewords the question, once."""

from collections.abc import Callable

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.graphs.faq_chain import FaqState, generate


class LoopState(FaqState, total=False):
    reworded: str


def what_next(state: LoopState) -> str:
    if state["found"] or "reworded" in state:
        return "reply"
    return "try again"


def build_faq_loop(search: Callable[[str], list[str]], reword: Callable[[str], str]) -> CompiledStateGraph:
    def retrieve(state: LoopState) -> dict:
        return {"found": search(state.get("reworded", state["question"]))}

    def rewrite(state: LoopState) -> dict:
        return {"reworded": reword(state["question"])}

    builder = StateGraph(LoopState)
    builder.add_node("retrieve", retrieve)
    builder.add_node("rewrite", rewrite)
    builder.add_node("generate", generate)
    builder.add_edge(START, "retrieve")
    builder.add_conditional_edges(
        "retrieve",
        what_next,
        {"reply": "generate", "try again": "rewrite"},
    )
    builder.add_edge("rewrite", "retrieve")  # the backward arrow
    builder.add_edge("generate", END)
    return builder.compile()

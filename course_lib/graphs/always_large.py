"""Lesson 6: the bill to beat. Every question goes to the large model."""

from collections.abc import Callable

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.graphs.cost_router import DETAILED, State, ask


def build_always_large(large: BaseChatModel, look_up: Callable[[str], str]) -> CompiledStateGraph:
    def detailed_answer(state: State) -> dict:
        question = state["question"]
        return {"answer": ask(large, DETAILED, question, look_up(question))}

    builder = StateGraph(State)
    builder.add_node("detailed_answer", detailed_answer)
    builder.add_edge(START, "detailed_answer")
    builder.add_edge("detailed_answer", END)
    return builder.compile()

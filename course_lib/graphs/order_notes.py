"""Lesson 4: two nodes write to one key in the same superstep, which only a reducer can settle."""

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


def reserve(state: Any) -> dict:
    return {"notes": [state["item"] + " reserved"]}


def wrap(state: Any) -> dict:
    return {"notes": [state["item"] + " wrapped"]}


def build_order_notes(state_class: type) -> CompiledStateGraph:
    builder: StateGraph = StateGraph(state_class)
    builder.add_node("reserve", reserve)
    builder.add_node("wrap", wrap)
    builder.add_edge(START, "reserve")
    builder.add_edge(START, "wrap")
    builder.add_edge("reserve", END)
    builder.add_edge("wrap", END)
    return builder.compile()

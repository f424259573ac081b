"""Lesson 4: three nodes write to one key. Whether the last knows the name depends on the state alone."""

import re
from typing import Any, TypedDict

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class PlainState(TypedDict):
    messages: list[AnyMessage]


def greet(state: Any) -> dict:
    return {"messages": [AIMessage("How can I help?")]}


def ask(state: Any) -> dict:
    return {"messages": [HumanMessage("Do you know who I am?")]}


def recall(state: Any) -> dict:
    said = "\n".join(message.text for message in state["messages"])
    names = re.findall(r"(?i)my name is (\w+)", said)
    reply = f"Yes, you are {names[-1]}." if names else "No, I do not."
    return {"messages": [AIMessage(reply)]}


def build_name_recall(state_class: type) -> CompiledStateGraph:
    builder: StateGraph = StateGraph(state_class)
    builder.add_node("greet", greet)
    builder.add_node("ask", ask)
    builder.add_node("recall", recall)
    builder.add_edge(START, "greet")
    builder.add_edge("greet", "ask")
    builder.add_edge("ask", "recall")
    builder.add_edge("recall", END)
    return builder.compile()

"""Lesson 2: the smallest useful graph. Each node returns only the keys that it changes."""

from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class State(TypedDict):
    name: str
    message: str


def say_hello(state: State) -> dict:
    return {"message": state["name"] + " says hello"}


def add_world(state: State) -> dict:
    return {"message": state["message"] + ", world!"}


def build_hello() -> CompiledStateGraph:
    builder = StateGraph(State)
    builder.add_node("say_hello", say_hello)
    builder.add_node("add_world", add_world)
    builder.add_edge(START, "say_hello")
    builder.add_edge("say_hello", "add_world")
    builder.add_edge("add_world", END)
    return builder.compile()

"""Lesson 5: lesson 2's graph, with a model call in place of its second node."""

from typing import TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.graphs.hello import say_hello


class JokeState(TypedDict):
    name: str
    topic: str
    message: str


def build_joke(model: BaseChatModel) -> CompiledStateGraph:
    def write_joke(state: JokeState) -> dict:
        prompt = "Write a one-line joke about " + state["topic"]
        reply = model.invoke(prompt)
        return {"message": state["message"] + ". " + reply.text}

    builder = StateGraph(JokeState)
    builder.add_node("say_hello", say_hello)
    builder.add_node("write_joke", write_joke)
    builder.add_edge(START, "say_hello")
    builder.add_edge("say_hello", "write_joke")
    builder.add_edge("write_joke", END)
    return builder.compile()

"""Lesson 9: a one-node chat. Whether it remembers depends on the checkpointer, not on the node."""

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph


def build_chat(
    model: BaseChatModel,
    checkpointer: BaseCheckpointSaver | None = None,
) -> CompiledStateGraph:
    def reply(state: MessagesState) -> dict:
        instruction = SystemMessage("You are a shop's help desk. Be brief.")
        return {"messages": [model.invoke([instruction, *state["messages"]])]}

    builder = StateGraph(MessagesState)
    builder.add_node("reply", reply)
    builder.add_edge(START, "reply")
    builder.add_edge("reply", END)
    return builder.compile(checkpointer=checkpointer)

"""Lesson 9: the graph pauses before a refund, and a person's answer resumes it."""

from typing import Literal, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt


class Refund(TypedDict):
    amount: int
    approved: bool
    reply: str


def ask_manager(state: Refund) -> dict:
    answer = interrupt(f"Refund ${state['amount']}? Answer yes or no.")
    # People type "Yes" and "yes.", and a button sends True. Anything else is a no.
    return {"approved": str(answer).strip(" \n.!").lower() in ("yes", "y", "true")}


def after_manager(state: Refund) -> Literal["refund", "decline"]:
    return "refund" if state["approved"] else "decline"


def refund(state: Refund) -> dict:
    return {"reply": f"We have refunded ${state['amount']}."}


def decline(state: Refund) -> dict:
    return {"reply": "Sorry, we cannot refund this order."}


def build_refund_approval(checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    builder = StateGraph(Refund)
    builder.add_node("ask_manager", ask_manager)
    builder.add_node("refund", refund)
    builder.add_node("decline", decline)
    builder.add_edge(START, "ask_manager")
    builder.add_conditional_edges("ask_manager", after_manager)
    builder.add_edge("refund", END)
    builder.add_edge("decline", END)
    return builder.compile(checkpointer=checkpointer)

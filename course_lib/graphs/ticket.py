"""Lesson 5: structured output turns a customer's email into values that code can use."""

from typing import Any, Literal, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import BaseModel, Field


class Ticket(BaseModel):
    """What a customer's email is about."""

    kind: Literal["refund", "delivery", "other"]
    order_number: int | None = Field(description="The order number")


class TicketState(TypedDict):
    email: str
    kind: str
    order_number: int | None


def build_ticket_reader(model: BaseChatModel) -> CompiledStateGraph:
    reader = model.with_structured_output(Ticket)
    rules = SystemMessage("Classify the customer's email, and find its order number.")

    def read_email(state: TicketState) -> dict:
        ticket: Any = reader.invoke([rules, HumanMessage(state["email"])])
        return {"kind": ticket.kind, "order_number": ticket.order_number}

    builder = StateGraph(TicketState)
    builder.add_node("read_email", read_email)
    builder.add_edge(START, "read_email")
    builder.add_edge("read_email", END)
    return builder.compile()

"""Lesson 6: two branches of different lengths run at once, and a join waits for both."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class Basket(TypedDict):
    prices: list[int]
    goods: int
    boxes: int
    packing: int
    bills: Annotated[list[int], operator.add]


def add_up(state: Basket) -> dict:
    return {"goods": sum(state["prices"])}


def count_boxes(state: Basket) -> dict:
    return {"boxes": (len(state["prices"]) + 1) // 2}  # two items to a box


def price_boxes(state: Basket) -> dict:
    return {"packing": 3 * state["boxes"]}


def send_bill(state: Basket) -> dict:
    return {"bills": [state["goods"] + state.get("packing", 0)]}


def build_checkout(wait: bool = True) -> CompiledStateGraph:
    builder = StateGraph(Basket)
    builder.add_node("add_up", add_up)
    builder.add_node("count_boxes", count_boxes)
    builder.add_node("price_boxes", price_boxes)
    builder.add_node("send_bill", send_bill)
    builder.add_edge(START, "add_up")
    builder.add_edge(START, "count_boxes")
    builder.add_edge("count_boxes", "price_boxes")
    if wait:  # one edge from a list of nodes: a join
        builder.add_edge(["add_up", "price_boxes"], "send_bill")
    else:  # two separate edges
        builder.add_edge("add_up", "send_bill")
        builder.add_edge("price_boxes", "send_bill")
    builder.add_edge("send_bill", END)
    return builder.compile()

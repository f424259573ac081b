"""Lesson 10: a long node that reports its progress while it works."""

from collections.abc import Callable
from typing import TypedDict

from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph


class Stocktake(TypedDict):
    products: list[str]
    total: int


def build_stocktake(count: Callable[[str], int]) -> CompiledStateGraph:
    def count_shelves(state: Stocktake) -> dict:
        report = get_stream_writer()
        total = 0
        for product in state["products"]:
            total += count(product)
            report(f"counted the {product} shelf")
        return {"total": total}

    builder = StateGraph(Stocktake)
    builder.add_node("count_shelves", count_shelves)
    builder.add_edge(START, "count_shelves")
    builder.add_edge("count_shelves", END)
    return builder.compile()

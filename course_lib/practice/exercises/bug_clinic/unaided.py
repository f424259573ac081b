"""A last graph, to diagnose with no guidance."""

from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise


@Exercise.from_solution(
    "Mend the free delivery",
    cases=[
        Case({"goods": 56, "voucher": 10}),
        Case({"goods": 60, "voucher": 10}),
        Case({"goods": 59, "voucher": 10}),
        Case({"goods": 24, "voucher": 0}),
    ],
    keys=["goods", "delivery"],
    hints=[
        "Which value of `goods` did `price_delivery` read?",
        "Nodes of one superstep all read the state as it was before that step. Run one after the other.",
    ],
)
def mend_delivery() -> object:
    class Basket(TypedDict):
        goods: int
        voucher: int
        delivery: int

    def use_voucher(state: Basket) -> dict:
        return {"goods": state["goods"] - state["voucher"]}

    def price_delivery(state: Basket) -> dict:
        return {"delivery": 0 if state["goods"] >= 50 else 4}

    def build_delivery() -> CompiledStateGraph:
        builder = StateGraph(Basket)
        builder.add_node("use_voucher", use_voucher)
        builder.add_node("price_delivery", price_delivery)
        builder.add_edge(START, "use_voucher")
        # begin solution
        builder.add_edge("use_voucher", "price_delivery")
        # blank: builder.add_edge(START, "price_delivery")
        # blank: builder.add_edge("use_voucher", END)
        # end solution
        builder.add_edge("price_delivery", END)
        return builder.compile()

    return build_delivery

"""Lesson 2: nodes that return updates, and a state of your own."""

from collections.abc import Callable
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise, load_quiz

quiz = load_quiz("state")


class Receipt(TypedDict):
    price: int
    quantity: int
    total: int
    line: str


@Exercise.from_solution(
    "Mend the receipt",
    cases=[Case({"price": price, "quantity": quantity}) for price, quantity in [(8, 3), (24, 1), (5, 0)]],
    hints=[
        "Assigning to a key of `state` changes only the node's own copy. What does `add_up` return?",
        "Compare the key that `write_line` returns with the keys of `Receipt`.",
    ],
)
def mend_receipt() -> object:
    def add_up(state: Receipt) -> dict:
        # begin solution
        # blank: state["total"] = state["price"] * state["quantity"]
        # blank: return {}
        return {"total": state["price"] * state["quantity"]}
        # end solution

    def write_line(state: Receipt) -> dict:
        # begin solution
        # blank: return {"lines": f"You owe ${state['total']}"}
        return {"line": f"You owe ${state['total']}"}
        # end solution

    def build_receipt() -> CompiledStateGraph:
        builder = StateGraph(Receipt)
        builder.add_node("add_up", add_up)
        builder.add_node("write_line", write_line)
        builder.add_edge(START, "add_up")
        builder.add_edge("add_up", "write_line")
        builder.add_edge("write_line", END)
        return builder.compile()

    return build_receipt


class Shelf(TypedDict):
    item: str
    stock: int
    sold: int
    reorder: bool


def _one_sale(sell: Callable[..., Any]) -> CompiledStateGraph:
    return StateGraph(Shelf).add_node("sell", sell).add_edge(START, "sell").add_edge("sell", END).compile()


@Exercise.from_solution(
    "Complete the sale",
    graph=_one_sale,
    cases=[
        Case({"item": "mug", "stock": 10, "sold": 4}),
        Case({"item": "teapot", "stock": 5, "sold": 3}),
        Case({"item": "kettle", "stock": 4, "sold": 1}),
    ],
    hints=[
        "Work out what is left first, in a local variable.",
        '`state["stock"]` is the stock before the sale. `reorder` depends on the stock after it.',
    ],
)
def complete_sale() -> object:
    def sell(state: Shelf) -> dict:
        # blank: # Return one update with two keys: "stock" and "reorder".
        # begin solution
        left = state["stock"] - state["sold"]
        return {"stock": left, "reorder": left < 3}
        # end solution

    return sell


@Exercise.from_solution(
    "Build a bill",
    cases=[Case({"prices": prices}) for prices in ([8, 24], [35, 24, 8], [16, 24], [39])],
    keys=["subtotal", "total"],
    measures={"the number of steps": lambda trace: len(trace.steps)},
    hints=[
        "Declare the state first. It needs every key that is read or written, the input's too.",
        'The second node reads `state["subtotal"]`, so an edge must put it after the first.',
    ],
)
def build_a_bill() -> object:
    # begin solution
    # blank:
    class Bill(TypedDict):
        prices: list[int]
        subtotal: int
        total: int

    def sum_prices(state: Bill) -> dict:
        return {"subtotal": sum(state["prices"])}

    def add_shipping(state: Bill) -> dict:
        shipping = 0 if state["subtotal"] >= 40 else 4
        return {"total": state["subtotal"] + shipping}

    # end solution

    def build_bill() -> CompiledStateGraph:
        # begin solution
        builder = StateGraph(Bill)
        builder.add_node("sum_prices", sum_prices)
        builder.add_node("add_shipping", add_shipping)
        builder.add_edge(START, "sum_prices")
        builder.add_edge("sum_prices", "add_shipping")
        builder.add_edge("add_shipping", END)
        return builder.compile()
        # end solution

    return build_bill

"""Lesson 2: nodes that return updates, and a state of your own."""

from collections.abc import Callable
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise
from whiteboard.display.quiz import Option, Question, Quiz

quiz = Quiz(
    [
        Question(
            'The board is `{"a": 1, "b": 2}` and a node returns `{"b": 5}`. What is the board now?',
            [
                Option('`{"b": 5}`', "The update is merged into the board. It does not replace it."),
                Option('`{"a": 1, "b": 5}`', "`b` is replaced and `a` carries forward.", correct=True),
                Option(
                    '`{"a": 1, "b": 7}`', "By default a new value replaces the old one. Nothing is added."
                ),
            ],
        ),
        Question(
            "A node returns a key that the state does not declare. What does `invoke` do?",
            [
                Option("It raises an error", "It would be kinder, but the run finishes with no complaint."),
                Option("It adds the key", "The board has room only for the keys that were declared."),
                Option(
                    "It drops that key", "It does so silently, so check the spelling first.", correct=True
                ),
            ],
        ),
    ]
)


class Receipt(TypedDict):
    price: int
    quantity: int
    total: int
    line: str


def _receipt_blank() -> object:
    def add_up(state: Receipt) -> dict:
        state["total"] = state["price"] * state["quantity"]
        return {}

    def write_line(state: Receipt) -> dict:
        return {"lines": f"You owe ${state['total']}"}

    def build_receipt() -> CompiledStateGraph:
        builder = StateGraph(Receipt)
        builder.add_node("add_up", add_up)
        builder.add_node("write_line", write_line)
        builder.add_edge(START, "add_up")
        builder.add_edge("add_up", "write_line")
        builder.add_edge("write_line", END)
        return builder.compile()

    return build_receipt


def _receipt_solved() -> object:
    def add_up(state: Receipt) -> dict:
        return {"total": state["price"] * state["quantity"]}

    def write_line(state: Receipt) -> dict:
        return {"line": f"You owe ${state['total']}"}

    def build_receipt() -> CompiledStateGraph:
        builder = StateGraph(Receipt)
        builder.add_node("add_up", add_up)
        builder.add_node("write_line", write_line)
        builder.add_edge(START, "add_up")
        builder.add_edge("add_up", "write_line")
        builder.add_edge("write_line", END)
        return builder.compile()

    return build_receipt


mend_receipt = Exercise(
    "Mend the receipt",
    blank=_receipt_blank,
    solved=_receipt_solved,
    cases=[Case({"price": price, "quantity": quantity}) for price, quantity in [(8, 3), (24, 1), (5, 0)]],
    hints=[
        "Only what a node returns reaches the board. What does `add_up` return?",
        "Compare the key that `write_line` returns with the keys of `Receipt`.",
    ],
)


class Shelf(TypedDict):
    item: str
    stock: int
    sold: int
    reorder: bool


def _shelf_blank() -> object:
    def sell(state: Shelf) -> dict:
        # Return one update with two keys: "stock" and "reorder".
        raise NotImplementedError

    return sell


def _shelf_solved() -> object:
    def sell(state: Shelf) -> dict:
        left = state["stock"] - state["sold"]
        return {"stock": left, "reorder": left < 3}

    return sell


def _one_sale(sell: Callable[..., Any]) -> CompiledStateGraph:
    return StateGraph(Shelf).add_node("sell", sell).add_edge(START, "sell").add_edge("sell", END).compile()


complete_sale = Exercise(
    "Complete the sale",
    blank=_shelf_blank,
    solved=_shelf_solved,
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


def _bill_blank() -> object:
    def build_bill() -> CompiledStateGraph:
        raise NotImplementedError

    return build_bill


def _bill_solved() -> object:
    class Bill(TypedDict):
        prices: list[int]
        subtotal: int
        total: int

    def sum_prices(state: Bill) -> dict:
        return {"subtotal": sum(state["prices"])}

    def add_shipping(state: Bill) -> dict:
        shipping = 0 if state["subtotal"] >= 40 else 4
        return {"total": state["subtotal"] + shipping}

    def build_bill() -> CompiledStateGraph:
        builder = StateGraph(Bill)
        builder.add_node("sum_prices", sum_prices)
        builder.add_node("add_shipping", add_shipping)
        builder.add_edge(START, "sum_prices")
        builder.add_edge("sum_prices", "add_shipping")
        builder.add_edge("add_shipping", END)
        return builder.compile()

    return build_bill


build_a_bill = Exercise(
    "Build a bill",
    blank=_bill_blank,
    solved=_bill_solved,
    cases=[Case({"prices": prices}) for prices in ([8, 24], [35, 24, 8], [16, 24], [39])],
    keys=["subtotal", "total"],
    measures={"the number of steps": lambda trace: len(trace.steps)},
    hints=[
        "Declare the state first. It needs every key that is read or written, the input's too.",
        'The second node reads `state["subtotal"]`, so an edge must put it after the first.',
    ],
)

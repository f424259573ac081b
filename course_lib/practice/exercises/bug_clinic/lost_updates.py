"""Updates that go missing."""

from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise


def _coupon_blank() -> object:
    class Sale(TypedDict):
        price: int
        coupon: str
        to_pay: int

    def read_coupon(state: Sale) -> dict:
        return {"discount": 5 if state["coupon"] == "TEA5" else 0}

    def charge(state: Sale) -> dict:
        return {"to_pay": state["price"] - state.get("discount", 0)}  # type: ignore[operator]

    def build_coupon() -> CompiledStateGraph:
        builder = StateGraph(Sale)
        builder.add_node("read_coupon", read_coupon)
        builder.add_node("charge", charge)
        builder.add_edge(START, "read_coupon")
        builder.add_edge("read_coupon", "charge")
        builder.add_edge("charge", END)
        return builder.compile()

    return build_coupon


def _coupon_solved() -> object:
    class Sale(TypedDict):
        price: int
        coupon: str
        discount: int
        to_pay: int

    def read_coupon(state: Sale) -> dict:
        return {"discount": 5 if state["coupon"] == "TEA5" else 0}

    def charge(state: Sale) -> dict:
        return {"to_pay": state["price"] - state["discount"]}

    def build_coupon() -> CompiledStateGraph:
        builder = StateGraph(Sale)
        builder.add_node("read_coupon", read_coupon)
        builder.add_node("charge", charge)
        builder.add_edge(START, "read_coupon")
        builder.add_edge("read_coupon", "charge")
        builder.add_edge("charge", END)
        return builder.compile()

    return build_coupon


mend_coupon = Exercise(
    "Mend the coupon",
    blank=_coupon_blank,
    solved=_coupon_solved,
    cases=[
        Case({"price": 24, "coupon": "TEA5"}),
        Case({"price": 8, "coupon": ""}),
        Case({"price": 40, "coupon": "TEA5"}),
    ],
    keys=["to_pay"],
    hints=[
        "`read_coupon` returns the discount. Does it reach the board?",
        "The board has only the keys that `Sale` declares.",
    ],
)


def _postage_blank() -> object:
    class Package(TypedDict):
        kilos: int
        postage: int
        stamp: str

    def weigh(state: Package) -> None:
        state["postage"] = 3 + 2 * state["kilos"]

    def frank(state: Package) -> dict:
        return {"stamp": f"${state['postage']} paid"}

    def build_postage() -> CompiledStateGraph:
        builder = StateGraph(Package)
        builder.add_node("weigh", weigh)
        builder.add_node("frank", frank)
        builder.add_edge(START, "weigh")
        builder.add_edge("weigh", "frank")
        builder.add_edge("frank", END)
        return builder.compile()

    return build_postage


def _postage_solved() -> object:
    class Package(TypedDict):
        kilos: int
        postage: int
        stamp: str

    def weigh(state: Package) -> dict:
        return {"postage": 3 + 2 * state["kilos"]}

    def frank(state: Package) -> dict:
        return {"stamp": f"${state['postage']} paid"}

    def build_postage() -> CompiledStateGraph:
        builder = StateGraph(Package)
        builder.add_node("weigh", weigh)
        builder.add_node("frank", frank)
        builder.add_edge(START, "weigh")
        builder.add_edge("weigh", "frank")
        builder.add_edge("frank", END)
        return builder.compile()

    return build_postage


mend_postage = Exercise(
    "Mend the postage",
    blank=_postage_blank,
    solved=_postage_solved,
    cases=[Case({"kilos": kilos, "postage": 0}) for kilos in (2, 1, 10)],
    keys=["postage", "stamp"],
    hints=[
        "What does `weigh` return?",
        "A node gets a copy of the board. To change a key, return it in a dict.",
    ],
)

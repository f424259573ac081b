"""Updates that go missing."""

from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise


@Exercise.from_solution(
    "Mend the coupon",
    cases=[
        Case({"price": 24, "coupon": "TEA5"}),
        Case({"price": 8, "coupon": ""}),
        Case({"price": 40, "coupon": "TEA5"}),
    ],
    keys=["to_pay"],
    hints=[
        "`read_coupon` returns the discount. Does it reach the state?",
        "The state has only the keys that `Sale` declares.",
    ],
)
def mend_coupon() -> object:
    class Sale(TypedDict):
        price: int
        coupon: str
        discount: int  # blank:
        to_pay: int

    def read_coupon(state: Sale) -> dict:
        return {"discount": 5 if state["coupon"] == "TEA5" else 0}

    def charge(state: Sale) -> dict:
        # begin solution
        return {"to_pay": state["price"] - state["discount"]}
        # blank: return {"to_pay": state["price"] - state.get("discount", 0)}
        # end solution

    def build_coupon() -> CompiledStateGraph:
        builder = StateGraph(Sale)
        builder.add_node("read_coupon", read_coupon)
        builder.add_node("charge", charge)
        builder.add_edge(START, "read_coupon")
        builder.add_edge("read_coupon", "charge")
        builder.add_edge("charge", END)
        return builder.compile()

    return build_coupon


@Exercise.from_solution(
    "Mend the postage",
    cases=[Case({"kilos": kilos, "postage": 0}) for kilos in (2, 1, 10)],
    keys=["postage", "stamp"],
    hints=[
        "What does `weigh` return?",
        "A node gets a copy of the state. To change a key, return it in a dict.",
    ],
)
def mend_postage() -> object:
    class Package(TypedDict):
        kilos: int
        postage: int
        stamp: str

    # begin solution
    def weigh(state: Package) -> dict:
        return {"postage": 3 + 2 * state["kilos"]}

    # blank: def weigh(state: Package) -> None:
    # blank:     state["postage"] = 3 + 2 * state["kilos"]
    # end solution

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

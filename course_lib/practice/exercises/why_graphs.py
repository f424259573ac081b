"""Lesson 1: arrows, a choice, and a first graph."""

from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise, load_quiz

quiz = load_quiz("why_graphs")


class Kettle(TypedDict):
    degrees: int
    cup: str


def heat(state: Kettle) -> dict:
    return {"degrees": min(state["degrees"] + 30, 100)}


def pour(state: Kettle) -> dict:
    return {"cup": "tea" if state["degrees"] == 100 else "lukewarm water"}


def is_boiling(state: Kettle) -> str:
    return "yes" if state["degrees"] == 100 else "no"


@Exercise.from_solution(
    "Mend the kettle",
    cases=[Case({"degrees": degrees}) for degrees in (20, 50, 85, 5, 40, 69)],
    keys=["degrees", "cup"],
    nodes=["heat", "pour"],
    new_cases=lambda dice: [Case({"degrees": dice.randint(*span)}) for span in [(21, 39), (70, 84)]],
    hints=[
        "Which node runs after `is_boiling` says no? Which one should?",
        "The dict in `add_conditional_edges` sends each answer to a node.",
        "An arrow may lead back to the node that it leaves.",
    ],
)
def mend_kettle() -> object:
    def build_kettle() -> CompiledStateGraph:
        builder = StateGraph(Kettle)
        builder.add_node("heat", heat)
        builder.add_node("pour", pour)
        builder.add_edge(START, "heat")
        # begin solution
        # blank: builder.add_conditional_edges("heat", is_boiling, {"yes": "pour", "no": "pour"})
        builder.add_conditional_edges("heat", is_boiling, {"yes": "pour", "no": "heat"})
        # end solution
        builder.add_edge("pour", END)
        return builder.compile()

    return build_kettle


class Packing(TypedDict):
    mugs_left: int
    boxes: int


def _packing_line(any_left: Any) -> CompiledStateGraph:
    def fill_box(state: Packing) -> dict:
        return {"mugs_left": max(state["mugs_left"] - 4, 0), "boxes": state["boxes"] + 1}

    builder = StateGraph(Packing).add_node(fill_box).add_edge(START, "fill_box")
    return builder.add_conditional_edges("fill_box", any_left, {"more": "fill_box", "done": END}).compile()


@Exercise.from_solution(
    "Complete the packing line",
    graph=_packing_line,
    cases=[Case({"mugs_left": mugs, "boxes": 0}) for mugs in (10, 3, 8, 13)],
    keys=["boxes", "mugs_left"],
    hints=[
        'The state is a dict: `state["mugs_left"]` is the number of mugs still to pack.',
        "Even one mug needs a box. Only when none is left are you done.",
    ],
)
def complete_packing() -> object:
    def any_left(state: Packing) -> str:
        # blank: # Return "more" or "done".
        # begin solution
        return "more" if state["mugs_left"] > 0 else "done"
        # end solution

    return any_left


class Checkout(TypedDict):
    price: float


@Exercise.from_solution(
    "Build a checkout",
    cases=[Case({"price": price}) for price in (21, 8, 45)],
    keys=["price"],
    hints=[
        "Follow the shape of `build_faq_chain`, starting from `builder = StateGraph(Checkout)`.",
        "You need three nodes and four edges, and then `return builder.compile()`.",
        "The edges set the order: wrapping, then the sale, then shipping.",
    ],
)
def build_a_checkout() -> object:
    def add_shipping(state: Checkout) -> dict:
        return {"price": state["price"] + 4}

    def add_wrapping(state: Checkout) -> dict:
        return {"price": state["price"] + 3}

    def halve(state: Checkout) -> dict:
        return {"price": state["price"] / 2}

    def build_checkout() -> CompiledStateGraph:
        # begin solution
        builder = StateGraph(Checkout)
        builder.add_node("add_wrapping", add_wrapping)
        builder.add_node("halve", halve)
        builder.add_node("add_shipping", add_shipping)
        builder.add_edge(START, "add_wrapping")
        builder.add_edge("add_wrapping", "halve")
        builder.add_edge("halve", "add_shipping")
        builder.add_edge("add_shipping", END)
        return builder.compile()
        # end solution

    return build_checkout

"""Lesson 1: arrows, a choice, and a first graph."""

from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise
from whiteboard.display.quiz import Option, Question, Quiz

quiz = Quiz(
    [
        Question(
            "What could the graph do that the chain could not?",
            [
                Option(
                    "Search more cleverly", "The search is the same. The graph adds `rewrite` and a way back."
                ),
                Option(
                    "Look at a result, then go back to an earlier node",
                    "It saw that `found` was empty, and went round again.",
                    correct=True,
                ),
                Option("Use a language model", "Neither of them uses one. A graph does not need a model."),
            ],
        ),
        Question(
            "How does `generate` learn what `retrieve` found?",
            [
                Option("`retrieve` calls it", "No node calls another. LangGraph calls each of them."),
                Option("The edge carries the result", "An edge only says who goes next. It holds no data."),
                Option("It reads the state", "Nodes share nothing but the whiteboard.", correct=True),
            ],
        ),
    ]
)


class Kettle(TypedDict):
    degrees: int
    cup: str


def heat(state: Kettle) -> dict:
    return {"degrees": min(state["degrees"] + 30, 100)}


def pour(state: Kettle) -> dict:
    return {"cup": "tea" if state["degrees"] == 100 else "lukewarm water"}


def is_boiling(state: Kettle) -> str:
    return "yes" if state["degrees"] == 100 else "no"


def _kettle_blank() -> object:
    def build_kettle() -> CompiledStateGraph:
        builder = StateGraph(Kettle)
        builder.add_node("heat", heat)
        builder.add_node("pour", pour)
        builder.add_edge(START, "heat")
        builder.add_conditional_edges("heat", is_boiling, {"yes": "pour", "no": "pour"})
        builder.add_edge("pour", END)
        return builder.compile()

    return build_kettle


def _kettle_solved() -> object:
    def build_kettle() -> CompiledStateGraph:
        builder = StateGraph(Kettle)
        builder.add_node("heat", heat)
        builder.add_node("pour", pour)
        builder.add_edge(START, "heat")
        builder.add_conditional_edges("heat", is_boiling, {"yes": "pour", "no": "heat"})
        builder.add_edge("pour", END)
        return builder.compile()

    return build_kettle


mend_kettle = Exercise(
    "Mend the kettle",
    blank=_kettle_blank,
    solved=_kettle_solved,
    cases=[Case({"degrees": degrees}) for degrees in (20, 50, 85, 5)],
    keys=["degrees", "cup"],
    nodes=["heat", "pour"],
    new_cases=lambda dice: [Case({"degrees": dice.randint(*span)}) for span in [(21, 39), (70, 84)]],
    hints=[
        "Which node runs after `is_boiling` says no? Which one should?",
        "The dict in `add_conditional_edges` sends each answer to a node.",
        "An arrow may lead back to the node that it leaves.",
    ],
)


class Packing(TypedDict):
    mugs_left: int
    boxes: int


def _packing_blank() -> object:
    def any_left(state: Packing) -> str:
        # Return "more" or "done".
        raise NotImplementedError

    return any_left


def _packing_solved() -> object:
    def any_left(state: Packing) -> str:
        return "more" if state["mugs_left"] > 0 else "done"

    return any_left


def _packing_line(any_left: Any) -> CompiledStateGraph:
    def fill_box(state: Packing) -> dict:
        return {"mugs_left": max(state["mugs_left"] - 4, 0), "boxes": state["boxes"] + 1}

    builder = StateGraph(Packing).add_node(fill_box).add_edge(START, "fill_box")
    return builder.add_conditional_edges("fill_box", any_left, {"more": "fill_box", "done": END}).compile()


complete_packing = Exercise(
    "Complete the packing line",
    blank=_packing_blank,
    solved=_packing_solved,
    graph=_packing_line,
    cases=[Case({"mugs_left": mugs, "boxes": 0}) for mugs in (10, 3, 8, 13)],
    keys=["boxes", "mugs_left"],
    hints=[
        'The board is a dict: `state["mugs_left"]` is the number of mugs still to pack.',
        "Even one mug needs a box. Only when none is left are you done.",
    ],
)


class Checkout(TypedDict):
    price: float


def _checkout_blank() -> object:
    def add_shipping(state: Checkout) -> dict:
        return {"price": state["price"] + 4}

    def add_wrapping(state: Checkout) -> dict:
        return {"price": state["price"] + 3}

    def halve(state: Checkout) -> dict:
        return {"price": state["price"] / 2}

    def build_checkout() -> CompiledStateGraph:
        raise NotImplementedError

    return build_checkout


def _checkout_solved() -> object:
    def add_shipping(state: Checkout) -> dict:
        return {"price": state["price"] + 4}

    def add_wrapping(state: Checkout) -> dict:
        return {"price": state["price"] + 3}

    def halve(state: Checkout) -> dict:
        return {"price": state["price"] / 2}

    def build_checkout() -> CompiledStateGraph:
        builder = StateGraph(Checkout)
        builder.add_node("add_wrapping", add_wrapping)
        builder.add_node("halve", halve)
        builder.add_node("add_shipping", add_shipping)
        builder.add_edge(START, "add_wrapping")
        builder.add_edge("add_wrapping", "halve")
        builder.add_edge("halve", "add_shipping")
        builder.add_edge("add_shipping", END)
        return builder.compile()

    return build_checkout


build_a_checkout = Exercise(
    "Build a checkout",
    blank=_checkout_blank,
    solved=_checkout_solved,
    cases=[Case({"price": price}) for price in (21, 8, 45)],
    keys=["price"],
    hints=[
        "Follow the shape of `build_faq_chain`, starting from `builder = StateGraph(Checkout)`.",
        "You need three nodes and four edges, and then `return builder.compile()`.",
        "The edges set the order: wrapping, then the sale, then shipping.",
    ],
)

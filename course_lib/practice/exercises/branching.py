"""Lesson 6: the exercises and the quiz."""

import operator
from typing import Annotated, Any, Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from course_lib.practice import Case, Exercise, made_up
from whiteboard.display.quiz import Option, Question, Quiz


class Payment(TypedDict):
    amount: int
    actions: Annotated[list[str], operator.add]


def _screening_blank() -> object:
    def screen(state: Payment) -> Command[Literal["charge", "hold"]]:
        return Command(goto="hold" if state["amount"] > 500 else "charge")

    def build_screening() -> CompiledStateGraph:
        builder = StateGraph(Payment)
        builder.add_node("screen", screen)
        builder.add_node("charge", lambda state: {"actions": ["charged"]})
        builder.add_node("hold", lambda state: {"actions": ["held"]})
        builder.add_edge(START, "screen")
        builder.add_edge("screen", "charge")
        builder.add_edge("charge", END)
        builder.add_edge("hold", END)
        return builder.compile()

    return build_screening


def _screening_solved() -> object:
    def screen(state: Payment) -> Command[Literal["charge", "hold"]]:
        return Command(goto="hold" if state["amount"] > 500 else "charge")

    def build_screening() -> CompiledStateGraph:
        builder = StateGraph(Payment)
        builder.add_node("screen", screen)
        builder.add_node("charge", lambda state: {"actions": ["charged"]})
        builder.add_node("hold", lambda state: {"actions": ["held"]})
        builder.add_edge(START, "screen")
        builder.add_edge("charge", END)
        builder.add_edge("hold", END)
        return builder.compile()

    return build_screening


mend_screening = Exercise(
    "Mend the payment screening",
    blank=_screening_blank,
    solved=_screening_solved,
    cases=[Case({"amount": amount}) for amount in (900, 40, 500, 501)],
    keys=["actions"],
    new_cases=lambda dice: [Case({"amount": dice.randint(*span)}) for span in [(41, 499), (502, 899)]],
    hints=[
        "Run it on 900. How many arrows leave `screen` in step 2?",
        "A `Command` does not replace a fixed edge. The two add up.",
        "Delete the fixed edge from `screen` to `charge`.",
    ],
)


class Ticket(TypedDict):
    label: str
    desk: str


def _desk_blank() -> object:
    def pick_desk(state: Ticket) -> str:
        # Return "billing", "delivery" or "person".
        raise NotImplementedError

    return pick_desk


def _desk_solved() -> object:
    def pick_desk(state: Ticket) -> str:
        label = state["label"].strip(" \n.*").lower()
        return label if label in ("billing", "delivery") else "person"

    return pick_desk


def _three_desks(router: Any) -> CompiledStateGraph:
    builder = StateGraph(Ticket)
    builder.add_node("billing", lambda state: {"desk": "billing"})
    builder.add_node("delivery", lambda state: {"desk": "delivery"})
    builder.add_node("person", lambda state: {"desk": "person"})
    builder.add_conditional_edges(START, router, ["billing", "delivery", "person"])
    return builder.compile()


complete_desk_router = Exercise(
    "Complete the router",
    blank=_desk_blank,
    solved=_desk_solved,
    graph=_three_desks,
    cases=[
        Case({"label": label})
        for label in ("Billing.", "delivery", "unsure", "**Delivery**", " billing\n", "", "not billing")
    ],
    keys=["desk"],
    new_cases=lambda dice: [
        Case({"label": made_up.untidy(label, dice)}) for label in ("billing", "delivery", "returns")
    ],
    hints=[
        "Tidy the label first: `strip` takes a string of the characters to remove from both ends.",
        'Then compare it with the two labels that you know. Everything else is `"person"`.',
    ],
)


class Parcel(TypedDict):
    item: str
    town: str
    box: str
    sticker: str
    shipped: Annotated[list[str], operator.add]


def _dispatch_blank() -> object:
    def build_dispatch() -> CompiledStateGraph:
        builder = StateGraph(Parcel)
        raise NotImplementedError
        return builder.compile()

    return build_dispatch


def _dispatch_solved() -> object:
    def build_dispatch() -> CompiledStateGraph:
        builder = StateGraph(Parcel)
        builder.add_node("pack", lambda state: {"box": state["item"]})
        builder.add_node("wrap", lambda state: {"box": f"wrapped {state['box']}"})
        builder.add_node("address", lambda state: {"sticker": state["town"].upper()})
        builder.add_node("ship", lambda state: {"shipped": [f"{state['box']} to {state['sticker']}"]})
        builder.add_edge(START, "pack")
        builder.add_edge(START, "address")
        builder.add_edge("pack", "wrap")
        builder.add_edge(["wrap", "address"], "ship")
        builder.add_edge("ship", END)
        return builder.compile()

    return build_dispatch


build_parcel_graph = Exercise(
    "Build the dispatch room",
    blank=_dispatch_blank,
    solved=_dispatch_solved,
    cases=[
        Case({"item": "teapot", "town": "Leeds"}),
        Case({"item": "mug", "town": "Oslo"}),
        Case({"item": "tray", "town": "Cape Town"}),
    ],
    keys=["shipped"],
    nodes=["pack", "wrap", "address", "ship"],
    hints=[
        "Two edges from `START` put `pack` and `address` in the same superstep.",
        "One branch is two nodes long and the other is one, so two plain edges into `ship` run it twice.",
        'A join is one edge from a list: `builder.add_edge(["wrap", "address"], "ship")`.',
    ],
)

quiz = Quiz(
    [
        Question(
            "Every question that your customers ask is complex. What does the cost router do to your bill?",
            [
                Option(
                    "It lowers it", "Only questions that go to the small model save money, and none does."
                ),
                Option("Nothing", "`classify` is a model call too, and every question pays for it."),
                Option(
                    "It raises it a little",
                    "You pay for the large model as before, and for `classify` on top.",
                    correct=True,
                ),
            ],
        ),
        Question(
            'A node has a fixed edge to `a` and returns `Command(goto="b")`. What runs next?',
            [
                Option("Only `b`", "A `Command` adds a target. It does not cancel the fixed edge."),
                Option("Both `a` and `b`", "The two add up, and both run in one superstep.", correct=True),
                Option("Only `a`", "The fixed edge does not cancel the `Command` either."),
            ],
        ),
        Question(
            "Which wiring makes `c` wait for both `a` and `b`, however long their branches are?",
            [
                Option('`add_edge(["a", "b"], "c")`', "An edge from a list is a join.", correct=True),
                Option(
                    '`add_edge("a", "c")` and `add_edge("b", "c")`',
                    "Each edge starts `c` by itself. If `a` and `b` end in different steps, `c` runs twice.",
                ),
                Option(
                    "A reducer on the key that `c` reads", "A reducer merges values. It never delays a node."
                ),
            ],
        ),
    ]
)

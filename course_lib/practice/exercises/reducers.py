"""Lesson 4: keys that merge."""

import operator
from contextlib import suppress
from copy import deepcopy
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise
from course_lib.practice.exercise import BrokenRule
from whiteboard.display.quiz import Option, Question, Quiz

quiz = Quiz(
    [
        Question(
            "Who decides whether an update replaces a list or extends it?",
            [
                Option(
                    "The node",
                    "`greet` returned the same list to both states: it replaced in one and extended in the "
                    "other. A node can insist on replacing, but only with `Overwrite`.",
                ),
                Option("The key's reducer", "It is declared once, in the state.", correct=True),
                Option("The value's type", "A plain list is replaced, like any other value."),
            ],
        ),
        Question(
            "Two nodes write a key with no reducer, in the same superstep. What happens?",
            [
                Option("The slower one wins", "LangGraph does not choose a winner within a superstep."),
                Option("Both values are kept", "That takes a reducer."),
                Option(
                    "The run fails",
                    "It raises `InvalidUpdateError`, even if the values are equal.",
                    correct=True,
                ),
            ],
        ),
        Question(
            '`log` holds `["a"]` and uses `operator.add`. What should a node return to get `["a", "b"]`?',
            [
                Option('`{"log": ["b"]}`', "Only what is new, in a list.", correct=True),
                Option('`{"log": ["a", "b"]}`', 'The reducer adds that to what is there: `["a", "a", "b"]`.'),
                Option('`{"log": "b"}`', "A list plus a string is a `TypeError`."),
            ],
        ),
    ]
)


def _journey_blank() -> object:
    class Parcel(TypedDict):
        city: str
        log: list[str]

    def pack(state: Parcel) -> dict:
        return {"log": ["packed"]}

    def ship(state: Parcel) -> dict:
        return {"log": state["log"] + ["sent to " + state["city"]]}

    def build_journey() -> CompiledStateGraph:
        builder = StateGraph(Parcel)
        builder.add_node("pack", pack)
        builder.add_node("ship", ship)
        builder.add_edge(START, "pack")
        builder.add_edge("pack", "ship")
        builder.add_edge("ship", END)
        return builder.compile()

    return build_journey


def _journey_solved() -> object:
    class Parcel(TypedDict):
        city: str
        log: Annotated[list[str], operator.add]

    def pack(state: Parcel) -> dict:
        return {"log": ["packed"]}

    def ship(state: Parcel) -> dict:
        return {"log": ["sent to " + state["city"]]}

    def build_journey() -> CompiledStateGraph:
        builder = StateGraph(Parcel)
        builder.add_node("pack", pack)
        builder.add_node("ship", ship)
        builder.add_edge(START, "pack")
        builder.add_edge("pack", "ship")
        builder.add_edge("ship", END)
        return builder.compile()

    return build_journey


mend_journey = Exercise(
    "Mend the parcel's log",
    blank=_journey_blank,
    solved=_journey_solved,
    cases=[
        Case({"city": "Oslo", "log": ["ordered"]}),
        Case({"city": "Lima", "log": ["ordered", "paid"]}),
        Case({"city": "Pune", "log": []}),
    ],
    keys=["log"],
    hints=[
        "`pack` replaces the log, because `log` has no reducer.",
        "Declare it as `Annotated[list[str], operator.add]`.",
        "With that reducer, a node returns only its new entries. Look at `ship` again.",
    ],
)


def _basket_blank() -> object:
    def add_counts(old: dict[str, int], new: dict[str, int]) -> dict[str, int]:
        raise NotImplementedError

    return add_counts


def _basket_solved() -> object:
    def add_counts(old: dict[str, int], new: dict[str, int]) -> dict[str, int]:
        merged = dict(old)
        for item, count in new.items():
            merged[item] = merged.get(item, 0) + count
        return merged

    return add_counts


def _must_leave_its_arguments_alone(add_counts: Any) -> None:
    before = {"old": {"mug": 1}, "new": {"mug": 2, "teapot": 1}}
    after = deepcopy(before)
    with suppress(Exception):  # the run shows an error better, on its step
        add_counts(after["old"], after["new"])
    for name in before:
        if after[name] != before[name]:
            raise BrokenRule(
                f"Your reducer changed `{name}` itself, from {before[name]} to {after[name]}. LangGraph may "
                f"still be using that value. Start from a copy, `dict({name})`, and return the copy."
            )


def _shopping_trip(add_counts: Any) -> CompiledStateGraph:
    _must_leave_its_arguments_alone(add_counts)

    class Trip(TypedDict):
        basket: Annotated[dict[str, int], add_counts]
        wanted: dict[str, int]

    def add_wanted(state: Trip) -> dict:
        return {"basket": dict(state["wanted"])}

    def add_free_tea(state: Trip) -> dict:
        return {"basket": {"tea": 1}}

    builder = StateGraph(Trip).add_sequence([add_wanted, add_free_tea])
    return builder.add_edge(START, "add_wanted").add_edge("add_free_tea", END).compile()


complete_basket = Exercise(
    "Complete the basket's reducer",
    blank=_basket_blank,
    solved=_basket_solved,
    graph=_shopping_trip,
    cases=[
        Case({"basket": {"mug": 1}, "wanted": {"mug": 2, "teapot": 1}}),
        Case({"basket": {"tea": 3, "kettle": 1}, "wanted": {"tea": 2}}),
        Case({"basket": {}, "wanted": {}}),
    ],
    keys=["basket"],
    hints=[
        "Start from a copy of `old`, then go through `new.items()`.",
        "`merged.get(item, 0)` is 0 for an item that is not in the basket yet.",
    ],
)


def _fees_blank() -> object:
    def build_fees() -> CompiledStateGraph:
        raise NotImplementedError

    return build_fees


def _fees_solved() -> object:
    class Fees(TypedDict):
        items: int
        fees: Annotated[int, operator.add]
        reasons: Annotated[list[str], operator.add]

    def charge_shipping(state: Fees) -> dict:
        return {"fees": 4, "reasons": ["shipping"]}

    def charge_wrapping(state: Fees) -> dict:
        return {"fees": 3 * state["items"], "reasons": ["wrapping"]}

    def build_fees() -> CompiledStateGraph:
        builder = StateGraph(Fees)
        builder.add_node("charge_shipping", charge_shipping)
        builder.add_node("charge_wrapping", charge_wrapping)
        builder.add_edge(START, "charge_shipping")
        builder.add_edge(START, "charge_wrapping")
        builder.add_edge("charge_shipping", END)
        builder.add_edge("charge_wrapping", END)
        return builder.compile()

    return build_fees


build_two_writers = Exercise(
    "Build two writers",
    blank=_fees_blank,
    solved=_fees_solved,
    cases=[Case({"items": items}) for items in (2, 1, 5)],
    keys=["fees"],
    measures={
        "`reasons`, sorted,": lambda trace: sorted(trace.result["reasons"]),
        "the most nodes in one superstep": lambda trace: max(len(step.nodes) for step in trace.steps),
    },
    hints=[
        "Two edges from `START` make two nodes run in the same superstep.",
        "Both keys have two writers, so both need a reducer. `operator.add` adds numbers too.",
    ],
)

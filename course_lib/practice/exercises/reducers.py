"""Lesson 4: keys that merge."""

import operator
from contextlib import suppress
from copy import deepcopy
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise, load_quiz
from course_lib.practice.exercise import BrokenRule

quiz = load_quiz("reducers")


@Exercise.from_solution(
    "Mend the parcel's log",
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
def mend_journey() -> object:
    class Parcel(TypedDict):
        city: str
        log: Annotated[list[str], operator.add]  # blank: log: list[str]

    def pack(state: Parcel) -> dict:
        return {"log": ["packed"]}

    def ship(state: Parcel) -> dict:
        # begin solution
        # blank: return {"log": state["log"] + ["sent to " + state["city"]]}
        return {"log": ["sent to " + state["city"]]}
        # end solution

    def build_journey() -> CompiledStateGraph:
        builder = StateGraph(Parcel)
        builder.add_node("pack", pack)
        builder.add_node("ship", ship)
        builder.add_edge(START, "pack")
        builder.add_edge("pack", "ship")
        builder.add_edge("ship", END)
        return builder.compile()

    return build_journey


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


@Exercise.from_solution(
    "Complete the basket's reducer",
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
def complete_basket() -> object:
    def add_counts(old: dict[str, int], new: dict[str, int]) -> dict[str, int]:
        # begin solution
        merged = dict(old)
        for item, count in new.items():
            merged[item] = merged.get(item, 0) + count
        return merged
        # end solution

    return add_counts


@Exercise.from_solution(
    "Build two writers",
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
def build_two_writers() -> object:
    # begin solution
    # blank:
    class Fees(TypedDict):
        items: int
        fees: Annotated[int, operator.add]
        reasons: Annotated[list[str], operator.add]

    def charge_shipping(state: Fees) -> dict:
        return {"fees": 4, "reasons": ["shipping"]}

    def charge_wrapping(state: Fees) -> dict:
        return {"fees": 3 * state["items"], "reasons": ["wrapping"]}

    # end solution

    def build_fees() -> CompiledStateGraph:
        # begin solution
        builder = StateGraph(Fees)
        builder.add_node("charge_shipping", charge_shipping)
        builder.add_node("charge_wrapping", charge_wrapping)
        builder.add_edge(START, "charge_shipping")
        builder.add_edge(START, "charge_wrapping")
        builder.add_edge("charge_shipping", END)
        builder.add_edge("charge_wrapping", END)
        return builder.compile()
        # end solution

    return build_fees

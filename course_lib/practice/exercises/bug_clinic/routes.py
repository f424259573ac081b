"""The wrong nodes run."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise


@Exercise.from_solution(
    "Mend the packing loop",
    cases=[Case({"mugs_left": mugs, "boxes": 0}) for mugs in (10, 4, 5, 17)],
    keys=["boxes"],
    new_cases=lambda dice: [Case({"mugs_left": dice.randint(21, 40), "boxes": 0})],
    hints=[
        "Which key does the router read? Which key does a lap change?",
        "`fill_box` must also take four from `mugs_left`.",
    ],
)
def mend_packing() -> object:
    class Packing(TypedDict):
        mugs_left: int
        boxes: int

    def fill_box(state: Packing) -> dict:
        """A box takes up to four mugs."""
        # begin solution
        return {"boxes": state["boxes"] + 1, "mugs_left": max(state["mugs_left"] - 4, 0)}
        # blank: return {"boxes": state["boxes"] + 1}
        # end solution

    def more_to_pack(state: Packing) -> str:
        return "fill_box" if state["mugs_left"] > 0 else END

    def build_packing() -> CompiledStateGraph:
        builder = StateGraph(Packing)
        builder.add_node("fill_box", fill_box)
        builder.add_edge(START, "fill_box")
        builder.add_conditional_edges("fill_box", more_to_pack, ["fill_box", END])
        return builder.compile()

    return build_packing


@Exercise.from_solution(
    "Mend the returns desk",
    cases=[Case({"days": days}) for days in (45, 3, 30, 31)],
    new_cases=lambda dice: [Case({"days": dice.randint(*span)}) for span in [(4, 29), (46, 99)]],
    hints=[
        "Count the ways out of `receive`.",
        "A router does not replace a fixed edge: both fire. Remove the fixed one.",
    ],
)
def mend_returns() -> object:
    class Return(TypedDict):
        days: int
        letters: Annotated[list[str], operator.add]

    def receive(state: Return) -> dict:
        return {"letters": ["We have your parcel."]}

    def in_time(state: Return) -> str:
        return "refund" if state["days"] <= 30 else "decline"

    def refund(state: Return) -> dict:
        return {"letters": ["Here is your money."]}

    def decline(state: Return) -> dict:
        return {"letters": ["Sorry, it is too late."]}

    def build_returns() -> CompiledStateGraph:
        builder = StateGraph(Return)
        builder.add_node("receive", receive)
        builder.add_node("refund", refund)
        builder.add_node("decline", decline)
        builder.add_edge(START, "receive")
        # blank: builder.add_edge("receive", "refund")
        builder.add_conditional_edges("receive", in_time, ["refund", "decline"])
        builder.add_edge("refund", END)
        builder.add_edge("decline", END)
        return builder.compile()

    return build_returns


@Exercise.from_solution(
    "Mend the dispatch",
    cases=[Case({"item": item}) for item in ("teapot", "kettle", "mug")],
    keys=["vans"],
    measures={"the most nodes in one superstep": lambda trace: max(len(step.nodes) for step in trace.steps)},
    hints=[
        "Each plain edge starts `call_van` by itself, and the two branches end in different steps.",
        'One edge from a list waits for all of them: `add_edge(["a", "b"], "c")`.',
    ],
)
def mend_dispatch() -> object:
    class Dispatch(TypedDict):
        item: str
        done: Annotated[list[str], operator.add]
        vans: Annotated[list[str], operator.add]

    def print_label(state: Dispatch) -> dict:
        return {"done": ["labelled"]}

    def pick(state: Dispatch) -> dict:
        return {"done": ["picked"]}

    def box(state: Dispatch) -> dict:
        return {"done": ["boxed"]}

    def call_van(state: Dispatch) -> dict:
        return {"vans": [f"{state['item']}: {', '.join(sorted(state['done']))}"]}

    def build_dispatch() -> CompiledStateGraph:
        builder = StateGraph(Dispatch)
        builder.add_node("print_label", print_label)
        builder.add_node("pick", pick)
        builder.add_node("box", box)
        builder.add_node("call_van", call_van)
        builder.add_edge(START, "print_label")
        builder.add_edge(START, "pick")
        builder.add_edge("pick", "box")
        # begin solution
        builder.add_edge(["print_label", "box"], "call_van")
        # blank: builder.add_edge("print_label", "call_van")
        # blank: builder.add_edge("box", "call_van")
        # end solution
        builder.add_edge("call_van", END)
        return builder.compile()

    return build_dispatch

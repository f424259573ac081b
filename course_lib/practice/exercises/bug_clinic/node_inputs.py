"""What a node sees, and when it runs."""

import operator
from collections.abc import Callable
from typing import Annotated, Any, TypedDict
from weakref import WeakKeyDictionary

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send, interrupt

from course_lib.practice import Case, Exercise
from whiteboard import Trace, record


@Exercise.from_solution(
    "Mend the gift cards",
    cases=[
        Case({"sender": "Ada", "friends": ["Ben", "Cleo"]}),
        Case({"sender": "Ben", "friends": ["Dev"]}),
        Case({"sender": "Cleo", "friends": ["Ada", "Ben", "Dev"]}),
    ],
    keys=["cards"],
    hints=[
        "`sender` is in the state. Is the state what `write_card` is given?",
        "A node that `Send` starts sees only the second argument of that `Send`.",
    ],
)
def mend_cards() -> object:
    class Gifts(TypedDict):
        sender: str
        friends: list[str]
        cards: Annotated[list[str], operator.add]

    def one_card_each(state: Gifts) -> list[Send]:
        # begin solution
        return [Send("write_card", {"friend": name, "sender": state["sender"]}) for name in state["friends"]]
        # blank: return [Send("write_card", {"friend": name}) for name in state["friends"]]
        # end solution

    def write_card(state: dict) -> dict:
        return {"cards": [f"To {state['friend']}, from {state['sender']}"]}

    def build_cards() -> CompiledStateGraph:
        builder = StateGraph(Gifts)
        builder.add_node("write_card", write_card)  # type: ignore[type-var, unused-ignore]
        builder.add_conditional_edges(START, one_card_each, ["write_card"])
        builder.add_edge("write_card", END)
        return builder.compile()

    return build_cards


_PAID: WeakKeyDictionary[Trace, int] = WeakKeyDictionary()  # money leaves no mark in the state


def _claim_then_answer(build: Any, case: Case, max_steps: int) -> list[Trace]:
    payments: list[int] = []
    graph = build(payments.append)
    thread: Any = {"configurable": {"thread_id": "claim"}}
    traces: list[Trace] = []
    for turn in case.turns:
        trace = record(graph, turn.inputs, thread, after=traces[-1] if traces else None, max_steps=max_steps)
        _PAID[trace] = sum(payments)
        traces.append(trace)
    return traces


@Exercise.from_solution(
    "Mend the payout",
    run=_claim_then_answer,
    cases=[
        Case({"amount": 24}, Command(resume=True)),
        Case({"amount": 8}, Command(resume=False)),
        Case({"amount": 40}, Command(resume=True)),
    ],
    keys=["outcome"],
    measures={"the money paid out": _PAID.__getitem__},
    hints=[
        "On a resume, `settle` starts again from its first line.",
        "Call `pay` after `interrupt`, and only if the answer is yes.",
    ],
)
def mend_payout() -> object:
    class Claim(TypedDict):
        amount: int
        outcome: str

    def build_payout(pay: Callable[[int], None]) -> CompiledStateGraph:
        def settle(state: Claim) -> dict:
            # blank: pay(state["amount"])
            approved = interrupt(f"Refund ${state['amount']}?")
            if approved:  # blank:
                pay(state["amount"])  # blank:
            return {"outcome": "refunded" if approved else "refused"}

        builder = StateGraph(Claim)
        builder.add_node("settle", settle)
        builder.add_edge(START, "settle")
        builder.add_edge("settle", END)
        return builder.compile(checkpointer=InMemorySaver())

    return build_payout

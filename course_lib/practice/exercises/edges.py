"""Lesson 3: routers, loops, and counters that end them."""

from typing import Any, Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise, load_quiz

quiz = load_quiz("edges")


class Haggle(TypedDict):
    price: int
    budget: int
    cuts: int


@Exercise.from_solution(
    "Mend the haggler",
    cases=[Case({"price": p, "budget": b, "cuts": 0}) for p, b in [(24, 10), (24, 20), (35, 34), (90, 1)]],
    keys=["price", "cuts"],
    hints=[
        "Watch `cuts` in the state. Does it ever change?",
        "A router only chooses. To change the state, a node has to return an update.",
        "Count in `cut_price`, and take the counting out of `after_cut`.",
    ],
)
def mend_haggle() -> object:
    def cut_price(state: Haggle) -> dict:
        # begin solution
        # blank: return {"price": state["price"] - 2}
        return {"price": state["price"] - 2, "cuts": state["cuts"] + 1}
        # end solution

    def after_cut(state: Haggle) -> str:
        # blank: state["cuts"] += 1
        if state["price"] <= state["budget"] or state["cuts"] >= 3:
            return "stop"
        return "again"

    def build_haggle() -> CompiledStateGraph:
        builder = StateGraph(Haggle)
        builder.add_node("cut_price", cut_price)
        builder.add_edge(START, "cut_price")
        builder.add_conditional_edges("cut_price", after_cut, {"again": "cut_price", "stop": END})
        return builder.compile()

    return build_haggle


class Claim(TypedDict):
    days: int  # since the order
    amount: int
    outcome: str


_OUTCOMES = {"decline": "declined", "ask_manager": "sent to the manager", "refund": "refunded"}


def _claims_desk(triage: Any) -> CompiledStateGraph:
    def desk(outcome: str) -> Any:
        return lambda state: {"outcome": outcome}

    builder = StateGraph(Claim)
    for name, outcome in _OUTCOMES.items():
        builder.add_node(name, desk(outcome)).add_edge(name, END)
    return builder.add_conditional_edges(START, triage, list(_OUTCOMES)).compile()


@Exercise.from_solution(
    "Complete the router",
    graph=_claims_desk,
    cases=[
        Case({"days": days, "amount": amount})
        for days, amount in [(3, 150), (10, 24), (31, 24), (45, 150), (30, 100), (30, 101)]
    ],
    keys=["outcome"],
    nodes=list(_OUTCOMES),
    new_cases=lambda dice: [
        Case({"days": dice.randint(*days), "amount": dice.randint(*amount)})
        for days in [(1, 29), (32, 90)]
        for amount in [(25, 99), (151, 900)]
    ],
    hints=[
        "Return the name of the next node, as a string.",
        "A claim can be both late and large. The first `if` that fits wins, so their order matters.",
    ],
)
def complete_triage() -> object:
    def triage(state: Claim) -> Literal["decline", "ask_manager", "refund"]:
        # begin solution
        if state["days"] > 30:
            return "decline"
        if state["amount"] > 100:
            return "ask_manager"
        return "refund"
        # end solution

    return triage


@Exercise.from_solution(
    "Build a capped loop",
    cases=[
        Case({"wanted": wanted, "strength": 0, "minutes": 0}, args=[cap], note=f"with max_minutes={cap}")
        for wanted, cap in [(5, 4), (99, 4), (6, 3), (7, 2), (1, 5)]
    ],
    keys=["strength", "minutes", "verdict"],
    hints=[
        "It has the shape of `build_faq_retry`: one node that works and counts, and two ways out.",
        "Define the router inside the builder, where it can see `max_minutes`.",
        "Test for success before you test the cap, or the last minute is wasted.",
    ],
)
def build_a_brew() -> object:
    # begin solution
    # blank:
    class Brew(TypedDict):
        wanted: int
        strength: int
        minutes: int
        verdict: str

    def steep(state: Brew) -> dict:
        return {"strength": state["strength"] + 2, "minutes": state["minutes"] + 1}

    def serve(state: Brew) -> dict:
        return {"verdict": "ready"}

    def apologise(state: Brew) -> dict:
        return {"verdict": "too weak"}

    # end solution

    def build_brew(max_minutes: int) -> CompiledStateGraph:
        # begin solution
        def taste(state: Brew) -> Literal["serve", "apologise", "steep"]:
            if state["strength"] >= state["wanted"]:
                return "serve"
            if state["minutes"] >= max_minutes:
                return "apologise"
            return "steep"

        builder = StateGraph(Brew)
        builder.add_node("steep", steep)
        builder.add_node("serve", serve)
        builder.add_node("apologise", apologise)
        builder.add_edge(START, "steep")
        builder.add_conditional_edges("steep", taste)
        builder.add_edge("serve", END)
        builder.add_edge("apologise", END)
        return builder.compile()
        # end solution

    return build_brew

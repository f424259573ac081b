from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from course_lib.practice.exercises import edges
from course_lib.practice.exercises.edges import build_a_brew, complete_triage, mend_haggle
from tests.practice.answers import edited, exercise_tests, right, wrong


def haggle():
    builder = StateGraph(edges.Haggle)
    builder.add_node("lower", lambda s: {"price": s["price"] - 2})
    builder.add_node("count", lambda s: {"cuts": s["cuts"] + 1})
    builder.add_conditional_edges(
        "count", lambda s: "lower" if s["price"] > s["budget"] and s["cuts"] < 3 else END
    )
    return builder.add_edge(START, "lower").add_edge("lower", "count").compile()


def triage(claim):
    in_time = "refund" if claim["amount"] <= 100 else "ask_manager"
    return in_time if claim["days"] <= 30 else "decline"


def brew(limit):
    class Pot(TypedDict):
        wanted: int
        strength: int
        minutes: int
        verdict: str

    builder = StateGraph(Pot)
    builder.add_node("wait", lambda s: {"strength": s["strength"] + 2, "minutes": s["minutes"] + 1})
    builder.add_node("judge", lambda s: {"verdict": "too weak" if s["strength"] < s["wanted"] else "ready"})
    again = {True: "wait", False: "judge"}
    builder.add_conditional_edges(
        "wait", lambda s: s["strength"] < s["wanted"] and s["minutes"] < limit, again
    )
    return builder.add_edge(START, "wait").compile()


TestExercises = exercise_tests(
    edges,
    right(mend_haggle, haggle),
    wrong(mend_haggle, edited(">= 3", "> 3"), says="`cuts` is 4, expected 3"),
    wrong(mend_haggle, edited('state["cuts"] + 1', "1"), says="`price` is 10, expected 18"),
    right(complete_triage, triage),
    wrong(complete_triage, edited("> 30", ">= 30"), says="yours ran `decline`, expected `refund`"),
    wrong(complete_triage, edited("> 30", '> 30 and state["amount"] <= 100'), says="expected `decline`"),
    wrong(complete_triage, edited('return "ask_manager"', 'return "manager"'), says="KeyError"),
    right(build_a_brew, brew),
    wrong(build_a_brew, edited(">= max_minutes", ">= 4"), says="with max_minutes=2"),
    wrong(build_a_brew, edited('state["minutes"] >= max_minutes', "False"), says="so it was stopped"),
    wrong(
        build_a_brew,
        edited('>= state["wanted"]', '>= state["wanted"] and state["minutes"] < max_minutes'),
        says="`verdict` is 'too weak', expected 'ready'",
    ),
)

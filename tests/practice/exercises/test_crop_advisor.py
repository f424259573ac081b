from langgraph.graph import START, StateGraph
from langgraph.types import RetryPolicy, interrupt

from course_lib.practice.exercises import crop_advisor
from course_lib.practice.exercises.crop_advisor import Plot, build_farm_memory, complete_retry, mend_purchase
from tests.practice.answers import edited, exercise_tests, right, wrong


def guard_clause(state, place_order):
    if interrupt({"item": state["item"]}) != "approve":
        return {"bought": False}
    place_order(state["item"])
    return {"bought": True}


def orders_first(state, place_order):
    place_order(state["item"])
    return {"bought": interrupt("Buy?") == "approve"}


def policy(**options):
    return lambda: RetryPolicy(initial_interval=0, jitter=False, **options)


def two_nodes(checkpointer, store):
    def recall(state, runtime):
        space = ("size", runtime.context.user_id)
        if "hectares" in state:
            store.put(space, "ha", {"n": state["hectares"]})
        return {"hectares": next((item.value["n"] for item in store.search(space)), 1)}

    def multiply(state):
        return {"seed_kg": state["hectares"] * state["kg_per_ha"]}

    return StateGraph(Plot).add_sequence([recall, multiply]).add_edge(START, "recall").compile(checkpointer)


TestExercises = exercise_tests(
    crop_advisor,
    right(mend_purchase, guard_clause),
    wrong(mend_purchase, orders_first, says="`ledger`"),
    wrong(mend_purchase, edited('if answer == "approve"', 'if answer != "reject"'), says="netting"),
    right(complete_retry, policy(max_attempts=4, retry_on=lambda error: isinstance(error, OSError))),
    wrong(complete_retry, policy(max_attempts=4), says="times out once"),
    wrong(complete_retry, policy(retry_on=TimeoutError), says="three times"),
    wrong(complete_retry, policy(max_attempts=5, retry_on=TimeoutError), says="four times"),
    wrong(complete_retry, policy(max_attempts=4, retry_on=Exception), says="ValueError"),
    right(build_farm_memory, two_nodes),
    wrong(build_farm_memory, edited("runtime.context.user_id", '"everyone"'), says="expected 130"),
    wrong(
        build_farm_memory,
        edited('known.value["hectares"] if known else 1', 'state.get("hectares", 1)'),
        says="expected 300",
    ),
)

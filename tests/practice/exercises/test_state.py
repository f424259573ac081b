from dataclasses import dataclass

from langgraph.graph import START, StateGraph

from course_lib.practice.exercises import state
from course_lib.practice.exercises.state import build_a_bill, complete_sale, mend_receipt
from tests.practice.answers import edited, exercise_tests, right, wrong


def receipt():
    def both(s):
        total = s["quantity"] * s["price"]
        return {"total": total, "line": "You owe $" + str(total)}

    return StateGraph(state.Receipt).add_node(both).add_edge(START, "both").compile()


def bill():
    @dataclass
    class Cart:
        prices: list
        subtotal: int = 0
        postage: int = 0
        total: int = 0

    builder = StateGraph(Cart)
    builder.add_node("a", lambda s: {"subtotal": sum(s.prices), "postage": 4 * (sum(s.prices) < 40)})
    builder.add_node("b", lambda s: {"total": s.subtotal + s.postage})
    return builder.add_edge(START, "a").add_edge("a", "b").compile()


TestExercises = exercise_tests(
    state,
    right(mend_receipt, receipt),
    wrong(mend_receipt, edited('{"line":', '{"lines":'), says="`line` is missing"),
    wrong(mend_receipt, edited('state["price"] * state["quantity"]', "24"), says="`total` is 24, expected 0"),
    right(
        complete_sale,
        lambda s: {**s, "stock": s["stock"] - s["sold"], "reorder": s["stock"] <= s["sold"] + 2},
    ),
    wrong(complete_sale, edited("left < 3", 'state["stock"] < 3'), says="`reorder` is False, expected True"),
    wrong(complete_sale, edited("left < 3", "left <= 3"), says="`reorder` is True, expected False"),
    wrong(complete_sale, lambda s: s["stock"] - s["sold"], says="InvalidUpdateError"),
    right(build_a_bill, bill),
    wrong(build_a_bill, edited(">= 40", "> 40"), says="`total` is 44, expected 40"),
    wrong(build_a_bill, edited("    total: int\n", ""), says="`total` is missing"),
    wrong(build_a_bill, edited('"sum_prices", "add_shipping"', 'START, "add_shipping"'), says="KeyError"),
)

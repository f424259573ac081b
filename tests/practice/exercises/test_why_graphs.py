from langgraph.graph import END, START, StateGraph

from course_lib.practice.exercises import why_graphs
from course_lib.practice.exercises.why_graphs import build_a_checkout, complete_packing, mend_kettle
from tests.practice.answers import edited, exercise_tests, right, wrong


def kettle():
    builder = StateGraph(why_graphs.Kettle).add_node(why_graphs.pour).add_node(why_graphs.heat)
    builder.add_conditional_edges("heat", lambda s: "heat" if s["degrees"] < 100 else "pour")
    return builder.add_edge(START, "heat").compile()


def checkout(price):
    builder = StateGraph(why_graphs.Checkout).add_node("all", lambda s: {"price": price(s["price"])})
    return builder.add_edge(START, "all").add_edge("all", END).compile


TestExercises = exercise_tests(
    why_graphs,
    right(mend_kettle, kettle),
    wrong(mend_kettle, edited('"no": "heat"', '"no": END'), says="the expected one goes on to `heat`"),
    wrong(mend_kettle, edited('"yes": "pour"', '"yes": "heat"'), says="so it was stopped"),
    wrong(mend_kettle, edited('"no": "heat"', '"no": "pour"', "+ 30", "+ 100"), says="`heat` → `pour`"),
    right(complete_packing, lambda board: "done" if not board["mugs_left"] else "more"),
    wrong(complete_packing, edited("> 0", ">= 0"), says="so it was stopped"),
    wrong(complete_packing, edited("> 0", ">= 4"), says="`boxes` is 2, expected 3"),
    wrong(complete_packing, lambda s: "more" if s["boxes"] < 3 else "done", says="`boxes` is 3, expected 1"),
    wrong(complete_packing, lambda s: s["mugs_left"] > 0, says="KeyError"),
    right(build_a_checkout, checkout(lambda price: price / 2 + 5.5)),
    wrong(build_a_checkout, checkout(lambda price: 16), says="`price` is 16, expected 9.5"),
    wrong(build_a_checkout, checkout(lambda price: (price + 7) / 2), says="`price` is 14.0, expected 16.0"),
    wrong(build_a_checkout, edited("builder.compile()", "builder"), says="such as `builder.compile()`"),
)

from collections import Counter
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph

from course_lib.practice.exercises import reducers
from course_lib.practice.exercises.reducers import build_two_writers, complete_basket, mend_journey
from tests.practice.answers import edited, exercise_tests, right, wrong


def fees():
    class Charges(TypedDict):
        items: int
        fees: Annotated[int, lambda a, b: a + b]
        reasons: Annotated[list, lambda a, b: [*b, *a]]

    builder = StateGraph(Charges)
    builder.add_node("post", lambda s: {"fees": 4, "reasons": ["shipping"]})
    builder.add_node("wrap", lambda s: {"fees": s["items"] * 3, "reasons": ["wrapping"]})
    return builder.add_edge(START, "post").add_edge(START, "wrap").compile()


TestExercises = exercise_tests(
    reducers,
    right(
        mend_journey,
        edited("Annotated[list[str], operator.add]", "list[str]", '{"log": [', '{"log": state["log"] + ['),
    ),
    wrong(mend_journey, edited('["sent', 'state["log"] + ["sent'), says="'packed', 'ordered', 'packed'"),
    wrong(mend_journey, edited('["packed"]', '"packed"'), says="TypeError"),
    right(complete_basket, lambda a, b: Counter(a) + Counter(b)),
    wrong(complete_basket, lambda old, new: old | new, says="Step 1 is the first that differs"),
    wrong(complete_basket, edited("merged.get(item, 0)", "merged[item]"), says="KeyError"),
    wrong(complete_basket, lambda old, new: {"mug": 3, "teapot": 1, "tea": 1}, says="'kettle': 1"),
    wrong(complete_basket, edited("dict(old)", "old"), says="Your reducer changed `old` itself"),
    wrong(complete_basket, lambda old, new: new.update(old) or new, says="changed `new` itself"),
    right(build_two_writers, fees),
    wrong(build_two_writers, edited("Annotated[int, operator.add]", "int"), says="InvalidUpdateError"),
    wrong(build_two_writers, edited('3 * state["items"]', "6"), says="`fees` is 10, expected 7"),
    wrong(
        build_two_writers,
        edited('START, "charge_wrapping"', '"charge_shipping", "charge_wrapping"'),
        says="The most nodes in one superstep is 1, expected 2",
    ),
)

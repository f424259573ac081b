import operator
import re
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph

from course_lib.practice.exercises import support_desk as desk
from tests.practice.answers import edited, exercise_tests, right, wrong


class Roomier(TypedDict, total=False):
    trace: Annotated[list, lambda old, new: [*old, *new]]
    question: str
    route: str
    answer: str
    verdict: dict
    attempts: int
    spent: Annotated[int, operator.add]


def by_regex(reply):
    found = re.fullmatch(r"\W*(math|code)\W*", reply.lower())
    return found[1] if found else "search"


def wired_by_hand(schema, nodes, routers):
    graph = StateGraph(schema)
    for name in sorted(nodes):
        graph.add_node(name, nodes[name])
    graph.add_conditional_edges("classify", lambda s: "format" if s["answer"] else s["route"])
    graph.add_conditional_edges("validate", routers["validate"], {"done": "format", "retry": "search"})
    graph.add_edge("math", "validate").add_edge("code", "validate").add_edge("search", "validate")
    return graph.add_edge(START, "classify").compile()


TestExercises = exercise_tests(
    desk,
    right(desk.mend_the_state, Roomier),
    wrong(
        desk.mend_the_state,
        edited("attempts: int", "attempts: Annotated[int, operator.add]"),
        says="`attempts` is 3",
    ),
    wrong(desk.mend_the_state, edited("Annotated[list[str], operator.add]", "list[str]"), says="`trace`"),
    wrong(desk.mend_the_state, edited("    verdict: dict | None\n", ""), says="`verdict`"),
    right(desk.read_the_label, by_regex),
    wrong(desk.read_the_label, lambda reply: reply.lower().strip(" \n.*"), says="poetry"),
    wrong(desk.read_the_label, edited('strip(" \\n.*")', 'strip(" \\n.")'), says="**math**"),
    wrong(desk.read_the_label, lambda reply: "math", says="`route`"),
    right(desk.write_a_branch, edited('f"math: {expression}"', '"sums"', "str(error)", 'f"{error}"')),
    wrong(desk.write_a_branch, edited("except ValueError", "except KeyError"), says="Division by zero"),
    wrong(desk.write_a_branch, edited('state["attempts"] + 1', "1"), says="`attempts` is 1, expected 2"),
    wrong(desk.write_a_branch, edited('"trace": [', '"trace": state["trace"] + ['), says="lines in `trace`"),
    right(desk.wire_the_desk, wired_by_hand),
    wrong(desk.wire_the_desk, edited('"retry": "search"', '"retry": "format"'), says="search"),
    wrong(
        desk.wire_the_desk,
        edited('add_edge(branch, "validate")', 'add_edge(branch, "format")'),
        says="validate",
    ),
    wrong(desk.wire_the_desk, edited(', "refused": "format"', ""), says="refused"),
)

from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.types import Send

from course_lib.practice.exercises import docs_assistant
from course_lib.practice.exercises.docs_assistant import (
    FallbackState,
    fan_out_tasks,
    guard_the_loop,
    mend_the_sends,
    nest_a_fallback,
)
from tests.practice.answers import edited, exercise_tests, right, wrong


def assign(state):
    if not state["plan"]:
        return "synthesize"
    return [Send("worker", {**state, "question": part}) for part in state["plan"]]


def decide(state):
    rewrites = state["rewrites"]
    if state["relevant"]:
        return "generate"
    if rewrites and rewrites[-1] in rewrites[:-1]:
        return "give_up"
    return "rewrite" if len(rewrites) < state["max_rewrites"] else "give_up"


def build_finder(search):
    look = task(name="look")(lambda question: search(question))

    @entrypoint()
    def find(questions):
        return [next((hit["source"] for hit in look(question).result()), None) for question in questions]

    return find


def build_in_one_node(first, second):
    def ask(state):
        found = first.invoke(state)
        return found if found["sources"] else second.invoke(state)

    return StateGraph(FallbackState).add_node(ask).add_edge(START, "ask").compile()


TestExercises = exercise_tests(
    docs_assistant,
    right(mend_the_sends, assign),
    wrong(mend_the_sends, edited(' or "synthesize"', ""), says="empty plan"),
    wrong(mend_the_sends, edited('in state["plan"]', 'in ["recall", "latency"]'), says="`parts`"),
    right(guard_the_loop, decide),
    wrong(guard_the_loop, edited("going_in_circles or ", ""), says="repeats itself"),
    wrong(guard_the_loop, edited(">=", ">"), says="three rewrites miss"),
    wrong(guard_the_loop, edited('state["max_rewrites"]', "2"), says="three rewrites miss"),
    right(fan_out_tasks, build_finder),
    wrong(fan_out_tasks, edited("future.result()", "future"), says="result"),
    wrong(fan_out_tasks, edited("in futures]", "in futures if future.result()]"), says="result"),
    right(nest_a_fallback, build_in_one_node),
    wrong(
        nest_a_fallback, edited('END if state["sources"] else "second"', '"second"'), says="only the first"
    ),
    wrong(nest_a_fallback, edited('state["sources"]', 'state["answer"]'), says="only the second"),
)

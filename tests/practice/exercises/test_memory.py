from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from course_lib.graphs.chat import build_chat
from course_lib.practice.exercises import memory
from course_lib.practice.exercises.memory import (
    build_loyalty_card,
    complete_voucher_pause,
    mend_forgetful_desk,
)
from tests.practice.answers import edited, exercise_tests, right, wrong


class Card(TypedDict):
    spent: int
    points: int


def one_node(award, checkpointer):
    return StateGraph(Card).add_node("earn", award).add_edge(START, "earn").compile(checkpointer)


def card_without_a_reducer(checkpointer):
    return one_node(lambda state: {"points": state.get("points", 0) + int(state["spent"] / 10)}, checkpointer)


def card_shared_by_everyone(checkpointer):
    visits = []

    def award(state):
        visits.append(state["spent"] // 10)
        return {"points": sum(visits)}

    return one_node(award, checkpointer)


def voucher_with_a_ceiling(state):
    ceiling = interrupt({"asked": state["asked"]}) if state["asked"] > 20 else 20
    return {"granted": sorted([ceiling, state["asked"]])[0]}


TestExercises = exercise_tests(
    memory,
    right(mend_forgetful_desk, build_chat),
    wrong(mend_forgetful_desk, edited("checkpointer=checkpointer", ""), says="`messages`"),
    wrong(mend_forgetful_desk, edited('state["messages"])', 'state["messages"][-1:])'), says="`messages`"),
    right(complete_voucher_pause, voucher_with_a_ceiling),
    wrong(complete_voucher_pause, lambda state: {"granted": min(state["asked"], 30)}, says="pause"),
    wrong(complete_voucher_pause, edited('min(allowed, state["asked"])', "allowed"), says="`granted` is 100"),
    right(build_loyalty_card, card_without_a_reducer),
    wrong(build_loyalty_card, card_shared_by_everyone, says="`points` is 14, expected 2"),
    wrong(
        build_loyalty_card, edited("Annotated[int, operator.add]", "int"), says="`points` is 4, expected 7"
    ),
    wrong(build_loyalty_card, edited("checkpointer=checkpointer", ""), says="`points` is 4, expected 7"),
)

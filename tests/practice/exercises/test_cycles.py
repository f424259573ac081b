from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from course_lib.practice.exercises import cycles
from course_lib.practice.exercises.cycles import build_best_draft, complete_early_stop, mend_poster
from tests.practice.answers import edited, exercise_tests, right, wrong

BACK = 'builder.add_edge("louder", "judge")'
AGAIN = '.add_conditional_edges("recount", after_judge, {"again": "louder", "stop": END})'


def stop_by_unpacking(state):
    *_, before, newest = [-1, *state["scores"]]
    rules = {"pass": newest > 7, "stuck": newest <= before, "cap": len(state["scores"]) == 4, "again": True}
    return next(label for label, holds in rules.items() if holds)


def best_from_a_list_of_drafts(revise, grade, max_laps):
    class State(TypedDict):
        draft: str
        tried: list[str]
        best: str

    def attempt(state):
        tried = state.get("tried", [])
        tried = [*tried, revise(tried[-1]) if tried else state["draft"]]
        return {"tried": tried, "best": max(tried, key=grade)}

    def again(state):
        return END if grade(state["best"]) > 7 or len(state["tried"]) > max_laps else "attempt"

    builder = StateGraph(State).add_node(attempt).add_edge(START, "attempt")
    return builder.add_conditional_edges("attempt", again).compile()


TestExercises = exercise_tests(
    cycles,
    right(
        mend_poster, edited(BACK, 'builder.add_node("recount", judge).add_edge("louder", "recount")' + AGAIN)
    ),
    wrong(mend_poster, edited(BACK, 'builder.add_edge("louder", END)'), says="`text`"),
    wrong(mend_poster, edited(">= 3", "> 3"), says="Trays on sale!!!!"),
    wrong(mend_poster, edited('state["laps"] + 1', "1"), says="`laps`"),
    right(complete_early_stop, stop_by_unpacking),
    wrong(complete_early_stop, edited("<= scores[-2]", "< scores[-2]"), says="`scores`"),
    wrong(complete_early_stop, edited("len(scores) >= 2 and ", ""), says="IndexError"),
    wrong(complete_early_stop, edited("len(scores) >= 4", "False"), says="`scores`"),
    right(build_best_draft, best_from_a_list_of_drafts),
    wrong(build_best_draft, edited('score > state.get("best_score", -1)', "True"), says="`best` is 'Tea!!'"),
    wrong(build_best_draft, edited("score > state", "score >= state"), says="`best` is 'Pots!!'"),
    wrong(build_best_draft, edited('(START, "judge")', '(START, "improve")'), says="`best` is 'Mugs!'"),
    wrong(build_best_draft, edited('state.get("laps", 0) + 1', "1"), says="stopped"),
)

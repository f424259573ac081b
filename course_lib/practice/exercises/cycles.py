"""Lesson 7: the exercises and the quiz."""

import operator
from collections.abc import Callable
from random import Random
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.practice import Case, Exercise, load_quiz

quiz = load_quiz("cycles")


class Poster(TypedDict):
    product: str
    wanted: int
    text: str
    score: int
    laps: int


@Exercise.from_solution(
    "Mend the poster",
    cases=[
        Case({"product": product, "wanted": wanted})
        for product, wanted in (("Mugs", 2), ("Kettles", 0), ("Trays", 9), ("Tea", 3))
    ],
    keys=["text", "score", "laps"],
    hints=[
        "Watch `text` and `laps` in the step after `louder`.",
        "`write` starts from scratch. Which node should see the revised text?",
    ],
)
def mend_poster() -> object:
    def write(state: Poster) -> dict:
        return {"text": f"{state['product']} on sale", "laps": 0}

    def judge(state: Poster) -> dict:
        return {"score": state["text"].count("!")}

    def louder(state: Poster) -> dict:
        return {"text": state["text"] + "!", "laps": state["laps"] + 1}

    def after_judge(state: Poster) -> str:
        loud = state["score"] >= state["wanted"]
        return "stop" if loud or state["laps"] >= 3 else "again"

    def build_poster() -> CompiledStateGraph:
        builder = StateGraph(Poster)
        builder.add_node("write", write)
        builder.add_node("judge", judge)
        builder.add_node("louder", louder)
        builder.add_edge(START, "write")
        builder.add_edge("write", "judge")
        builder.add_conditional_edges("judge", after_judge, {"again": "louder", "stop": END})
        builder.add_edge("louder", "judge")  # blank: builder.add_edge("louder", "write")
        return builder.compile()

    return build_poster


class Grades(TypedDict):
    scores: Annotated[list[int], operator.add]
    ending: str


def _graded_loop(router: Any, scores: list[int]) -> CompiledStateGraph:
    """A loop whose critic gives `scores` in turn, and then the last of them for ever."""

    def grade(state: Grades) -> dict:
        return {"scores": [scores[min(len(state["scores"]), len(scores) - 1)]]}

    builder = StateGraph(Grades)
    builder.add_node("grade", grade)
    builder.add_node("accept", lambda state: {"ending": "pass"})
    builder.add_node("stop_early", lambda state: {"ending": "stuck"})
    builder.add_node("give_up", lambda state: {"ending": "cap"})
    builder.add_edge(START, "grade")
    builder.add_conditional_edges(
        "grade", router, {"pass": "accept", "stuck": "stop_early", "cap": "give_up", "again": "grade"}
    )
    return builder.compile()


def _critic(scores: list[int]) -> Case:
    return Case({"scores": []}, args=(scores,), note=f"with a critic that gives {scores}")


def _new_critics(dice: Random) -> list[Case]:
    """One for each ending."""
    rising = [0, *sorted(dice.sample(range(1, 8), 3))]
    return [_critic([*rising[:3], last]) for last in (dice.randint(8, 10), rising[1], rising[3])]


@Exercise.from_solution(
    "Complete the early stop",
    graph=_graded_loop,
    cases=[
        _critic(scores)
        for scores in ([4, 6, 6], [5, 7, 8], [1, 2, 3, 4, 5], [6, 3], [2, 4, 6, 8], [2, 4, 6, 6])
    ],
    new_cases=_new_critics,
    hints=[
        "`scores[-1]` is the newest score and `scores[-2]` the one before. At first there is only one.",
        "The length of `scores` is your counter. Test for stuck before you test for the cap.",
    ],
)
def complete_early_stop() -> object:
    def after_grade(state: Grades) -> str:
        scores = state["scores"]  # every score so far, the newest last
        if scores[-1] >= 8:
            return "pass"
        # blank: # Return "stuck", "cap" or "again".
        # begin solution
        if len(scores) >= 2 and scores[-1] <= scores[-2]:
            return "stuck"
        return "cap" if len(scores) >= 4 else "again"
        # end solution

    return after_grade


def _with_set_grades(build: Any, scores: list[int], max_laps: int) -> CompiledStateGraph:
    """Each revision adds a "!", and the number of those picks the draft's score."""
    return build(
        lambda draft: draft + "!", lambda draft: scores[min(draft.count("!"), len(scores) - 1)], max_laps
    )


@Exercise.from_solution(
    "Build a loop that keeps its best draft",
    graph=_with_set_grades,
    cases=[
        Case(
            {"draft": draft},
            args=(scores, laps),
            note=f"with max_laps={laps}, and drafts that score {scores}",
        )
        for draft, scores, laps in (
            ("Tea", [4, 7, 5], 2),
            ("Mugs", [8, 10], 3),
            ("Trays", [3, 5, 8, 9], 4),
            ("Pots", [6, 2, 6, 7], 2),
            ("Cups", [1, 2, 3, 4], 2),
            ("Jugs", [0, 5], 0),
            ("Bowls", [7, 8], 3),
        )
    ],
    keys=["best"],
    hints=[
        "It has the shape of the review loop: one node grades, one revises, and a router follows the grade.",
        'The input sets only `draft`, so read your own keys with a default: `state.get("laps", 0)`.',
        "Keep the best score in the state too, and write `best` only when a draft beats it.",
    ],
)
def build_best_draft() -> object:
    # begin solution
    # blank:
    class Drafts(TypedDict):
        draft: str
        best: str
        best_score: int
        laps: int

    # end solution

    def build_best(revise: Callable, grade: Callable, max_laps: int) -> CompiledStateGraph:
        # begin solution
        def judge(state: Drafts) -> dict:
            score = grade(state["draft"])
            if score > state.get("best_score", -1):
                return {"best": state["draft"], "best_score": score}
            return {}

        def improve(state: Drafts) -> dict:
            return {"draft": revise(state["draft"]), "laps": state.get("laps", 0) + 1}

        def after_judge(state: Drafts) -> str:
            return "stop" if state["best_score"] >= 8 or state.get("laps", 0) >= max_laps else "again"

        builder = StateGraph(Drafts)
        builder.add_node("judge", judge)
        builder.add_node("improve", improve)
        builder.add_edge(START, "judge")
        builder.add_conditional_edges("judge", after_judge, {"again": "improve", "stop": END})
        builder.add_edge("improve", "judge")
        return builder.compile()
        # end solution

    return build_best

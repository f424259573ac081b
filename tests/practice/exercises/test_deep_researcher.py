from langgraph.graph import START, StateGraph

from course_lib.practice.exercises import deep_researcher
from course_lib.practice.exercises.deep_researcher import (
    Shelf,
    TitlesOut,
    build_reading,
    complete_router,
    mend_sources,
)
from tests.practice.answers import edited, exercise_tests, right, wrong


def by_first_place(old, new):
    return sorted(set(old + new), key=(old + new).index)


def stop_first(state, runtime):
    return "stop" if not state.gaps or len(state.searched) == runtime.context.depth else "search"


def one_node(search):
    def look(state, runtime):
        return {"titles": [page["title"] for page in search(state.topic, runtime.context.pages_per_search)]}

    return StateGraph(Shelf, output_schema=TitlesOut).add_node(look).add_edge(START, "look").compile()


TestExercises = exercise_tests(
    deep_researcher,
    right(mend_sources, by_first_place),
    wrong(mend_sources, lambda old, new: old + new, says="`urls`"),
    wrong(mend_sources, lambda old, new: old + [url for url in new if url not in old], says="page twice"),
    right(complete_router, stop_first),
    wrong(complete_router, edited("< runtime", "<= runtime"), says="depth=3"),
    wrong(complete_router, edited("runtime.context.depth", "3"), says="depth=1"),
    wrong(complete_router, edited("state.gaps and ", ""), says="depth=5"),
    right(build_reading, one_node),
    wrong(build_reading, edited("output_schema=TitlesOut, ", ""), says="pages"),
    wrong(build_reading, edited("runtime.context.pages_per_search", "2"), says="pages_per_search=4"),
)

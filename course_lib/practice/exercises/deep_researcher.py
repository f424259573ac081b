"""The deep researcher's exercises and quiz."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from course_lib.graphs.deep_researcher import Settings
from course_lib.practice import Case, Exercise, Turn, load_quiz
from course_lib.services.offline_search import OfflineSearch
from course_lib.settings import DATA

quiz = load_quiz("deep_researcher")


def _two_searches(reducer: Callable, first: list[str], second: list[str]) -> CompiledStateGraph:
    class Reading(TypedDict):
        urls: Annotated[list[str], reducer]

    graph = StateGraph(Reading)
    graph.add_node("first_search", lambda state: {"urls": first})
    graph.add_node("second_search", lambda state: {"urls": second})
    return graph.add_edge(START, "first_search").add_edge("first_search", "second_search").compile()


def _new_searches(dice: Random) -> list[Case]:
    pages = [f"/page-{number}" for number in dice.sample(range(100), 4)]
    first, second = pages[:3], [pages[3], pages[1]]
    return [Case({"urls": []}, args=(first, second), note=f"when the searches find {first} and {second}")]


@Exercise.from_solution(
    "Mend the sources",
    graph=_two_searches,
    cases=[
        Case({"urls": []}, args=(["/frames", "/weight"], ["/cost", "/frames"])),
        Case({"urls": []}, args=(["/starter"], []), note="when the second search finds nothing"),
        Case({"urls": []}, args=(["/soil"], ["/bins", "/bins"]), note="when one search has a page twice"),
    ],
    new_cases=_new_searches,
    hints=[
        "What a reducer returns is the key's whole new value, not only the part to add.",
        "`dict.fromkeys(items)` keeps the first of each item, in order.",
    ],
)
def mend_sources() -> object:
    def add_urls(old: list[str], new: list[str]) -> list[str]:
        return list(dict.fromkeys(old + new))  # blank: return [url for url in new if url not in old]

    return add_urls


@dataclass
class Hunt:
    gaps: list[str] = field(default_factory=list)
    searched: Annotated[list[str], operator.add] = field(default_factory=list)


def _search_loop(router: Callable) -> Any:
    graph = StateGraph(Hunt, context_schema=Settings)
    graph.add_node("search", lambda state: {"searched": state.gaps[:1], "gaps": state.gaps[1:]})
    graph.add_conditional_edges("search", router, {"search": "search", "stop": END})
    return graph.add_edge(START, "search").compile()


def _at_depth(depth: int, *gaps: str) -> Case:
    return Case(Turn({"gaps": list(gaps)}, context=Settings(depth=depth)), note=f"with depth={depth}")


@Exercise.from_solution(
    "Complete the router",
    graph=_search_loop,
    cases=[
        _at_depth(3, "cost", "drawbacks", "history", "repair"),
        _at_depth(1, "weight", "comfort"),
        _at_depth(5, "noise", "frost"),
    ],
    keys=["searched"],
    nodes=["search"],
    hints=[
        "The state is a dataclass, so write `state.gaps`. The depth is `runtime.context.depth`.",
        "After the third search, `len(state.searched)` is 3. Is that `< depth`, or `<= depth`?",
    ],
)
def complete_router() -> object:
    def keep_going(state: Hunt, runtime: Runtime[Settings]) -> str:
        # blank: # Return "search" or "stop".
        # begin solution
        if state.gaps and len(state.searched) < runtime.context.depth:
            return "search"
        return "stop"
        # end solution

    return keep_going


@dataclass
class TopicIn:
    topic: str = ""


@dataclass
class TitlesOut:
    titles: list[str] = field(default_factory=list)


@dataclass
class Shelf(TopicIn, TitlesOut):
    pages: list[dict] = field(default_factory=list)


def _reading(topic: str, pages: int) -> Case:
    turn = Turn({"topic": topic}, context=Settings(pages_per_search=pages))
    return Case(turn, note=f"with pages_per_search={pages}")


@Exercise.from_solution(
    "Build a reading list",
    graph=lambda build: build(OfflineSearch(DATA / "web")),
    cases=[_reading("sourdough starter", 2), _reading("heat pumps", 4), _reading("medieval falconry", 3)],
    keys=[],
    measures={"the result": lambda trace: trace.result if trace.status == "finished" else None},
    new_cases=lambda dice: [_reading(dice.choice(["compost", "titanium frames"]), dice.randint(1, 5))],
    hints=[
        "Pass `StateGraph` the state schema, then `input_schema=`, `output_schema=` and `context_schema=`.",
        "In a node with a `runtime` argument, call `search(state.topic, runtime.context.pages_per_search)`.",
    ],
)
def build_reading() -> object:
    def build_reading_list(search: Callable) -> CompiledStateGraph[Shelf, Settings, TopicIn, TitlesOut]:
        # begin solution
        def find(state: Shelf, runtime: Runtime[Settings]) -> dict:
            return {"pages": search(state.topic, runtime.context.pages_per_search)}

        def list_titles(state: Shelf) -> dict:
            return {"titles": [page["title"] for page in state.pages]}

        builder = StateGraph(Shelf, input_schema=TopicIn, output_schema=TitlesOut, context_schema=Settings)
        builder.add_node("find", find)
        builder.add_node("list_titles", list_titles)
        builder.add_edge(START, "find")
        builder.add_edge("find", "list_titles")
        return builder.compile()
        # end solution

    return build_reading_list

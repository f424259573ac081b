"""Parallelisation: different searches run in one superstep, and their rankings are fused."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from .passages import Passage, Search


class ParallelState(TypedDict):
    question: str
    rankings: Annotated[dict[str, list[Passage]], operator.or_]  # each search adds its own entry
    passages: list[Passage]


def fuse(rankings: Iterable[list[Passage]], keep: int = 4) -> list[Passage]:
    """Reciprocal rank fusion. The searches' scores cannot be compared, but their ranks can."""
    points: dict[tuple[str, str], float] = defaultdict(float)
    for ranking in rankings:
        for rank, passage in enumerate(ranking, start=1):
            points[passage["source"], passage["text"]] += 1 / (60 + rank)  # 60 is the customary damping
    best = sorted(points, key=lambda passage: -points[passage])[:keep]
    return [{"source": source, "text": text} for source, text in best]


def build_parallel_search(searches: dict[str, Search]) -> CompiledStateGraph:
    def searcher(name: str) -> Callable:
        return lambda state: {"rankings": {name: searches[name](state["question"])}}

    def merge(state: ParallelState) -> dict:
        return {"passages": fuse(state["rankings"][name] for name in searches)}

    builder = StateGraph(ParallelState)
    for name in searches:
        builder.add_node(name, searcher(name))
        builder.add_edge(START, name)
    builder.add_node("merge", merge)
    builder.add_edge(list(searches), "merge")  # a join: wait for all of them
    builder.add_edge("merge", END)
    return builder.compile()

"""Voting: parallel nodes answer the same question, and only a majority counts."""

import operator
from collections import Counter
from collections.abc import Callable
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from .passages import Search


class VotingState(TypedDict):
    question: str
    votes: Annotated[dict[str, str | None], operator.or_]  # None is an abstention
    winner: str | None


def tally(state: VotingState) -> dict:
    counts = Counter(page for page in state["votes"].values() if page)
    majority = [page for page, count in counts.items() if count > len(state["votes"]) / 2]
    return {"winner": majority[0] if majority else None}


def build_voting(searches: dict[str, Search]) -> CompiledStateGraph:
    """Each search votes for the page of its best passage."""

    def voter(name: str) -> Callable:
        def vote(state: VotingState) -> dict:
            found = searches[name](state["question"])
            return {"votes": {name: found[0]["source"] if found else None}}

        return vote

    builder = StateGraph(VotingState)
    for name in searches:
        builder.add_node(name, voter(name))
        builder.add_edge(START, name)
    builder.add_node("tally", tally)
    builder.add_edge(list(searches), "tally")
    builder.add_edge("tally", END)
    return builder.compile()

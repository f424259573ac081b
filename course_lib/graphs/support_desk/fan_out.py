"""Ask `search` and `code` at once, and merge what they say."""

import operator
from collections.abc import Callable
from typing import Annotated, TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.graphs.support_desk.branches import do_code, do_search


def join_answers(old: str, new: str) -> str:
    return f"{old}\n\n{new}".strip()


class SharedDesk(TypedDict):
    question: str
    answer: Annotated[str, join_answers]
    attempts: Annotated[int, operator.add]
    trace: Annotated[list[str], operator.add]


def build_fan_out(
    model: BaseChatModel, search: Callable, find_note: Callable, schema: type = SharedDesk
) -> CompiledStateGraph:
    def first_try(branch: Callable, tool: Callable) -> Callable:
        # Each branch counts from 0, so it returns 1 and the reducer adds them up.
        return lambda state: branch({**state, "answer": "", "attempts": 0}, model, tool)

    graph: StateGraph = StateGraph(schema)
    graph.add_node("search", first_try(do_search, search))
    graph.add_node("code", first_try(do_code, find_note))
    for branch in ("search", "code"):
        graph.add_edge(START, branch)
        graph.add_edge(branch, END)
    return graph.compile()

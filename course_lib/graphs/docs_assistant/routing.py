"""Routing: a model picks one of three branches before any node has run."""

from typing import Literal, TypedDict, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import BaseModel

from .passages import Answer, Question, Search
from .prompts import ROUTE, ROUTE_EXAMPLES, prompt

MAX_CHARACTERS = 2000


class RouterState(TypedDict):
    question: str
    answer: str
    sources: list[str]


class Route(BaseModel):
    """Where the message should go."""

    route: Literal["report_bug", "smalltalk", "search_docs"]


def smalltalk(state: RouterState) -> Answer:
    return {"answer": "Happy to help. Ask me about the docs, and I will cite the page.", "sources": []}


def ask_again(state: RouterState) -> Answer:
    return {
        "answer": f"Please send a question, as text of 1 to {MAX_CHARACTERS:,} characters.",
        "sources": [],
    }


def build_router(model: BaseChatModel, search_docs: Runnable, search: Search) -> CompiledStateGraph:
    """`search_docs` turns a question into an answer and its sources."""

    def route(state: RouterState) -> Literal["search_docs", "report_bug", "smalltalk", "ask_again"]:
        question = state.get("question")
        if not isinstance(question, str) or not question.strip() or len(question) > MAX_CHARACTERS:
            return "ask_again"  # code can tell, so no model is paid to
        messages = prompt(ROUTE, ROUTE_EXAMPLES, question=question)
        choice = cast(dict, model.with_structured_output(Route, include_raw=True).invoke(messages))
        return choice["parsed"].route if choice["parsed"] else "search_docs"  # for an off-list label

    def report_bug(state: RouterState) -> Answer:
        pages = [passage["source"] for passage in search(state["question"])[:1]]
        answer = (
            f"I cannot file bugs, but here is a report to send.\nWhat happened: {state['question']}\n"
            "Please add: what you expected, the steps to repeat it, and your versions."
        )
        if pages:
            answer += f"\nThe closest page in the docs: {pages[0]}"
        return {"answer": answer, "sources": pages}

    builder = StateGraph(RouterState, input_schema=Question)
    builder.add_node("search_docs", search_docs)
    builder.add_node("report_bug", report_bug)
    builder.add_node("smalltalk", smalltalk)
    builder.add_node("ask_again", ask_again)
    builder.add_conditional_edges(START, route)
    for branch in ("search_docs", "report_bug", "smalltalk", "ask_again"):
        builder.add_edge(branch, END)
    return builder.compile()

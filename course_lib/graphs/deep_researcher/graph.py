"""The researcher's wiring: one loop, which goes round once a search."""

from functools import partial
from pathlib import Path
from typing import Literal

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Checkpointer

from .nodes import (
    Search,
    finalize_summary,
    generate_query,
    reflect_on_summary,
    summarize_sources,
    web_research,
)
from .state import ResearchInput, ResearchOutput, ResearchState, Settings


def route_research(
    state: ResearchState, runtime: Runtime[Settings]
) -> Literal["web_research", "finalize_summary"]:
    depth = (runtime.context or Settings()).depth
    if state.search_query and len(state.web_research_results) < depth:
        return "web_research"
    return "finalize_summary"


def build_deep_researcher(
    model: BaseChatModel,
    search: Search,
    reports: Path | None = None,
    checkpointer: Checkpointer = None,
) -> CompiledStateGraph[ResearchState, Settings, ResearchInput, ResearchOutput]:
    graph = StateGraph(
        ResearchState,
        input_schema=ResearchInput,
        output_schema=ResearchOutput,
        context_schema=Settings,
    )
    graph.add_node("generate_query", partial(generate_query, model=model))
    graph.add_node("web_research", partial(web_research, search=search))
    graph.add_node("summarize_sources", partial(summarize_sources, model=model))
    graph.add_node("reflect_on_summary", partial(reflect_on_summary, model=model))
    graph.add_node("finalize_summary", partial(finalize_summary, reports=reports))

    graph.add_edge(START, "generate_query")
    graph.add_conditional_edges("generate_query", route_research)
    graph.add_edge("web_research", "summarize_sources")
    graph.add_edge("summarize_sources", "reflect_on_summary")
    graph.add_conditional_edges("reflect_on_summary", route_research)
    graph.add_edge("finalize_summary", END)
    return graph.compile(checkpointer=checkpointer)

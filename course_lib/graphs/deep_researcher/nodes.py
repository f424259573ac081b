"""The researcher's five steps."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from .citations import cite, on_topic
from .prompts import REFLECT, SUMMARISE, WRITE_QUERY, Query, Reflection
from .report import save_report, write_report
from .state import Page, ResearchState, Settings

MAX_TOPIC = 300  # characters
MAX_PAGE = 1500  # the characters of a page that the model is shown
Search = Callable[[str, int], list[Page]]  # takes a query and the most pages wanted


def generate_query(state: ResearchState, *, model: BaseChatModel) -> dict[str, Any]:
    topic = (state.research_topic or "").strip()
    update: dict[str, Any] = {"search_query": ""}
    if state.web_research_results or state.running_summary:  # a used thread starts clean
        update |= {"web_research_results": Overwrite([]), "sources_gathered": Overwrite([])}
        update |= {"running_summary": "", "knowledge_gap": "", "report_file": ""}
    if 0 < len(topic) <= MAX_TOPIC:
        reply: Any = model.with_structured_output(Query).invoke(WRITE_QUERY.format_messages(topic=topic))
        update["search_query"] = strip_thinking(reply.query) or topic
    return update


def web_research(state: ResearchState, runtime: Runtime[Settings], *, search: Search) -> dict[str, Any]:
    settings = runtime.context or Settings()
    found = search(state.search_query, settings.pages_per_search)
    pages = [page for page in found if on_topic(page, state.web_research_results)]
    seen = {source["url"] for source in state.sources_gathered}
    new_pages = [page for page in pages if page["url"] not in seen]
    return {
        "web_research_results": [{"query": state.search_query, "pages": new_pages}],
        "sources_gathered": [{"title": page["title"], "url": page["url"]} for page in pages],
    }


def summarize_sources(state: ResearchState, *, model: BaseChatModel) -> dict[str, Any]:
    pages = state.web_research_results[-1]["pages"]
    if not pages:
        return {}
    context = "\n\n".join(page["content"][:MAX_PAGE] for page in pages)
    reply = model.invoke(SUMMARISE.format_messages(query=state.search_query, pages=context))
    paragraph = cite(strip_thinking(reply.text), pages, state.sources_gathered)
    return {"running_summary": f"{state.running_summary}\n\n{paragraph}".strip()}


def reflect_on_summary(state: ResearchState, *, model: BaseChatModel) -> dict[str, Any]:
    tried = [result["query"] for result in state.web_research_results]
    fruitful = [result["query"] for result in state.web_research_results if result["pages"]]
    if not fruitful:  # nothing to reflect on: try the user's own words once, then give up
        topic = state.research_topic.strip()
        return {"search_query": "" if topic.lower() in map(str.lower, tried) else topic}
    prompt = REFLECT.format_messages(topic=fruitful[0], summary=state.running_summary, tried="\n".join(tried))
    reply: Any = model.with_structured_output(Reflection).invoke(prompt)
    # The topic's words stay in every query, so that the research cannot drift away from it.
    words = f"{fruitful[0]} {strip_thinking(reply.follow_up_query)}".lower().split()
    return {
        "knowledge_gap": strip_thinking(reply.knowledge_gap),
        "search_query": " ".join(dict.fromkeys(words)),
    }


def finalize_summary(state: ResearchState, *, reports: Path | None = None) -> dict[str, Any]:
    if not state.web_research_results:
        return {"running_summary": f"Give me a topic to research, in {MAX_TOPIC} characters or fewer."}
    report = write_report(state)
    if reports is None or not state.sources_gathered:
        return {"running_summary": report}
    return {"running_summary": report, "report_file": save_report(report, state.research_topic, reports).name}


def strip_thinking(text: str) -> str:
    """Remove a reasoning model's <think> blocks, even one that lacks a tag."""
    text = re.sub(r"<think>.*?(</think>|$)", "", text, flags=re.DOTALL)
    return text.rpartition("</think>")[2].strip()

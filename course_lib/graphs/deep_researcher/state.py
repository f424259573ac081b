"""What goes in, what comes out, the state in between, and the settings."""

import operator
from dataclasses import dataclass, field
from typing import Annotated, Any

Page = dict[str, str]  # title, url and content
Source = dict[str, str]  # title and url
MAX_DEPTH = 10
MAX_PAGES = 5


def add_sources(old: list[Source], new: list[Source]) -> list[Source]:
    """Append, but keep one entry for each address, in its first place."""
    return list({source["url"]: source for source in old + new}.values())


@dataclass
class ResearchInput:
    research_topic: str = ""


@dataclass
class ResearchOutput:
    running_summary: str = ""


@dataclass
class ResearchState:
    research_topic: str = ""
    search_query: str = ""
    # One entry a search: its "query", and the "pages" that were new.
    web_research_results: Annotated[list[dict[str, Any]], operator.add] = field(default_factory=list)
    sources_gathered: Annotated[list[Source], add_sources] = field(default_factory=list)
    knowledge_gap: str = ""
    running_summary: str = ""
    report_file: str = ""


@dataclass
class Settings:
    """The runtime context: chosen for each run, and never in the state."""

    depth: int = 3  # how many searches
    pages_per_search: int = 2

    def __post_init__(self) -> None:
        for name, most in [("depth", MAX_DEPTH), ("pages_per_search", MAX_PAGES)]:
            value = getattr(self, name)
            if not isinstance(value, int) or not 1 <= value <= most:
                raise ValueError(f"{name} must be a whole number from 1 to {most}, not {value!r}.")

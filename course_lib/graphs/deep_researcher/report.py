"""Lay the findings out as Markdown, and save them without replacing any file."""

import re
from itertools import count
from pathlib import Path
from urllib.parse import quote

from ..grounding import absent
from .citations import as_text, text_of, word_starts
from .state import ResearchState


def write_report(state: ResearchState) -> str:
    parts = [f"# {as_text(state.research_topic)}"]
    if state.sources_gathered:
        if missing := unmentioned(state):
            parts.append(
                f"None of the pages found mentions: {', '.join(missing)}. "
                "What follows may be about something else."
            )
        parts.append(state.running_summary or "The model wrote nothing that the pages below support.")
        sources = [
            f"{number}. [{as_text(source['title'])}]({quote(source['url'], safe=':/?&=#%+,;@')})"
            for number, source in enumerate(state.sources_gathered, 1)
        ]
        parts += ["## Sources", "\n".join(sources)]
    else:
        parts.append(
            "The search found no pages for these words together, so there is nothing to report. "
            "There may still be pages on the subject: try its name alone, or other words."
        )
    searches = [f"- {as_text(r['query'])} (new pages: {len(r['pages'])})" for r in state.web_research_results]
    return "\n\n".join([*parts, "## Searches", "\n".join(searches)]) + "\n"


def unmentioned(state: ResearchState) -> list[str]:
    """Words of the first query that no page has: a sign that the pages are about something else."""
    results = [result for result in state.web_research_results if result["pages"]]
    known = word_starts(text_of(*(page for result in results for page in result["pages"])))
    subjects = absent(re.findall(r"[^\W_]+", results[0]["query"]), "")  # without filler, such as "worth"
    return [word for word in subjects if word_starts(word) - known]


def save_report(report: str, topic: str, folder: Path) -> Path:
    """Write topic.md, or topic-2.md if that is taken, and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    name = "-".join(re.findall(r"\w+", topic.lower()))[:60].strip("-") or "report"
    for number in count(1):
        path = folder / (f"{name}.md" if number == 1 else f"{name}-{number}.md")
        try:
            with path.open("x", encoding="utf-8") as file:  # "x" refuses a file that exists
                file.write(report)
            break
        except FileExistsError:
            continue
    return path

"""Compare words: which page a sentence came from, and whether a page is on the topic."""

import re
from typing import Any

from .state import Page, Source

SUPPORTED = 0.7  # the share of a sentence's words that its page must have
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|\n+")
LIST_MARKER = re.compile(r"^\s*(?:[-*]|\d+[.)])\s+", re.MULTILINE)


def cite(summary: str, pages: list[Page], sources: list[Source]) -> str:
    """Follow each sentence with its source's number. One whose words or figures no page has is left out."""
    numbers = {source["url"]: number for number, source in enumerate(sources, 1)}
    cited = []
    for sentence in dict.fromkeys(SENTENCE_END.split(LIST_MARKER.sub("", summary))):
        page = max(pages, key=lambda page: support(sentence, page))
        if support(sentence, page) >= SUPPORTED:
            cited.append(f"{as_text(sentence)} [{numbers[page['url']]}]")
    return " ".join(cited)


def support(sentence: str, page: Page) -> float:
    said, known = word_starts(sentence), word_starts(text_of(page))
    if not said or any(word.isdigit() for word in said - known):
        return 0
    return len(said & known) / len(said)


def on_topic(page: Page, earlier: list[dict[str, Any]]) -> bool:
    """Whether the page names the subject: the word of the first query that its pages used most."""
    first = next((result for result in earlier if result["pages"]), None)
    if first is None:
        return True
    stems = [word[:6] for word in re.findall(r"\w{4,}", first["query"].lower())]
    return max(stems, key=text_of(*first["pages"]).count, default="") in text_of(page)


def text_of(*pages: Page) -> str:
    return " ".join(f"{page['title']} {page['content']}" for page in pages).lower()


def word_starts(text: str) -> set[str]:
    """Numbers, and the first four letters of the longer words, so that "welded" meets "welding"."""
    return {word if word.isdigit() else word[:4] for word in re.findall(r"\d+|[^\W\d_]{4,}", text.lower())}


def as_text(text: str) -> str:
    """One line in which nothing can be taken for a Markdown link, an image or HTML."""
    return re.sub(r"([\\`*\[\]<>#$])", r"\\\1", " ".join(text.split()))

"""Cut a document into passages short enough to embed and to quote in a prompt."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

MAX_CHARACTERS = 800

# "# Markdown" or "== AsciiDoc"; or a line underlined (and perhaps overlined), as in reStructuredText.
_HEADING = re.compile(r"(?:#{1,6}|={1,6}) +(\S.*)|(?:[=~^*#-]{3,}\n)?(\S.*)\n[=~^*#-]{3,}$", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


class Chunk(NamedTuple):
    source: str
    position: int
    title: str
    text: str


def split(source: str, text: str) -> list[Chunk]:
    """Whole paragraphs, packed up to the limit. A heading starts a new chunk and stays with its text."""
    headings = map(_heading, _paragraphs(_FRONT_MATTER.sub("", text)))
    title = next(filter(None, headings), PurePosixPath(source).stem)[:120]
    passages = [""]
    has_body = False
    for paragraph in _paragraphs(text):
        is_heading = bool(_heading(paragraph))
        if has_body and (is_heading or len(passages[-1]) + len(paragraph) + 2 > MAX_CHARACTERS):
            passages.append("")
            has_body = False
        passages[-1] += f"\n\n{paragraph}" if passages[-1] else paragraph
        has_body = has_body or not _HEADING.fullmatch(paragraph) or len(passages[-1]) > MAX_CHARACTERS
    pieces = (piece for passage in passages for piece in _cut(passage))
    return [Chunk(source, position, title, piece) for position, piece in enumerate(pieces)]


def _heading(paragraph: str) -> str:
    found = _HEADING.match(paragraph)
    return (found[1] or found[2]).strip() if found else ""


def _paragraphs(text: str) -> Iterator[str]:
    """Blank lines part paragraphs, except in fenced code, where "# comment" is no heading either."""
    lines: list[str] = []
    fenced = False
    for line in [*text.split("\n"), None]:
        if lines and (line is None or not fenced and (not line or line.startswith(("# ", "## ", "### ")))):
            yield "\n".join(lines)
            lines = []
        if line or (line is not None and fenced):
            lines.append(line)
            fenced ^= line.lstrip().startswith("```")


def _cut(passage: str) -> Iterator[str]:
    """Cut what is still too long: after a sentence if possible, then a line, then a word."""
    start = 0
    while len(passage) - start > MAX_CHARACTERS:
        limit = start + MAX_CHARACTERS
        breaks = (passage.rfind(mark, start + MAX_CHARACTERS // 2, limit) + 1 for mark in (". ", "\n", " "))
        end = next(filter(None, breaks), limit)
        if piece := passage[start:end].strip():
            yield piece
        start = end
    if piece := passage[start:].strip():
        yield piece

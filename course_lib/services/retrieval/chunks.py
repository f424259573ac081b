"""Cut a document into passages short enough to embed and to quote in a prompt."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

MAX_CHARACTERS = 800

# "# Markdown" or "== AsciiDoc"; or a line underlined (and perhaps overlined), as in reStructuredText.
_HEADING = re.compile(r"(?:#{1,6}|={1,6}) +(\S.*)|(?:[=~^*#-]{3,}\n)?(\S.*)\n[=~^*#-]{3,}$", re.MULTILINE)
_ITEM = r"(?:[-*+•]|\d+[.)]) |\|"  # how a list's item or a table's row starts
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
    for paragraph in _with_lead_ins(_paragraphs(text)):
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


def _with_lead_ins(paragraphs: Iterator[str]) -> list[str]:
    """A list or a table joins the paragraph that introduces it, and so does whatever follows a colon."""
    groups: list[list[str]] = []
    for paragraph in paragraphs:
        if groups and (
            re.match(rf"\s|{_ITEM}", paragraph) or groups[-1][-1].endswith(":") and not _heading(paragraph)
        ):
            groups[-1].append(paragraph)
        else:
            groups.append([paragraph])
    return ["\n\n".join(group) for group in groups]


def _cut(passage: str) -> Iterator[str]:
    """Cut a long list or table between its lines. Each piece repeats the lead-in, or the header."""
    piece, *items = re.split(rf"\n(?={_ITEM})", passage)
    repeated, previous = piece.strip().rpartition("\n")[2], ""  # `previous` is the item before, if any
    for item in items:
        if re.fullmatch(r"\|[ :|-]+", item):
            repeated = f"{previous or repeated}\n{item}"
        elif previous and len(piece) + len(item) >= MAX_CHARACTERS:
            yield from _cut_prose(piece)
            piece = repeated if len(repeated) < MAX_CHARACTERS // 2 else ""
        piece, previous = f"{piece}\n{item}", item
        if len(lines := item.strip().split("\n")) > 1 and lines[-1].endswith(":") and lines[-1][0] != " ":
            repeated, previous = lines[-1], ""  # another list starts
    yield from _cut_prose(piece)


def _cut_prose(passage: str) -> Iterator[str]:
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

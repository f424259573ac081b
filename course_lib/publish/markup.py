"""Markdown, code and outputs as HTML that asks the network for nothing."""

import mimetypes
import re
from base64 import b64encode
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

ANSI_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def _colour(source: str, language: str = "python", _attributes: str = "") -> str:
    if language not in ("python", "py"):
        return ""
    return highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip("\n")


_markdown = MarkdownIt("commonmark", {"highlight": _colour}).enable(["table", "strikethrough"])
_one_line = MarkdownIt("zero").enable(["backticks", "emphasis", "escape"])


def inline(text: str) -> Markup:
    """A headline or a point: `code` and emphasis count, and links are reduced to their words."""
    return Markup(_one_line.renderInline(re.sub(r"!?\[([^\]]*)\]\([^)]*\)", r"\1", text)))


def code(source: str) -> Markup:
    return Markup(f'<pre class="code"><code>{_colour(source)}</code></pre>')


def prose(cell: NotebookNode, folder: Path, *, without_heading: bool = False) -> Markup:
    """A Markdown cell, with its pictures embedded and its links to notebooks leading to their pages."""
    tokens = _markdown.parse(cell.source)
    if without_heading:
        start = next(
            (index for index, token in enumerate(tokens) if token.type == "heading_open"), len(tokens)
        )
        del tokens[start : start + 3]
    for before, token in pairwise(tokens):
        if before.type == "heading_open":
            before.attrSet("id", token.content.replace("`", "").replace(" ", "-"))  # as JupyterLab names it
        for child in token.children or []:
            if child.type == "image":
                _embed(child, cell.get("attachments", {}), folder)
            elif child.type == "link_open" and not (link := urlsplit(str(child.attrs["href"]))).netloc:
                child.attrSet("href", link._replace(path=re.sub(r"\.ipynb$", ".html", link.path)).geturl())
    return Markup(_markdown.renderer.render(tokens, _markdown.options, {}))


def _embed(image: Token, attachments: dict, folder: Path) -> None:
    source = unquote(str(image.attrs["src"]))
    if source.startswith("data:"):
        return
    if attached := attachments.get(source.removeprefix("attachment:")):
        kind, encoded = next(iter(attached.items()))
    elif (folder / source).is_file():
        kind, encoded = mimetypes.guess_type(source)[0], b64encode((folder / source).read_bytes()).decode()
    else:
        image.type, image.content = "text", f"[picture not included: {image.content or source}]"
        return
    image.attrSet("src", f"data:{kind};base64,{encoded}")


def _texts_inside(source: str, opener: str, level: int | None = None) -> list[str]:
    pairs = pairwise(_markdown.parse(source))
    return [text.content for tag, text in pairs if tag.type == opener and level in (None, tag.level)]


def split_at_headings(source: str) -> list[str]:
    lines = source.split("\n")
    headings = [
        token.map[0] for token in _markdown.parse(source) if token.type == "heading_open" and token.map
    ]
    return ["\n".join(lines[start:end]) for start, end in pairwise(sorted({0, *headings, len(lines)}))]


def heading(source: str) -> str:
    return next(iter(_texts_inside(source, "heading_open")), "")


def paragraphs(source: str) -> list[str]:
    return _texts_inside(source, "paragraph_open", level=0)


def list_items(source: str) -> list[str]:
    return _texts_inside(source, "paragraph_open", level=2)


def sentences(paragraph: str) -> list[str]:
    return re.split(r"(?<=[.?!])\s+(?=[^a-z])", paragraph)


def is_player(output: NotebookNode) -> bool:
    return 'class="whiteboard' in output.get("data", {}).get("text/html", "")


def plain_text(output: NotebookNode) -> str | None:
    """An output's text, unless it has a richer form."""
    if output.output_type == "stream":
        return ANSI_COLOUR.sub("", output.text)
    if output.output_type == "error":
        return f"{output.ename}: {output.evalue}\n"
    if {"text/html", "text/markdown", "image/svg+xml", "image/png", "image/jpeg"} & set(output.data):
        return None
    return output.data.get("text/plain", "") + "\n"


def printed(text: str) -> Markup:
    return Markup('<pre class="printed">{}</pre>').format(text.rstrip())


def shown(output: NotebookNode) -> Markup:
    """An output in its richest form."""
    if (text := plain_text(output)) is not None:
        return printed(text)
    data = output.data
    if "text/html" in data:
        return Markup(data["text/html"])
    if "text/markdown" in data:
        return Markup(_markdown.render(data["text/markdown"]))
    kind = next(kind for kind in ("image/svg+xml", "image/png", "image/jpeg") if kind in data)
    encoded = b64encode(data[kind].encode()).decode() if kind == "image/svg+xml" else data[kind].strip()
    image = Markup('<img class="chart" alt="The cell’s picture" width="{}" src="data:{};base64,{}">')
    return image.format(output.metadata.get(kind, {}).get("width", ""), kind, encoded)

"""Choose what goes on each slide: by the course's cell metadata, by Jupyter's, or by what the cells hold."""

import re
from dataclasses import dataclass, field, replace
from textwrap import dedent

from markupsafe import Markup
from nbformat import NotebookNode

from course_lib.publish import markup
from course_lib.publish.export import Chapter
from course_lib.publish.outputs import PANEL
from course_lib.publish.slide_metadata import SlideMetadata, marked_cells

MOST_LINES = 16  # of code or printed text on one slide
LINES_ABOVE_PLAYER = 2


@dataclass
class Slide:
    title: str
    points: list[str] = field(default_factory=list)
    prose: list[Markup] = field(default_factory=list)
    code: str = ""
    figure: Markup = Markup()
    plays: bool = False  # the figure is a player
    notes: list[Markup] = field(default_factory=list)
    overview: bool = False
    label: str = ""  # the small line above the headline


def storyboard(chapter: Chapter) -> list[Slide]:
    """The slides that follow the title slide."""
    if marked := marked_cells(chapter.path.name, chapter.cells):
        slides = _from_course_metadata(chapter, marked)
    elif any(_slide_type(cell) in ("slide", "subslide") for cell in chapter.cells):
        slides = _from_slideshow_metadata(chapter)
    else:
        slides = _from_content(chapter)
    label = " · ".join(filter(None, [chapter.label, chapter.title]))
    return [replace(part, label=label) for slide in slides for part in _with_room(slide)]


def _from_course_metadata(chapter: Chapter, marked: dict[int, SlideMetadata]) -> list[Slide]:
    slides: list[Slide] = []
    notes: list[Markup] = []
    section = chapter.title
    for index, cell in enumerate(chapter.cells):
        if cell.cell_type == "markdown":
            notes.append(markup.prose(cell, chapter.path.parent))
            section = markup.heading(cell.source) or section
        if wanted := marked.get(index):
            slide = Slide(wanted.title or section, wanted.points, notes=notes, overview=wanted.overview)
            if cell.cell_type == "code" and wanted.show in ("code", "both"):
                slide.code = _excerpt(cell.source, wanted.lines)
            if wanted.show in ("output", "both") and (figures := _figures(cell)):
                slide.figure, slide.plays = figures[-1]
            slides.append(slide)
            notes = []
    slides[-1].notes += notes
    return slides


def _excerpt(source: str, lines: tuple[int, int] | None) -> str:
    """The lines asked for, or else the cell without its imports."""
    if lines:
        return dedent("\n".join(source.splitlines()[lines[0] - 1 : lines[1]])).strip("\n")
    return re.sub(r"(?m)^(from \S+ )?import [\w., ]+\n+", "", source)


def _slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "-")


def _from_slideshow_metadata(chapter: Chapter) -> list[Slide]:
    """The author marked this prose for the screen, so it stays there."""
    slides = [Slide("")]
    for cell in chapter.cells:
        kind = _slide_type(cell)
        is_on_cover = cell.source.split() == f"# {chapter.title} {chapter.gist}".split()
        if kind == "skip" or cell.cell_type == "raw" or is_on_cover:
            continue
        if kind == "notes":
            is_prose = cell.cell_type == "markdown"
            slides[-1].notes.append(
                markup.prose(cell, chapter.path.parent) if is_prose else markup.code(cell.source)
            )
            continue
        title = markup.heading(cell.source) if cell.cell_type == "markdown" else ""
        if kind in ("slide", "subslide") or title or slides[-1].figure or slides[-1].code:
            slides.append(Slide(title or slides[-1].title or chapter.title))
        if cell.cell_type == "code":
            slide = slides[-1]
            (slide.figure, slide.plays), *more = _figures(cell) or [(Markup(), False)]
            slide.code = "" if slide.plays else cell.source
            slides += [Slide(slide.title, figure=figure, plays=plays) for figure, plays in more]
        elif text := markup.prose(cell, chapter.path.parent, without_heading=True):
            slides[-1].prose.append(
                Markup('<div class="fragment">{}</div>').format(text) if kind == "fragment" else text
            )
    lead_in = slides[0]  # what came before the first slide: usually just imports
    lead_in.title = chapter.title
    return slides if lead_in.prose or lead_in.figure else slides[1:]


def _from_content(chapter: Chapter) -> list[Slide]:
    """With no metadata, each result is a slide under its heading, and a section with none shows its gist."""
    sections: list[list[NotebookNode]] = [[]]
    for cell in chapter.cells:
        if _slide_type(cell) == "skip":
            continue
        if cell.cell_type != "markdown":
            sections[-1].append(cell)
            continue
        for part in markup.split_at_headings(cell.source):
            if markup.heading(part):
                sections.append([])
            sections[-1].append(NotebookNode(cell, source=part))
    return [slide for cells in sections for slide in _section(chapter, cells)]


def _section(chapter: Chapter, cells: list[NotebookNode]) -> list[Slide]:
    text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    title = markup.heading(text) or chapter.title
    slides: list[Slide] = []
    notes: list[Markup] = []
    for cell in cells:
        if cell.cell_type == "markdown":
            notes.append(markup.prose(cell, chapter.path.parent))
        for figure, plays in _figures(cell):
            is_short = len(cell.source.splitlines()) <= MOST_LINES // 2
            code = cell.source if is_short and not plays else ""
            slides.append(Slide(title, code=code, figure=figure, plays=plays, notes=notes))
            notes = []
    if slides:
        slides[-1].notes += notes
    elif text and not chapter.opening.startswith(text):  # the opening is the title slide
        sentences = [markup.sentences(paragraph)[0] for paragraph in markup.paragraphs(text)]
        slides.append(Slide(title, (markup.list_items(text) or sentences)[:5], notes=notes))
    return slides


def _figures(cell: NotebookNode) -> list[tuple[Markup, bool]]:
    """A cell's players, or else its pictures and tables, or else its text; each with whether it plays."""
    outputs = [output for output in cell.get("outputs", []) if PANEL not in output.get("metadata", {})]
    if players := [output for output in outputs if markup.is_player(output)]:
        return [(markup.shown(output), True) for output in players]
    if rich := [output for output in outputs if markup.plain_text(output) is None]:
        return [(markup.shown(output), False) for output in rich]
    text = "".join(markup.plain_text(output) or "" for output in outputs if output.get("name") != "stderr")
    lines = [line if len(line) <= 400 else f"{line[:400]}…" for line in text.rstrip().splitlines()]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [f"… and {len(lines) - MOST_LINES + 1} more lines"]
    return [(markup.printed("\n".join(lines)), False)] if lines else []


def _with_room(slide: Slide) -> list[Slide]:
    """Code or prose that would crowd its figure goes on a slide of its own, just before."""
    lines = slide.code.splitlines()
    pages = ["\n".join(lines[start : start + MOST_LINES]) for start in range(0, len(lines), MOST_LINES)]
    if slide.plays:
        is_crowded = len(lines) > LINES_ABOVE_PLAYER or len(Markup().join(slide.prose).striptags()) > 160
    else:
        is_crowded = len(lines) + slide.figure.count("\n") > MOST_LINES
    if not (is_crowded and (lines or slide.prose)):
        return [slide]
    words = replace(slide, figure=Markup(), plays=False, overview=slide.overview and not slide.figure)
    parts = [replace(words, code=pages[0] if pages else "")]
    parts += [replace(words, code=page, prose=[], points=[]) for page in pages[1:]]
    return [*parts, replace(slide, code="", prose=[], points=[])] if slide.figure else parts

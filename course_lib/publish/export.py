"""What the slides and the site share: running notebooks for export, and filling the page templates."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from nbformat import NotebookNode

from course_lib.publish.execute import execute
from course_lib.publish.markup import heading, paragraphs, sentences
from course_lib.publish.notebooks import read
from course_lib.publish.slide_metadata import marked_cells
from whiteboard.display.output import player_script

COURSE = "LangGraph on a Whiteboard"

_templates = Environment(
    loader=PackageLoader("course_lib.publish"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Chapter:
    """A notebook that has been run for export."""

    path: Path
    cells: list[NotebookNode]

    @property
    def opening(self) -> str:
        return next((cell.source for cell in self.cells if cell.cell_type == "markdown"), "")

    @property
    def number(self) -> int | None:
        """A lesson's number, from a file name such as 03_edges."""
        found = re.match(r"(\d\d)_", self.path.name)
        return int(found[1]) if found else None

    @property
    def title(self) -> str:
        title = heading(self.opening) or self.path.stem.replace("_", " ")
        # The number is shown apart from the title.
        if self.number is not None or self.is_project:
            title = re.sub(r"^((Lesson )?\d+|Project)\s*[.:·—-]\s+", "", title)
        return title[:1].upper() + title[1:] if self.is_project else title

    @property
    def is_project(self) -> bool:
        return self.path.parent.name == "projects"

    @property
    def label(self) -> str:
        return f"Lesson {self.number}" if self.number else "Project" if self.is_project else ""

    @property
    def summary(self) -> str:
        return next(iter(paragraphs(self.opening)), "")

    @property
    def gist(self) -> str:
        """As many of the summary's sentences as suit a title slide."""
        gist, *rest = sentences(self.summary)
        while rest and len(gist) + len(rest[0]) < 180:
            gist += f" {rest.pop(0)}"
        return gist


def run_for_export(paths: list[Path]) -> Iterator[Chapter]:
    """Run each notebook with the user's back ends, showing progress."""
    notebooks = [read(path) for path in paths]  # a damaged file is reported before anything runs
    for place, (path, notebook) in enumerate(zip(paths, notebooks, strict=True), 1):
        print(f"[{place}/{len(paths)}] {path.name}", end=" ", flush=True)
        started = time.monotonic()
        try:
            _run(path, notebook)
        finally:
            print(f"({time.monotonic() - started:.0f} s)", flush=True)
        yield Chapter(path, notebook.cells)


def _run(path: Path, notebook: NotebookNode) -> None:
    # A hand-made panel needs a kernel, so its cell names recorded runs to show in its place.
    marked = marked_cells(path.name, notebook.cells)
    sources = {index: notebook.cells[index].source for index, wanted in marked.items() if wanted.run}
    for index in sources:
        notebook.cells[index].source += f"\n__import__('IPython').display.clear_output()\n{marked[index].run}"
    with TemporaryDirectory() as home:  # an export neither shows nor changes the user's progress
        execute(path, notebook, display="export", defaults=False, env={"COURSE_HOME": home})
    for index, source in sources.items():
        notebook.cells[index].source = source


def fill(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(course=COURSE, player=Markup(player_script()), **values)

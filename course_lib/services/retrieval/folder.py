"""Read the documents in a folder, and name every file that is left out."""

import os
import unicodedata
from pathlib import Path

from course_lib.settings import read_text

SUFFIXES = {".md", ".markdown", ".txt", ".text", ".rst", ".adoc", ".asciidoc"}
MAX_MEGABYTES = 2


def read_folder(folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Two dicts by relative path: each document's text, and why each other file was skipped."""
    if not folder.is_dir():
        what = "is a file" if folder.exists() else "does not exist"
        raise NotADirectoryError(f"{folder} {what}. Give the folder that holds your documents.")
    texts: dict[str, str] = {}
    skipped: dict[str, str] = {}

    def visit(parent: Path) -> None:
        for path in sorted(parent.iterdir()):
            source = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="backslashreplace")
            source = unicodedata.normalize("NFC", source)
            try:
                if path.name.startswith("."):
                    skipped[source] = "hidden"
                elif path.is_dir() and path.is_symlink():
                    skipped[source] = "a link to a folder"
                elif path.is_dir():
                    visit(path)
                else:
                    texts[source] = _read_document(path)
            except OSError as error:
                skipped[source] = f"unreadable ({error.strerror})"
            except ValueError as error:
                skipped[source] = str(error)

    visit(folder)
    return texts, skipped


def _read_document(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError("not Markdown, text, reStructuredText or AsciiDoc")
    if not path.is_file():
        raise ValueError("a broken link, or not an ordinary file")
    if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise ValueError(f"over {MAX_MEGABYTES} MB (split it into smaller files)")
    lines = read_text(path).replace("\N{NO-BREAK SPACE}", " ").split("\n")
    text = "\n".join(line.rstrip() for line in lines).strip("\n")
    if not text:
        raise ValueError("empty")
    return text

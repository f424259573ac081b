"""Notebook cells, cut from an exercise's source so that the two cannot drift apart."""

import ast
import inspect
import re
import symtable
import sys
import textwrap
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from course_lib.practice.blanks import DerivedBlank, blank_form, solved_form, starts_empty

_LINTER_COMMENT = re.compile(r" +# (type: ignore|noqa).*")  # it would point at the bug
_INSIDE_A_NOTEBOOKS_PACKAGE = re.compile(r"(course_lib\.practice\.exercises\.\w+)\..*")
_DEFINITION = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LINE_LENGTH = 110


class Cells(NamedTuple):
    blank: str
    solved: str


def exercise_cells(reference: str) -> Cells:
    """The two forms of the cell for "package.module:exercise"."""
    exercise = resolve_name(reference)
    return Cells(cell(exercise.blank, exercise.name), cell(exercise.solved, exercise.name))


def cell(function: Callable[[], Any], exercise_name: str) -> str:
    """The function's body, with all that it needs above it and the check below."""
    is_blank = isinstance(function, DerivedBlank)
    function = getattr(function, "solved", function)
    source = Path(inspect.getfile(function)).read_text(encoding="utf-8")
    lines, module = source.split("\n"), ast.parse(source).body
    marked = textwrap.dedent(inspect.getsource(function))
    text = blank_form(marked) if is_blank else solved_form(marked)
    body, answer, used = _parts(text)
    if is_blank and starts_empty(text):
        used = set()
        body = f"# Write your answer here, with its imports. Then put `{answer}` in place of the three dots."
        answer = "..."
    elif is_blank:
        used |= _parts(solved_form(marked))[2]  # the learner will need whatever the solution does

    given = list[ast.stmt]()
    while more := [s for s in module if s not in given and _names_bound(s) & used]:
        given += more
        used = used.union(*map(_globals_used, more))
    given.sort(key=module.index)

    home = _INSIDE_A_NOTEBOOKS_PACKAGE.sub(r"\1", function.__module__)
    text = _imports(module, used, [("course_lib.practice", "check"), (home, exercise_name)])
    for before, statement in zip([None, *given], given, strict=False):
        touches = before and before.end_lineno == _first_line(statement, lines)
        text += "\n" if touches else "\n\n"
        text += "\n".join(lines[_first_line(statement, lines) : statement.end_lineno])
    return _spaced(_LINTER_COMMENT.sub("", f"{text}\n\n{body}\n\ncheck({exercise_name}, {answer})"))


def same_code(one: str, other: str) -> bool:
    """Whether two cells differ only in their imports, comments and layout."""
    first, second = (
        [ast.dump(s) for s in ast.parse(text).body if not isinstance(s, ast.Import | ast.ImportFrom)]
        for text in (one, other)
    )
    return first == second


def _parts(source: str) -> tuple[str, str, set[str]]:
    """A function's body up to its last line, what that line returns, and the global names that it uses."""
    function = ast.parse(source).body[0]
    if not (
        isinstance(function, ast.FunctionDef)
        and isinstance(last := function.body[-1], ast.Return)
        and last.value
    ):
        raise ValueError(f"A cell is a `def`, which must end by returning its answer:\n{source}")
    function.decorator_list = []
    body = "\n".join(source.split("\n")[function.lineno : last.lineno - 1])
    return textwrap.dedent(body).strip("\n"), ast.unparse(last.value), _globals_used(function)


def _globals_used(statement: ast.stmt) -> set[str]:
    tables, names = [symtable.symtable(ast.unparse(statement), "cell", "exec")], set()
    for table in tables:
        tables += table.get_children()
        names |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return names


def _names_bound(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
    return set()


def _imports(module: list[ast.stmt], used: set[str], own: list[tuple[str, str]]) -> str:
    """The module's imports that are used, and `own`, in the order that ruff wants."""
    found: dict[tuple[bool, str], list[str]] = {}  # (is a from-import, module) -> names
    for statement in module:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                if (alias.asname or alias.name).partition(".")[0] in used:
                    origin = getattr(statement, "module", None)
                    found.setdefault((bool(origin), origin or alias.name), []).append(ast.unparse(alias))
    for origin, name in own:
        found.setdefault((True, origin), []).append(name)

    sections: list[list[str]] = [[], [], []]
    for (is_from, origin), names in sorted(found.items()):
        line = f"from {origin} import {', '.join(names)}" if is_from else f"import {names[0]}"
        if len(line) > _LINE_LENGTH:
            line = f"from {origin} import (\n" + "".join(f"    {name},\n" for name in names) + ")"
        package = origin.partition(".")[0]
        sections[0 if package in sys.stdlib_module_names else 2 if package == "course_lib" else 1].append(
            line
        )
    return "\n\n".join("\n".join(section) for section in sections if section)


def _first_line(statement: ast.stmt, lines: list[str]) -> int:
    """Where a statement starts, counting its decorators and the comments just above."""
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])]) - 1
    while lines[first - 1].lstrip().startswith("#"):
        first -= 1
    return first


def _spaced(text: str) -> str:
    """With two empty lines around each top-level definition, as ruff wants."""
    lines = text.split("\n")
    for before, statement in reversed(list(pairwise(ast.parse(text).body))):
        if isinstance(before, _DEFINITION) or isinstance(statement, _DEFINITION):
            start = end = _first_line(statement, lines)
            while not lines[start - 1].strip():
                start -= 1
            lines[start:end] = ["", ""]
    return "\n".join(lines)

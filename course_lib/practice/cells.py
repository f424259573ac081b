"""Notebook cells, cut from an exercise's source so that the two cannot drift apart."""

import ast
import inspect
import re
import symtable
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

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
    source = Path(inspect.getfile(function)).read_text(encoding="utf-8")
    lines, module = source.split("\n"), ast.parse(source).body
    outer = next(s for s in module if isinstance(s, ast.FunctionDef) and s.name == function.__name__)
    *body, last = outer.body
    if not (isinstance(last, ast.Return) and last.value):
        raise ValueError(f"{function.__name__} must end by returning its answer.")

    used, given = _globals_used(outer), list[ast.stmt]()
    while more := [s for s in module if s not in given and _names_bound(s) & used]:
        given += more
        used = used.union(*map(_globals_used, more))

    statements = sorted(given, key=module.index) + body
    home = _INSIDE_A_NOTEBOOKS_PACKAGE.sub(r"\1", function.__module__)
    own = [("course_lib.practice", "check"), (home, exercise_name)]
    text = _imports(module, used, own)
    for before, statement in zip([None, *statements], statements, strict=False):
        text += _gap(before, statement, lines) + _text(statement, lines)
    gap = "\n\n\n" if statements and isinstance(statements[-1], _DEFINITION) else "\n\n"
    return f"{text}{gap}check({exercise_name}, {ast.unparse(last.value)})"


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


def _text(statement: ast.stmt, lines: list[str]) -> str:
    text = "\n".join(lines[_first_line(statement, lines) : statement.end_lineno])
    return _LINTER_COMMENT.sub("", textwrap.dedent(text))


def _gap(before: ast.stmt | None, statement: ast.stmt, lines: list[str]) -> str:
    if isinstance(before, _DEFINITION) or isinstance(statement, _DEFINITION):
        return "\n\n\n"
    return "\n" if before and before.end_lineno == _first_line(statement, lines) else "\n\n"

"""The starter code of an exercise, derived from the marks in its solution."""

import ast
import inspect
import linecache
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

_SOLUTION = re.compile(r"^(?P<indent> *)# begin solution$.*?# end solution$", re.MULTILINE | re.DOTALL)
_BLANK = re.compile(r"(?P<indent> *).*?# blank: ?(?P<text>.*)")
_ANY_MARK = r"# (begin solution|end solution|blank:).*"


def solved_form(source: str) -> str:
    """The source without its marks."""
    return re.sub(rf"^ *{_ANY_MARK}\n| +{_ANY_MARK}", "", source, flags=re.MULTILINE)


def blank_form(source: str) -> str:
    """The source of a function, with what each mark says in place of the solution."""
    blank = "\n".join(_blank_lines(_SOLUTION.sub(_in_place_of_a_solution, source)))
    if blank == source or re.search(r"# (begin|end) solution", blank):
        raise ValueError(f"Put the solution between `# begin solution` and `# end solution`, in:\n{source}")
    return blank


def _in_place_of_a_solution(solution: re.Match[str]) -> str:
    if stand_ins := [line for line in solution[0].split("\n") if "# blank:" in line]:
        return "\n".join(stand_ins)
    is_nested = len(solution["indent"]) > 4
    return f"{solution['indent']}raise NotImplementedError" if is_nested else ""


def _blank_lines(source: str) -> Iterator[str]:
    for line in source.split("\n"):
        if not (mark := _BLANK.fullmatch(line)):
            yield line
        elif mark["text"]:
            yield mark["indent"] + mark["text"]


def starts_empty(blank: str) -> bool:
    """Whether the whole body was marked, so that only its `return` is left."""
    return len(ast.parse(blank).body[0].body) == 1  # type: ignore[attr-defined]


@dataclass(frozen=True)
class DerivedBlank:
    """Stands where a hand-written `blank` function would. Calling it gives the starter."""

    solved: Callable[[], Any]

    def __call__(self) -> Any:
        source = blank_form(textwrap.dedent(inspect.getsource(self.solved)))
        if starts_empty(source):
            return ...
        module, defined = ast.parse(source), dict[str, Any]()
        module.body[0].decorator_list = []  # type: ignore[attr-defined]
        # Findings quote the line at fault, so the text must be there to look up.
        name = f"<blank of {self.solved.__module__}.{self.solved.__name__}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        exec(compile(module, name, "exec"), self.solved.__globals__, defined)
        return defined[self.solved.__name__]()

"""Whether an answer is still the starter code, though a notebook compiled it anew."""

import dis
import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any

# A name is global in a cell and a closure in the starter, so instructions count by their argument alone.
_TELLING = {"LOAD_CONST", "LOAD_SMALL_INT", "RETURN_CONST", "LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR"}
_TELLING |= {"LOAD_METHOD", "BINARY_OP", "COMPARE_OP", "CONTAINS_OP", "IS_OP"}


def same_code(one: Any, other: Any) -> bool:
    first, second = (list(_parts(f, getattr(f, "__module__", None), set())) for f in (one, other))
    return first == second


def _parts(value: Any, module: str | None, seen: set[int]) -> Iterator[Any]:
    """What a value is made of, following whatever else was defined beside it."""
    if isinstance(value, str | int | float | None):
        yield value
    elif getattr(value, "__module__", None) != module or id(value) in seen:
        yield getattr(value, "__name__", type(value).__name__)
    elif inspect.isclass(value):
        seen.add(id(value))
        for key, hint in inspect.get_annotations(value).items():
            yield key
            for reducer in getattr(hint, "__metadata__", ()):
                yield from _parts(reducer, module, seen)
    elif inspect.isfunction(value):
        seen.add(id(value))
        closure = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
        scope = value.__globals__ | {name: cell.cell_contents for name, cell in closure}
        for is_variable, argument in _arguments(value.__code__, scope, set()):
            yield argument
            if is_variable:
                yield from _parts(scope[argument], module, seen)


def _arguments(code: CodeType, scope: dict[str, Any], local: set[str]) -> Iterator[tuple[bool, Any]]:
    local = local | set(code.co_cellvars)
    for instruction in dis.get_instructions(code):
        argument = instruction.argval
        if isinstance(argument, CodeType):
            yield from _arguments(argument, scope, local)
        elif instruction.opname in _TELLING:
            is_name = instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF")
            yield is_name and argument in scope and argument not in local, argument

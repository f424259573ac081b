"""What a node's or a router's code mentions, read from its bytecode, since a notebook may have no source.

Nothing here decides what a trace shows. It only helps a finding to name a cause.
"""

import dis
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any

ANY_KEY = "*"

_GROWING_METHODS = {"append", "extend", "add", "insert", "update", "appendleft", "setdefault"}
_LIBRARIES = ("langgraph", "langchain", "pydantic")


@dataclass(frozen=True)
class Mentions:
    reads: frozenset[str]  # keys looked up on the first parameter
    names: frozenset[str]  # global, free and attribute names
    texts: frozenset[str]  # string constants
    read_back: frozenset[str]  # outer variables that it does more with than add to
    empties: bool


def function_of(runnable: Any) -> FunctionType | None:
    """The plain function behind a node or a router, if there is one."""
    function = getattr(runnable, "func", None) or getattr(runnable, "afunc", None)
    while isinstance(function, partial):
        function = function.func
    function = inspect.unwrap(function) if callable(function) else None
    if callable(function) and not inspect.isroutine(function):
        function = function.__call__
    function = getattr(function, "__func__", function)
    return function if isinstance(function, FunctionType) else None


def outer_variables(function: FunctionType) -> dict[str, Any]:
    """The global and enclosing variables that a function uses."""
    used = mentions(function).names
    found = {name: function.__globals__[name] for name in used if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            found[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    return found


def with_helpers(function: FunctionType) -> list[FunctionType]:
    """The function, and the user's own functions that it calls."""
    found = [function]
    for caller in found:
        for value in outer_variables(caller).values():
            helper = value if isinstance(value, FunctionType) else None
            own = helper and not (helper.__module__ or "").startswith(_LIBRARIES)
            if helper and own and helper not in found and len(found) < 12:
                found.append(helper)
    return found


def mentions(function: FunctionType) -> Mentions:
    return _mentions(function.__code__)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@lru_cache(maxsize=1024)
def _mentions(code: CodeType) -> Mentions:
    parameters = [name for name in code.co_varnames[: code.co_argcount] if name != "self"]
    state = parameters[0] if parameters else None
    reads: set[str] = set()
    read_back: set[str] = set()
    instructions = [step for inner in _nested(code) for step in dis.get_instructions(inner)]
    for index, step in enumerate(instructions):
        following = instructions[index + 1 : index + 3]
        if step.opname.startswith("LOAD_FAST") or step.opname == "LOAD_DEREF":
            loaded = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            if state in loaded[:-1]:
                reads.add(ANY_KEY)
            elif loaded[-1] == state and not _makes_closure(following):
                reads.update(_key_looked_up(following))
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and following[0].argval not in _GROWING_METHODS:
            read_back.add(step.argval)
    if ANY_KEY not in reads:  # `"key" in state` loads the key first
        reads.update(_keys_tested(instructions, state))
    constants = [constant for inner in _nested(code) for constant in inner.co_consts]
    flat = [
        item for constant in constants for item in (constant if isinstance(constant, tuple) else [constant])
    ]
    return Mentions(
        reads=frozenset(reads),
        names=frozenset(name for inner in _nested(code) for name in (*inner.co_names, *inner.co_freevars)),
        texts=frozenset(item for item in flat if isinstance(item, str)),
        read_back=frozenset(read_back),
        empties=_returns_empty_on_purpose(code),
    )


def _makes_closure(following: list[dis.Instruction]) -> bool:
    return (
        len(following) == 2 and following[0].opname == "BUILD_TUPLE" and inspect.iscode(following[1].argval)
    )


def _key_looked_up(following: list[dis.Instruction]) -> list[str]:
    """Reads `state["key"]`, `state.get("key")` and `state.key`. Any other use may touch any key."""
    first, second = following[0], following[-1]
    if first.opname == "CONTAINS_OP" or first.opname == "STORE_ATTR":
        return []
    if first.opname == "LOAD_CONST" and isinstance(first.argval, str):
        if second.opname == "STORE_SUBSCR":
            return []
        if second.opname in ("BINARY_SUBSCR", "COPY") or second.argrepr == "[]":
            return [first.argval]
    if first.opname in ("LOAD_ATTR", "LOAD_METHOD"):
        if first.argval == "get" and second.opname == "LOAD_CONST" and isinstance(second.argval, str):
            return [second.argval]
        if not hasattr(dict, first.argval) and not first.argval.startswith(("model_", "_")):
            return [first.argval]
        if first.argval in ("items", "values", "keys"):  # a dict's method, or a dataclass's field
            return [first.argval, ANY_KEY]
    return [ANY_KEY]


def _keys_tested(instructions: list[dis.Instruction], state: str | None) -> Iterator[str]:
    for key, owner, test in zip(instructions, instructions[1:], instructions[2:], strict=False):
        if test.opname == "CONTAINS_OP" and owner.argval == state and key.opname == "LOAD_CONST":
            yield str(key.argval)


def _returns_empty_on_purpose(code: CodeType) -> bool:
    """True for `return {"items": []}`; false where the empty list is one outcome of looking for items."""
    steps = list(dis.get_instructions(code))
    empty = filled = False
    for step, second, third in zip(steps, steps[1:], [*steps[2:], steps[-1]], strict=False):
        if step.opname in ("BUILD_LIST", "BUILD_MAP") and step.arg == 0:
            # A variable, a comprehension and a long literal all start out empty too.
            grows = second.opname.startswith(("STORE_", "SWAP")) or third.opname == "LIST_EXTEND"
            empty, filled = empty or not grows, filled or grows
        elif step.opname == "BUILD_LIST":
            filled = True
    return empty and not (filled and any("JUMP" in step.opname for step in steps))

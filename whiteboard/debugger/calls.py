"""Makes the debugger's calls on a graph, and writes each one down as the Python that does the same."""

import asyncio
import inspect
import threading
from collections.abc import Coroutine
from enum import Enum
from functools import cache
from typing import Any

from langgraph.graph import START
from langgraph.types import Command, Overwrite, Send, StateUpdate

_IMPORTS = {
    "Command(": "from langgraph.types import Command",
    "Overwrite(": "from langgraph.types import Overwrite",
    "Send(": "from langgraph.types import Send",
    "StateUpdate(": "from langgraph.types import StateUpdate",
    "START": "from langgraph.graph import START",
    "merge_configs(": "from langchain_core.runnables.config import merge_configs",
    **{
        f"{kind}Message(": f"from langchain_core.messages import {kind}Message"
        for kind in ("AI", "Human", "Remove", "System", "Tool")
    },
}


class Name(str):
    """Code that stands for a value, such as a variable's name."""


def source(value: Any) -> str:
    """Python that builds the value."""
    match value:
        case Name():
            return str(value)
        case Enum():
            return f"{type(value).__name__}.{value.name}"
        case str():
            text = repr(str.__str__(value))
            return "START" if value == START else text if '"' in value else f'"{text[1:-1]}"'
        case Overwrite():
            return call("Overwrite", value.value)
        case Send():
            return call("Send", value.node, value.arg)
        case StateUpdate():
            return call("StateUpdate", value.values, value.as_node)
        case Command():
            parts = {"update": value.update, "resume": value.resume, "goto": value.goto or None}
            return call("Command", **{name: part for name, part in parts.items() if part is not None})
    if type(value) is dict:
        return "{" + ", ".join(f"{source(key)}: {source(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(source, value))}]" if type(value) is list else repr(value)


def call(function: str, /, *arguments: Any, **options: Any) -> str:
    parts = [*map(source, arguments), *(f"{name}={source(value)}" for name, value in options.items())]
    return f"{function}({', '.join(parts)})"


def with_imports(code: str) -> str:
    imports = sorted(line for name, line in _IMPORTS.items() if name in code)
    return "\n".join([*imports, "", code]) if imports else code


@cache
def _spare_loop() -> asyncio.AbstractEventLoop:
    """It is never closed, since an async client keeps its connections on the loop where it first ran."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="whiteboard-debugger", daemon=True).start()
    return loop


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def wait_for(work: Coroutine[Any, Any, Any], home: asyncio.AbstractEventLoop | None) -> Any:
    """Runs it on the caller's own loop, `home`, unless that has ended or is the one that would have to wait."""
    loop = home if home and home.is_running() and home is not running_loop() else _spare_loop()
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        future.cancel()


def needs_await(runnable: Any) -> bool:
    """Whether a graph has a node, a router or a tool with no sync form."""
    if nodes := getattr(runnable, "nodes", None):
        branches = runnable.builder.branches.values() if hasattr(runnable, "builder") else ()
        routers = [branch.path for each in branches for branch in each.values()]
        return any(map(needs_await, [*(node.bound for node in nodes.values()), *routers]))
    parts = [*getattr(runnable, "tools_by_name", {}).values(), *getattr(runnable, "steps", ())]
    plain = getattr(runnable, "func", None)
    awaited = getattr(runnable, "afunc", None) or getattr(runnable, "coroutine", None)
    return bool(awaited and not plain) or inspect.iscoroutinefunction(plain) or any(map(needs_await, parts))

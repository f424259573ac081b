"""An exception as the trace keeps it, with where in LangGraph it happened."""

import re
import traceback
from collections.abc import Iterable
from typing import Any

from langgraph.channels import BaseChannel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphRecursionError, InvalidUpdateError

from ..codec import describe, without_addresses
from ..schema import Error

_MAX_TEXT = 4_000
# LangGraph's and Pydantic's links say nothing about this run, and Pydantic's differ from version to version.
_HELP_LINK = re.compile(r"\n *For (?:troubleshooting, visit:|further information visit) .*")
_ELAPSED = re.compile(r" \(elapsed: [\d.]+s\)")


def summary(error: BaseException, where: Any = None) -> Error:
    try:
        text = without_addresses(str(error))
    except Exception:
        text = describe(error)
    text = _ELAPSED.sub("", _HELP_LINK.sub("", text))
    found = Error(type=type(error).__name__, text=text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT] + "…")
    if where:
        found["where"] = where
    if isinstance(error, KeyError) and error.args and isinstance(error.args[0], str):
        found["key"] = error.args[0]
    elif isinstance(error, AttributeError) and error.name:
        found["key"] = error.name
    return found


def located(error: BaseException, tasks: Iterable[Any], otherwise: Any) -> Error:
    """For an error outside a node's or a router's own code. Its traceback tells which part raised it."""
    if isinstance(error, GraphRecursionError):
        return summary(error, "limit")
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_varnames[:1] != ("self",):
            continue
        owner = frame.f_locals.get("self")
        if isinstance(owner, BaseCheckpointSaver):
            return summary(error, "saver")
        if isinstance(owner, BaseChannel):
            found = summary(error, "merge" if isinstance(error, InvalidUpdateError) else "reducer")
            found["key"] = owner.key
            if node := _writer(error, owner.key, tasks):
                found["node"] = node
            return found
    return summary(error, otherwise)


def _writer(error: BaseException, key: str, tasks: Iterable[Any]) -> str | None:
    """The task whose value the channel was holding when it raised."""
    held = [
        frame.f_locals["value"]
        for frame, _ in traceback.walk_tb(error.__traceback__)
        if isinstance(frame.f_locals.get("self"), BaseChannel) and "value" in frame.f_locals
    ]
    writes = [(task.name, value) for task in tasks for channel, value in task.writes if channel == key]
    names = [name for name, value in writes if len(writes) == 1 or any(value is other for other in held)]
    return names[0] if names else None

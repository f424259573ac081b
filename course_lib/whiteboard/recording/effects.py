"""Notices what a node adds to outside the state before interrupt(), since a resume does all that again."""

import sqlite3
from collections import deque
from types import FunctionType
from typing import Any

from langgraph.store.memory import InMemoryStore

from .. import code
from ..schema import Effect


def _measure(thing: Any) -> Any:
    """Something that differs once the thing has been added to; None for what cannot be measured."""
    if isinstance(thing, InMemoryStore):
        return len(thing.search((), limit=1_000_000))
    if isinstance(thing, sqlite3.Connection):
        try:
            return thing.total_changes
        except sqlite3.Error:  # closed, or owned by another thread
            return None
    if isinstance(thing, dict):
        return [
            len(item) if isinstance(item, list) else item
            for item in list(thing.values())
            if type(item) in (int, float, list)
        ], len(thing)
    if isinstance(thing, (list, set, deque)):
        return len(thing)
    return thing if type(thing) in (int, float) else None


class Surroundings:
    """The Store, and the outer variables of a node and its helpers, as they were when the node started."""

    def __init__(self, function: FunctionType, store: Any) -> None:
        self._functions, self._store = code.with_helpers(function), store
        self._before = {name: _measure(thing) for name, thing in self._things().items()}

    def _things(self) -> dict[str, Any]:
        things = {"the Store": self._store}
        for function in self._functions:
            things |= code.outer_variables(function)
        return things

    def added_to(self) -> list[Effect]:
        read_back = {name for function in self._functions for name in code.mentions(function).read_back}
        return [
            Effect(
                name=name,
                matters=isinstance(thing, InMemoryStore) or isinstance(thing, list) and name in read_back,
            )
            for name, thing in sorted(self._things().items())
            if name in self._before and _measure(thing) != self._before[name]
        ]

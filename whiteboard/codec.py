"""Turn live Python values into the trace's plain JSON values (see `schema`)."""

import dataclasses
import math
import re
from collections import deque
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path, PosixPath, WindowsPath
from typing import Any
from uuid import UUID

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
)
from langgraph.types import Interrupt, Overwrite, Send
from pydantic import BaseModel

from .schema import Value

MAX_ITEMS = 50_000
MAX_CHARACTERS = 500_000
MAX_DEPTH = 50
MAX_PARTS = 1_000_000  # in one value, however they are nested

# Standard values that can be made again from a text: how to write each, and how to read it.
EXACT_FORMS: dict[type, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    datetime: (str, datetime.fromisoformat),
    date: (str, date.fromisoformat),
    time: (str, time.fromisoformat),
    timedelta: (lambda span: str(span // span.resolution), lambda text: int(text) * timedelta.resolution),
    Decimal: (str, Decimal),
    UUID: (str, UUID),
    PosixPath: (str, Path),
    WindowsPath: (str, Path),
    bytes: (bytes.hex, bytes.fromhex),
}

_LARGEST_EXACT_INTEGER = 2**53
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+| id='\d+'(?=>)")  # the second is a mock's
_MESSAGE_EXTRAS = ("additional_kwargs", "response_metadata", "usage_metadata", "invalid_tool_calls")
_CHAT_ROLES: dict[type, str] = {HumanMessage: "human", AIMessage: "ai"}
_BEYOND_TEXT = ("name", "tool_calls", *_MESSAGE_EXTRAS)


def tag(value: Value) -> str | None:
    """What a tagged value stands for; None for plain JSON."""
    return value.get("$") if isinstance(value, dict) else None


def encode(value: Any, inside: Any = None) -> Value:
    """A copy of `value` that later changes cannot reach. `inside` is the container that holds it."""
    return _Encoder({id(inside)} if inside is not None else set()).encode(value)


def describe(value: Any) -> str:
    """A repr that is the same in every run, and never raises."""
    try:
        return without_addresses(repr(value))
    except Exception:
        return f"<{type(value).__name__}>"


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text)


def _cut(kept: Value, text: str) -> Value:
    return {"$": "cut", "value": kept, "text": text}


def _text(text: str) -> Value:
    extra = len(text) - MAX_CHARACTERS
    return text if extra <= 0 else _cut(text[:MAX_CHARACTERS], f"{extra:,} more characters not recorded")


def _opaque(value: Any) -> Value:
    text = describe(value)
    if len(text) > MAX_CHARACTERS:
        return _text(text)
    plain = {"$": "object", "type": type(value).__name__, "text": text}
    if form := EXACT_FORMS.get(type(value)):
        plain["exact"] = form[0](value)
    return plain


def _bare_message(own: dict[str, Any], role: str) -> Value:
    """A short cut for a message with only text and an id, since a chat is read again and again."""
    content = own["content"]
    if type(content) is not str or len(content) > MAX_CHARACTERS or any(map(own.get, _BEYOND_TEXT)):
        return None
    plain = {"$": "message", "role": role, "content": content}
    if own["id"] is not None:
        plain["id"] = own["id"]
    return plain


class _Encoder:
    __slots__ = ("ancestors", "parts_left")

    def __init__(self, ancestors: set[int]) -> None:
        self.ancestors = ancestors
        self.parts_left = MAX_PARTS

    def encode(self, value: Any) -> Value:
        kind = type(value)
        if value is None or kind is bool or kind is str and len(value) <= MAX_CHARACTERS:
            return value
        if kind in _CHAT_ROLES and (plain := _bare_message(value.__dict__, _CHAT_ROLES[kind])):
            return plain
        if isinstance(value, str):
            return _text(str.__str__(value))
        if isinstance(value, int):
            if abs(value) <= _LARGEST_EXACT_INTEGER:
                return int(value)
            # Python refuses to write a very long integer in decimal.
            return {"$": "number", "text": str(int(value)) if value.bit_length() < 10_000 else hex(value)}
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else {"$": "number", "text": str(float(value))}
        if id(value) in self.ancestors:
            return {"$": "cycle", "type": type(value).__name__}
        if len(self.ancestors) >= MAX_DEPTH:
            return _cut(None, f"nested more than {MAX_DEPTH} deep, not recorded")
        self.ancestors.add(id(value))
        try:
            return self._compound(value)
        except Exception:  # a container that cannot be walked must not break the run
            return _opaque(value)
        finally:
            self.ancestors.discard(id(value))

    def _compound(self, value: Any) -> Value:
        if isinstance(value, (list, tuple, set, frozenset, deque, dict)):
            return self._container(value)
        if isinstance(value, BaseMessage):
            return self._message(value)
        if isinstance(value, Overwrite):
            return {"$": "overwrite", "value": self.encode(value.value)}
        if isinstance(value, Send):
            return self._record(value, ("node", "arg"))
        if isinstance(value, Interrupt):
            return self._record(value, ("value",))
        if type(value).__module__ == "numpy" and value.ndim == 0 and isinstance(value.item(), (int, float)):
            return self.encode(value.item())
        # A field kept out of its object's repr is often a secret.
        if isinstance(value, BaseModel):
            shown = [name for name, field in type(value).model_fields.items() if field.repr]
            return self._record(value, [*shown, *(value.model_extra or ())])
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self._record(value, [field.name for field in dataclasses.fields(value) if field.repr])
        return _opaque(value)

    def _container(self, value: Any) -> Value:
        room = max(0, min(len(value), MAX_ITEMS, self.parts_left))
        self.parts_left -= room
        kept: Value
        if isinstance(value, dict):
            entries = list(islice(value.items(), room))
            if all(type(key) is str for key, _ in entries) and "$" not in value:
                kept = {key: self.encode(item) for key, item in entries}
            else:
                kept = {"$": "map", "items": [[self.encode(key), self.encode(item)] for key, item in entries]}
        else:
            kept = [self.encode(item) for item in islice(value, room)]
            if isinstance(value, tuple):
                kept = {"$": "tuple", "items": kept}
            elif isinstance(value, (set, frozenset)):
                kept = {"$": "set", "items": sorted(kept, key=repr)}
        return kept if room == len(value) else _cut(kept, f"{len(value) - room:,} more items not recorded")

    def _record(self, value: Any, names: Iterable[str]) -> Value:
        fields = {name: self.encode(getattr(value, name)) for name in names}
        return {"$": "record", "type": type(value).__name__, "fields": fields}

    def _message(self, message: BaseMessage) -> Value:
        own = message.__dict__
        role = own.get("role") or own["type"].removesuffix("MessageChunk").lower()
        if role == "remove":
            return {"$": "remove", "id": own["id"]}
        plain = {"$": "message", "role": role, "content": self.encode(own["content"])}
        for name in ("id", "name", "tool_call_id"):
            if own.get(name) is not None:
                plain[name] = own[name]
        if calls := own.get("tool_calls"):
            plain["tool_calls"] = [
                {"id": call.get("id"), "name": call["name"], "args": self.encode(call["args"])}
                for call in calls
            ]
        if own.get("status") == "error":
            plain["status"] = "error"
        extra = {name: self.encode(own[name]) for name in _MESSAGE_EXTRAS if own.get(name)}
        if own.get("artifact") is not None:
            extra["artifact"] = self.encode(own["artifact"])
        if extra:
            plain["extra"] = extra
        return plain

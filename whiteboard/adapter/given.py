"""The state as a node or a router received it, kept to tell afterwards what it did to it."""

import dataclasses
from typing import Any

from pydantic import BaseModel

_ABSENT = object()


def fields_of(state: Any) -> dict[str, Any]:
    """The keys of a state or an update, whichever style it is in."""
    if isinstance(state, dict):
        return state
    if isinstance(state, BaseModel):
        return vars(state)
    if dataclasses.is_dataclass(state) and not isinstance(state, type):
        return {field.name: getattr(state, field.name, None) for field in dataclasses.fields(state)}
    return {}


class Given:
    __slots__ = ("fields", "sizes", "state")

    def __init__(self, state: Any) -> None:
        self.state = state
        self.fields = dict(fields_of(state))
        self.sizes = {
            key: len(value) for key, value in self.fields.items() if isinstance(value, (list, dict, set))
        }

    def holds(self, key: str, value: Any) -> bool:
        """Whether `value` is the very object that came in under `key`."""
        return self.fields.get(key, _ABSENT) is value

    def assigned(self) -> list[str]:
        return [str(key) for key, value in list(fields_of(self.state).items()) if not self.holds(key, value)]

    def resized(self) -> list[str]:
        return [str(key) for key, size in self.sizes.items() if len(self.fields[key]) != size]

"""How a learner's run differs from the expected one, in what the task asked for and nothing else."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from os.path import commonprefix
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.types import Command
from pydantic import BaseModel

from course_lib.practice.exercise import Exercise
from whiteboard import Trace
from whiteboard.display.compare import Difference

_WIDTH = 200
_MISSING = object()
_SHOULD = {"finished": "finish", "paused": "pause", "failed": "fail", "stopped": "keep going"}


def differences(exercise: Exercise, yours: Trace, expected: Trace) -> list[str]:
    """A sentence for each way in which the outcome is wrong."""
    if ending := _ending(yours, expected):
        return ending  # the rest would only be its consequence
    mine, right = _last_state(yours), _last_state(expected)
    return [
        *(
            f"At the end, {_key_difference(key, mine, right)}."
            for key in _wrong_keys(exercise, yours, expected)
        ),
        *_order(exercise.nodes, yours, expected),
        *_measures(exercise, yours, expected),
    ]


def first_difference(exercise: Exercise, yours: Trace, expected: Trace) -> Difference | None:
    """Where a wrong run leaves the expected one, if a step shows it. The learner's own names do not count."""
    keys, named = _wrong_keys(exercise, yours, expected), exercise.nodes
    for number, (mine, right) in enumerate(zip_longest(yours.steps, expected.steps), 1):
        if parting := _parting(mine, right, named):
            return Difference(number, parting)
        if wrong := tuple(key for key in keys if _differs(key, mine.state, right.state)):
            text = f"after {_names(mine.nodes)}, {_key_difference(wrong[0], mine.state, right.state)}."
            return Difference(number, text, wrong)
    return None


def _parting(mine: Any, right: Any, named: Sequence[str]) -> str:
    """How two steps differ in which nodes ran. A run that is over has None for a step."""
    if mine is None:
        return f"your run is over, but the expected one goes on to {_names(right.nodes)}."
    if right is None:
        return f"the expected run is over, but yours goes on to {_names(mine.nodes)}."
    if _names(mine.nodes, named) != _names(right.nodes, named) or len(mine.nodes) != len(right.nodes):
        return f"yours ran {_names(mine.nodes)}, expected {_names(right.nodes)}."
    if mine.data.get("unmerged") and not right.data.get("unmerged"):
        return f"yours did not get past {_names(mine.nodes)}."
    if right.data.get("unmerged") and not mine.data.get("unmerged"):
        return f"yours got past {_names(mine.nodes)}, where the expected run halts."
    return ""


def brief(value: Any) -> str:
    """A value or an input, as short and repeatable text."""
    return _clip(_text(value))


def describe(error: BaseException) -> str:
    first_line = str(error).partition("\n")[0]
    return _clip(f"`{type(error).__name__}`" + (f": {first_line}" if first_line else ""))


def _ending(yours: Trace, expected: Trace) -> list[str]:
    if yours.status == expected.status and type(yours.error) is type(expected.error):
        return []
    if yours.status == "stopped":
        return [f"Your graph was still going after {len(yours.steps)} steps, so it was stopped."]
    if yours.error is not None:
        return [f"Your run failed with {describe(yours.error)}"]
    return [f"Your run {yours.status}, but it should {_SHOULD[expected.status]}."]


def _order(nodes: Sequence[str], yours: Trace, expected: Trace) -> list[str]:
    mine, right = (
        " → ".join(filter(None, (_names(step.nodes, nodes) for step in trace.steps)))
        or "none of the task's nodes"
        for trace in (yours, expected)
    )
    if mine == right:
        return []
    ran = {node for step in (*yours.steps, *expected.steps) for node in step.nodes}
    aside = " (Nodes that the task does not name are left out.)" if ran - set(nodes) else ""
    return [f"Your path: {mine}. Expected: {right}.{aside}"]


def _measures(exercise: Exercise, yours: Trace, expected: Trace) -> list[str]:
    found = []
    for label, measure in exercise.measures.items():
        right = measure(expected)
        try:
            mine = measure(yours)
        except Exception:  # it looked for something that this run does not have
            mine = _MISSING
        if _plain(mine) != _plain(right):
            found.append(f"{label[0].upper()}{label[1:]} {_contrast(mine, right)}.")
    return found


def _wrong_keys(exercise: Exercise, yours: Trace, expected: Trace) -> list[str]:
    mine, right = _last_state(yours), _last_state(expected)
    return [key for key in (right if exercise.keys is None else exercise.keys) if _differs(key, mine, right)]


def _names(ran: Sequence[str], only: Sequence[str] | None = None) -> str:
    return " + ".join(f"`{name}`" for name in sorted(ran) if only is None or name in only)


def _last_state(trace: Trace) -> Mapping[str, Any]:
    if trace.status == "finished" and not trace.steps:
        return trace.result if isinstance(trace.result, Mapping) else {}
    return trace.steps[-1].state if trace.steps else {}


def _differs(key: str, mine: Mapping[str, Any], right: Mapping[str, Any]) -> bool:
    return _plain(mine.get(key, _MISSING)) != _plain(right.get(key, _MISSING))


def _key_difference(key: str, mine: Mapping[str, Any], right: Mapping[str, Any]) -> str:
    return f"`{key}` {_contrast(mine.get(key, _MISSING), right.get(key, _MISSING))}"


def _contrast(mine: Any, right: Any) -> str:
    texts = [_text(mine), _text(right)]
    if max(map(len, texts)) > _WIDTH and (skip := len(commonprefix(texts)) - 40) > 0:
        texts = ["…" + text[skip:] for text in texts]  # keep the place where they part in view
    return f"is {_clip(texts[0])}, expected {_clip(texts[1])}"


@dataclasses.dataclass(frozen=True)
class _Verbatim:
    text: str

    def __repr__(self) -> str:
        return self.text


def _plain(value: Any) -> Any:
    """The value without what a task cannot fix: message ids, class names, rounding."""
    match value:
        case BaseMessage():
            calls = [f" calls {c['name']}({_plain(c['args'])})" for c in getattr(value, "tool_calls", [])]
            return _Verbatim(f"{value.type}: {str(value.text)!r}" + "".join(calls))
        case Command():  # its own repr leaves out an answer such as 0 or False
            given = [f for f in dataclasses.fields(value) if getattr(value, f.name) != f.default]
            return _Verbatim(
                f"Command({', '.join(f'{f.name}={_text(getattr(value, f.name))}' for f in given)})"
            )
        case BaseModel():
            return _plain(dict(value))
        case Mapping():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case set() | frozenset():
            return _Verbatim("{" + ", ".join(sorted(map(_text, value))) + "}")
        case float():
            return round(value, 9)
    if dataclasses.is_dataclass(value) and not type(value).__module__.startswith("langgraph."):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return value


def _text(value: Any) -> str:
    return "missing" if value is _MISSING else repr(_plain(value))


def _clip(text: str) -> str:
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", text[: 2 * _WIDTH]).encode(errors="backslashreplace").decode()
    return text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"

"""compare: runs side by side, with the place where they part."""

from collections.abc import Mapping
from html import escape
from itertools import zip_longest
from typing import Any

from whiteboard.boards import apply
from whiteboard.display.exhibit import Scene
from whiteboard.display.picker import Picker
from whiteboard.display.playback import Playback, moments, require_trace
from whiteboard.narration import names_of
from whiteboard.plain_trace import PlainTrace
from whiteboard.schema import Board, TraceData, Value

Difference = dict[str, Any]  # position, text, and the keys to mark


def _without_ids(value: Value) -> Value:
    """Two runs give the same message different ids, which is no difference to a reader."""
    if isinstance(value, list):
        return [_without_ids(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("$") == "message":
        calls = [[call["name"], call["args"]] for call in value.get("tool_calls", [])]
        return [value["role"], value["content"], calls]
    return {key: _without_ids(item) for key, item in value.items()}


def _keys_that_differ(left: Board, right: Board) -> list[str]:
    def same(key: str) -> bool:
        return left[key] == right[key] or _without_ids(left[key]) == _without_ids(right[key])

    return [key for key in left | right if key not in left or key not in right or not same(key)]


def _first_board_difference(left: TraceData, right: TraceData) -> Difference | None:
    inputs = [apply({}, data["runs"][0]["opening"]["changes"]) for data in (left, right)]
    if keys := _keys_that_differ(*inputs):
        return {"position": 0, "keys": keys, "text": f"The starting boards differ in {', '.join(keys)}."}
    for (_, one), (_, other) in zip(moments(left), moments(right), strict=False):
        if keys := _keys_that_differ(one.after, other.after):
            text = f"After step {one.number} the boards differ in {', '.join(keys)}."
            return {"position": one.number, "keys": keys, "text": text}
    return None


def _first_path_difference(traces: Mapping[str, PlainTrace]) -> Difference | None:
    paths = [[sorted(step.nodes) for step in trace.steps] for trace in traces.values()]
    for number, pair in enumerate(zip_longest(*paths), 1):
        if pair[0] != pair[1]:
            sides = [
                f"“{label}” " + ("has ended" if nodes is None else f"runs {names_of(nodes)}")
                for label, nodes in zip(traces, pair, strict=True)
            ]
            return {"position": number, "keys": [], "text": f"In step {number}, {' and '.join(sides)}."}
    if len({trace.status for trace in traces.values()}) > 1:
        endings = " and ".join(f"“{label}” {trace.status}" for label, trace in traces.items())
        return {"position": len(paths[0]), "keys": [], "text": f"In the end, {endings}."}
    return None


class Pair(Picker):
    def __init__(self, traces: Mapping[str, PlainTrace]) -> None:
        super().__init__({label: Playback(trace) for label, trace in traces.items()})
        path = _first_path_difference(traces)
        board = _first_board_difference(*(trace.data for trace in traces.values()))
        # Boards that differ first do not say where the paths part, so that is marked as well.
        if path and board and path["position"] <= board["position"]:
            board = None
        self._differences = [difference for difference in (board, path) if difference]

    def _verdict(self) -> str:
        texts = " ".join(difference["text"] for difference in self._differences)
        return f"First difference: {texts}" if texts else "No difference: the same steps and the same boards."

    def __repr__(self) -> str:
        return f"{self._verdict()}\n\n{super().__repr__()}"

    def scene(self) -> Scene:
        return {"kind": "pair", "sides": super().scene()["choices"], "differences": self._differences}

    def still(self) -> str:
        return f"<p>{escape(self._verdict())}</p>{super().still()}"


def compare(traces: Mapping[Any, PlainTrace]) -> Picker:
    """Two runs side by side and stepped together. More than two become a picker."""
    example = 'compare({"before": one_trace, "after": another})'
    if not isinstance(traces, Mapping):
        raise TypeError(f"compare needs a dict of labels and traces, as in {example}.")
    labelled = {str(label): require_trace(trace, f"compare's {label!r}") for label, trace in traces.items()}
    if len(labelled) < 2:
        raise ValueError(f"compare needs at least two traces, as in {example}.")
    if len(labelled) == 2:
        return Pair(labelled)
    return Picker({label: Playback(trace) for label, trace in labelled.items()})

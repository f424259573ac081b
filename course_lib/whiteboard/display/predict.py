"""predict: the player, holding one step back until the learner has said what it does."""

from itertools import islice
from typing import TYPE_CHECKING, Any

from course_lib.whiteboard.display import still
from course_lib.whiteboard.display.exhibit import Exhibit, Scene, preformatted
from course_lib.whiteboard.display.playback import Playback, require_trace, walk
from course_lib.whiteboard.schema import Shape, Step, Value
from course_lib.whiteboard.values import show

if TYPE_CHECKING:
    from course_lib.whiteboard.trace import Trace

_ABSENT = object()
_SAME, _FAILS = "No change", "The step fails"
_REPLACED, _ADDED, _OTHER = "Only what is written now", "What it held, then what is written", "Something else"


def _is_typeable(value: Value) -> bool:
    items = value if isinstance(value, list) else [value]
    plain = all(item is None or isinstance(item, str | int | float) for item in items)
    return plain and len(items) <= 5 and len(str(value)) <= 48 and "\\n" not in repr(value)


def _pairs_for(key: str, step: Step, part: str) -> list[tuple[str, Value]]:
    tasks: list[Any] = step["tasks"]
    return [(task["node"], value) for task in tasks for name, value in task.get(part, []) if name == key]


def _reason(key: str, step: Step, shape: Shape) -> str:
    writes, dropped = _pairs_for(key, step, "writes"), _pairs_for(key, step, "dropped")
    if step.get("unmerged"):
        return "The step did not finish, so nothing was merged."
    if dropped:
        return f"{dropped[0][0]} returned `{key}`, but the state has no such key, so it was dropped."
    if not writes:
        return f"No node returned `{key}` in this step."
    who = " and ".join(f"{node} wrote `{show(value, 48)}`" for node, value in writes[:3])
    who += f" and {len(writes) - 3} more wrote too" if len(writes) > 3 else ""
    if any(isinstance(value, dict) and value.get("$") == "overwrite" for _, value in writes):
        return f"{who}. An Overwrite goes past the reducer."
    reducer = next((it.get("reducer") for it in shape["keys"] if it["name"] == key), None)
    if reducer:
        return f"{who}, and the reducer `{reducer}` made the new value."
    return f"{who}. The key has no reducer, so a write replaces what it held."


def _how_it_changed(key: str, step: Step, old: Value, new: Value) -> str:
    """Which of the choices in words is true. They describe the merge without showing any value."""
    if any(task["status"] == "failed" for task in step["tasks"]):
        return _FAILS
    if old == new:
        return _SAME
    written = [value for _, value in _pairs_for(key, step, "writes")]
    if old is _ABSENT or old in ([], "", {}):
        return _REPLACED if written else _OTHER
    if isinstance(new, list | str) and type(old) is type(new) and new[: len(old)] == old:
        return _REPLACED if new in written else _ADDED
    return _REPLACED if new in written or {"$": "overwrite", "value": new} in written else _OTHER


class Prediction(Exhibit):
    def __init__(self, trace: "Trace", number: int, key: str | None) -> None:
        self._playback, self._number, self._key = Playback(trace), number, key
        self._run, self._step, self._before, self._after = next(islice(walk(trace.data), number - 1, None))
        self._shape = trace.data["graphs"][self._run["graph"]]
        self._nodes = list(dict.fromkeys(task["node"] for task in self._step["tasks"]))
        dropped = [name for task in self._step["tasks"] for name, _ in task.get("dropped", [])]
        keys = dict.fromkeys([*(it["name"] for it in self._shape["keys"]), *self._after, *dropped])
        if key is not None and key not in keys:
            raise ValueError(f"The board has no key {key!r}. Its keys are: {', '.join(keys) or 'none'}.")

    def _text(self) -> str:
        if self._key is None:
            return f"Who runs in step {self._number}?"
        who = f"{', '.join(self._nodes)} {'runs' if len(self._nodes) == 1 else 'run'}"
        return f"In step {self._number}, {who}. What will `{self._key}` hold afterwards?"

    def _who_runs(self) -> Scene:
        steps = [step for run in self._playback.trace.data["runs"] for step in run["steps"]]
        names = [node["name"] for node in self._shape["nodes"]]
        return {
            "options": list(dict.fromkeys(names + sorted(self._nodes))),
            "several": any(len({task["node"] for task in step["tasks"]}) > 1 for step in steps),
            "right": self._nodes,
            "answer": " and ".join(f"`{name}`" for name in self._nodes) + ".",
        }

    def _what_it_holds(self, key: str) -> Scene:
        old, new = self._before.get(key, _ABSENT), self._after.get(key, _ABSENT)
        ending = self._run["ending"]
        failed = self._step.get("unmerged") and ending["status"] == "failed"
        right = _FAILS if failed else _how_it_changed(key, self._step, old, new)
        holds = f"`{key}` is not on the board." if new is _ABSENT else f"`{key}` holds `{show(new, 90)}`."
        typed = new is _ABSENT or _is_typeable(new)
        question = {
            "options": [_SAME, _FAILS] if typed else [_SAME, _REPLACED, _ADDED, _OTHER, _FAILS],
            "typed": typed,
            "right": [right],
            "answer": "The step fails." if failed else holds,
            "reason": _reason(key, self._step, self._shape),
        }
        return question if failed or new is _ABSENT or not typed else question | {"value": new}

    def __repr__(self) -> str:
        return f"Predict: {self._text()}"

    def statuses(self) -> list[str]:
        return self._playback.statuses()

    def scene(self) -> Scene:
        question = self._who_runs() if self._key is None else self._what_it_holds(self._key)
        question |= {"step": self._number, "key": self._key, "text": self._text()}
        return self._playback.scene() | {"kind": "prediction", "question": question}

    def still(self) -> str:
        picture = still.svg(still.fitting_layout(self._shape), (), {})
        return still.image(picture, "The graph") + preformatted(f"{self!r}\nRun the cell to answer.")


def predict(trace: "Trace", step: int, key: str | None = None) -> Prediction:
    """Ask who runs in `step`, or what `key` holds after it. The answer comes from the trace."""
    count = sum(len(run["steps"]) for run in require_trace(trace, "predict").data["runs"])
    if isinstance(step, bool) or not isinstance(step, int):
        raise TypeError(f"step is the number of a step, such as 2, not {step!r}.")
    if not 1 <= step <= count:
        have = f"Its steps are numbered 1 to {count}." if count else "No node ran in it."
        raise ValueError(f"This trace has no step {step}. {have}")
    return Prediction(trace, step, key)

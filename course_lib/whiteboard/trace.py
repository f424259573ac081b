"""A recorded run, as Python sees it."""

from functools import cached_property
from os import PathLike
from typing import Any

from . import storage
from .boards import Boards
from .codec import encode
from .decoding import decode
from .findings import Finding, findings_of
from .narration import narrated
from .recording.opening import Mark
from .recording.session import Past
from .schema import ModelCall, Status, TraceData
from .schema import Step as StepData
from .timeline import all_runs, model_calls
from .transcript import transcript


class RecordedError(Exception):
    """The failure of a loaded trace. A file holds the original exception's name and text, not the object."""


class Step:
    """One top-level superstep."""

    def __init__(self, number: int, data: StepData, boards: Boards, rounds: int) -> None:
        self.number, self.data = number, data
        self._boards, self._rounds = boards, rounds

    @property
    def nodes(self) -> list[str]:
        """One name a task, in merge order. A task that ran before a pause is listed there, not again here."""
        return [task["node"] for task in self.data["tasks"] if task["status"] != "kept"]

    @property
    def edges(self) -> list[tuple[str, str]]:
        """The (source, target) pairs that started those tasks."""
        tasks = [task for task in self.data["tasks"] if task["status"] != "kept"]
        return [
            pair for task in tasks for pair in dict.fromkeys((e["source"], e["target"]) for e in task["via"])
        ]

    @property
    def board(self) -> dict[str, Any]:
        """The state after the step, as a fresh copy."""
        board = {key: decode(value) for key, value in self._boards.after(self._rounds).items()}
        # A schema without keys of its own, such as StateGraph(dict), keeps the whole state under one name.
        return board["__root__"] if isinstance(board.get("__root__"), dict) else board

    def __repr__(self) -> str:
        return f"<step {self.number}: {', '.join(self.nodes)}>"


class Trace:
    """What `record` returns. As a cell's value it is the player, and its repr is the transcript."""

    def __init__(self, data: TraceData, result: Any, error: Exception | None, marks: dict[str, Mark]) -> None:
        self.data, self.error = data, error
        self._result, self._marks = result, marks

    @property
    def status(self) -> Status:
        return self.data["runs"][-1]["ending"]["status"]

    @property
    def result(self) -> Any:
        """What `invoke` returned. For a failed run this raises its exception; a stopped run gives its state so far."""
        if self.error is not None:
            raise self.error
        return self._result

    @cached_property
    def _boards(self) -> Boards:
        return Boards(
            [part["changes"] for run in self.data["runs"] for part in (run["opening"], *run["steps"])]
        )

    @cached_property
    def steps(self) -> list[Step]:
        steps: list[Step] = []
        for openings, run in enumerate(self.data["runs"], 1):
            for data in run["steps"]:
                steps.append(Step(len(steps) + 1, data, self._boards, len(steps) + 1 + openings))
        return steps

    @cached_property
    def findings(self) -> list[Finding]:
        return findings_of(self.data)

    @property
    def model_calls(self) -> list[ModelCall]:
        """Every model call on the timeline, those in subgraphs too."""
        return list(model_calls(self.data["runs"]))

    def view(self) -> dict[str, Any]:
        """What the player is given: the data, with a sentence for each part, and the findings."""
        findings = [{"level": found.level, "step": found.step, "text": found.text} for found in self.findings]
        return {**narrated(self.data), "findings": findings}

    def save(self, path: str | PathLike[str]) -> None:
        """Write a self-contained player (.html), or a trace that `load` reads (.json)."""
        from .display.output import page

        if storage.suffix_of(path) == ".html":
            storage.write(path, page(self))
        else:
            *earlier, last = self.data["runs"]
            storage.write_trace(
                path, {**self.data, "runs": [*earlier, {"result": encode(self._result), **last}]}
            )

    def widget(self) -> Any:
        """The player as an ipywidgets widget, with a two-way `step`."""
        from .display.widget import widget

        return widget(self)

    def _past(self) -> Past:
        board = self._boards.after(len(self.steps) + len(self.data["runs"]))
        return Past(self.data["graphs"], board, len(self.steps), self._marks)

    def __repr__(self) -> str:
        return transcript(self.data, self.findings)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        from .display.output import mimebundle

        return mimebundle(self)


def load(path: str | PathLike[str]) -> Trace:
    """Open a trace that `trace.save("name.json")` wrote. Nothing in the file is run."""
    data = storage.read_trace(path)
    marks, steps = {}, 0
    for run in data["runs"]:
        steps += len(run["steps"])
        for ending in (inner["ending"] for inner in all_runs([run])):
            if "checkpoint" in ending:
                marks[ending["checkpoint"]] = Mark(steps, ending.get("arrows", []))
    last = data["runs"][-1]
    failure = last["ending"].get("error")
    error = RecordedError(f"{failure['type']}: {failure['text']}") if failure else None
    return Trace(data, decode(last.get("result")), error, marks)

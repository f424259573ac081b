"""One call of `record`: the logs of its graph and subgraphs, and its place on the timeline."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

from .. import faults
from ..schema import Board, Edge, ModelCall, Shape
from .ending import StepLimit
from .model_calls import ModelListener
from .opening import CheckpointPlace
from .run_log import RunLog
from .shape import Shapes
from .task_log import TaskLog

RUNNING_TASK: ContextVar[TaskLog | None] = ContextVar("whiteboard_task", default=None)


class EarlierRuns(NamedTuple):
    """What a run needs to know of the timeline that it continues."""

    shapes: list[Shape]
    board: Board
    steps: int
    marks: dict[str, CheckpointPlace]


class Session(ModelListener):
    """It is also the run's callback handler, which LangChain carries into every thread that gets the config."""

    def __init__(
        self, past: EarlierRuns, max_steps: int | None, show_working: Callable[[list[str]], None]
    ) -> None:
        super().__init__(self._file)
        self.shapes, self.marks = Shapes(past.shapes), dict(past.marks)
        self.top: RunLog | None = None
        self.tasks: dict[str, TaskLog] = {}  # those of the steps under way, by id
        self.watched: dict[int, Any] = {}
        self.unfiled_calls = 0
        self.halted = False
        self.faults: dict[str, str] = {}
        self._past, self._max_steps, self._show_working = past, max_steps, show_working
        self._working: dict[TaskLog, str] = {}
        self._lock = threading.Lock()

    def _caller(self, metadata: dict[str, Any]) -> TaskLog | None:
        running = RUNNING_TASK.get()
        if running and running.run.session is self:
            return running
        return self.tasks.get(metadata.get("langgraph_checkpoint_ns", "").rpartition(":")[2])

    def _file(self, call: ModelCall, metadata: dict[str, Any]) -> None:
        if task := self._caller(metadata):
            task.entry.setdefault("calls", []).append(call)
        else:
            self.unfiled_calls += 1

    def start_run(self, loop: Any, graph: Any) -> RunLog | None:
        with self._lock:
            if self.top is None:
                self.top = RunLog(self, loop, graph, self._past.board)
                return self.top
            if (caller := self._caller(loop.config.get("metadata", {}))) is None:
                return None
            caller.inner.append(RunLog(self, loop, graph, {}))
            return caller.inner[-1]

    def fault(self, doing: str, error: Exception) -> None:
        """Notes a failure of the whiteboard's own, once however often it happens."""
        self.faults.setdefault(doing, faults.report(doing, error))

    def mark(self, checkpoint: str, steps_done: int, arrows: list[Edge]) -> None:
        self.marks.setdefault(checkpoint, CheckpointPlace(self._past.steps + steps_done, arrows))

    def allow_step(self, steps_done: int) -> None:
        if self.halted or steps_done == self._max_steps:
            self.halted = True
            raise StepLimit(f"stopped after max_steps={self._max_steps} steps")

    def working(self, task: TaskLog, busy: bool) -> None:
        if busy:
            self._working[task] = task.task.name
        else:
            self._working.pop(task, None)
        self._show_working(list(self._working.values()))

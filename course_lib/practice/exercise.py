"""An exercise: its starter, its reference solution, and the cases on which an answer is tried."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from random import Random
from typing import Any

from langgraph.pregel import Pregel

from course_lib.practice import cells
from course_lib.practice.note import Note
from whiteboard import Trace, record


@dataclass(frozen=True)
class Turn:
    """One call of the graph."""

    inputs: Any
    thread: str = "1"
    context: Any = None
    config: Mapping[str, Any] = field(default_factory=dict)


class Case:
    """One scenario: the turns, and the arguments with which the graph is built."""

    def __init__(self, *turns: Any, args: Sequence[Any] = (), note: str = "") -> None:
        self.turns = [turn if isinstance(turn, Turn) else Turn(turn) for turn in turns]
        self.args = args
        self.note = note


class NotAGraph(TypeError):
    """A builder returned something that cannot be run."""


class BrokenRule(Exception):
    """An answer does something that its task forbids, though the result may look right."""


def _call(build: Callable[..., Any], *args: Any) -> Any:
    return build(*args)


@dataclass(eq=False, repr=False)
class Exercise:
    """The bodies of `blank` and `solved` are the notebook cell; each returns its answer."""

    title: str
    blank: Callable[[], Any]
    solved: Callable[[], Any]
    cases: Sequence[Case]
    hints: Sequence[str]
    graph: Callable[..., Any] = _call
    run: Callable[[Any, Case, int], list[Trace]] | None = None
    keys: Sequence[str] | None = None
    nodes: Sequence[str] = ()
    measures: Mapping[str, Callable[[Trace], Any]] = field(default_factory=dict)
    new_cases: Callable[[Random], Sequence[Case]] | None = None
    _hints_given: int = field(default=0, init=False)

    @property
    def starter(self) -> Any:
        return self.blank()

    @property
    def reference(self) -> Any:
        return self.solved()

    @property
    def name(self) -> str:
        """What its module calls it."""
        names = (name for name, value in self.blank.__globals__.items() if value is self)
        return next(names, "exercise")

    @property
    def notebook(self) -> str:
        return self.blank.__module__.removeprefix("course_lib.practice.exercises.").partition(".")[0]

    def hint(self) -> Note:
        """The hints so far, and one more."""
        total = len(self.hints)
        self._hints_given = min(self._hints_given + 1, total)
        lines = [f"{number}. {hint}" for number, hint in enumerate(self.hints[: self._hints_given], 1)]
        if self._hints_given == total:
            lines.append(f"That was the last hint. `{self.name}.solution()` shows an answer.")
        return Note(f"Hint {self._hints_given} of {total}: {self.title}", lines)

    def solution(self) -> Note:
        """The solved cell."""
        lines = ["This is one right answer. Any other that behaves the same passes too."]
        return Note(f"Solution: {self.title}", lines, code=cells.cell(self.solved, self.name))

    def play(self, answer: Any, case: Case, max_steps: int = 200) -> list[Trace]:
        """Run an answer through a case. Each turn's trace holds the turns before it."""
        case = deepcopy(case)  # an answer may change its input in place
        if self.run:
            return self.run(answer, case, max_steps)
        graph = self.graph(answer, *case.args)
        if not isinstance(graph, Pregel):
            what = "nothing" if graph is None else f"a `{type(graph).__name__}`"
            raise NotAGraph(f"Your function returned {what}. End it with `return builder.compile()`.")
        # A thread that nothing needs would draw a note about the missing checkpointer.
        needs_thread = bool(graph.checkpointer) or len(case.turns) > 1
        traces: list[Trace] = []
        for turn in case.turns:
            config: Any = {"configurable": {"thread_id": turn.thread} if needs_thread else {}, **turn.config}
            after = traces[-1] if traces else None
            traces.append(record(graph, turn.inputs, config, turn.context, after, max_steps))
        return traces

    def __repr__(self) -> str:
        return f"Exercise({self.title!r})"

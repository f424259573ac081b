"""What one task did, worked out from the writes that a checkpointer kept for it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from langgraph._internal._constants import ERROR, INTERRUPT, RESUME
from langgraph.pregel._task_status import CONTROL_WRITES
from langgraph.types import _interrupt_id

from ..codec import encode
from ..schema import END, START, Edge, Error, Run, Shape, Task, Value
from . import errors
from .arrows import SENDS
from .checkpoints import SavedTask, Writes
from .shape import BRANCH

_REPR = re.compile(r"(\w+)\((.*)\)", re.DOTALL)


class Attempt(NamedTuple):
    """One start of a task. After a pause or a failure, a later call starts it again."""

    entry: Task
    answer: Value = None  # what the call after it gave to its interrupt()


def not_kept(what: str) -> Value:
    return {"$": "cut", "value": None, "text": f"{what} that the checkpoints did not keep"}


def output_of(task: SavedTask) -> Writes:
    return [write for write in task.writes if write[0] not in CONTROL_WRITES]


def _slot(task: SavedTask, channel: str) -> Any:
    return next((value for name, value in task.writes if name == channel), None)


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, (list, tuple)) else [value]


def was_held_up(task: SavedTask) -> bool:
    """It paused or failed, and was never given an answer."""
    return any(channel in (INTERRUPT, ERROR) for channel, _ in task.writes) and _slot(task, RESUME) is None


def error_of(task: SavedTask) -> Error | None:
    """A checkpointer keeps an exception as its repr, with no traceback."""
    if (saved := _slot(task, ERROR)) is None:
        return None
    if isinstance(saved, BaseException):
        return errors.summary(saved)
    if not (parts := _REPR.fullmatch(str(saved))):
        return errors.summary(Exception(saved)) | {"type": "an error"}
    kind, text = parts.groups()
    with suppress(ValueError, SyntaxError, TypeError):
        text = ast.literal_eval(text)
    return errors.summary(KeyError(text) if kind == "KeyError" else Exception(text)) | {"type": kind}


def attempts_of(
    task: SavedTask, namespace: str, inner: list[Run], finished: bool, last_answer: Any
) -> list[Attempt]:
    """Every start of the task that left a mark. `inner` are the runs of the subgraphs that it called."""

    def attempt(status: Any, answer: Value = None, **facts: Any) -> Attempt:
        return Attempt(Task(node=task.name, status=status, via=[], **facts), answer)  # type: ignore[typeddict-item]

    asked, error = _as_list(_slot(task, INTERRUPT)), error_of(task)
    attempts, inside = [], []
    for run, following in zip(inner, [*inner[1:], None], strict=False):
        inside.append(run)
        ending = run["ending"]
        goes_on = following is not None and following["opening"]["kind"] != "input"
        if ending["status"] == "paused" and (goes_on or not finished):
            answer = following["opening"].get("value") if following else None
            attempts.append(attempt("paused", answer, interrupts=ending.get("interrupts", []), inner=inside))
        elif ending["status"] == "failed" and goes_on and error and finished:  # not a retry within one start
            attempts.append(attempt("failed", error=error, inner=inside))
            error = None
        else:
            continue
        inside = []
    waiting = bool(attempts) and not inside
    if asked and not any(earlier.entry.get("interrupts") for earlier in attempts):
        # Only the last question is kept. Its id tells how many came before it.
        answers = _as_list(_slot(task, RESUME))
        count = next((n for n in range(len(answers) + 1) if _interrupt_id(namespace, n) == asked[0].id), 0)
        attempts += [
            attempt("paused", encode(a), interrupts=[not_kept("a question")]) for a in answers[:count]
        ]
        answer = answers[count] if len(answers) > count else last_answer if finished else None
        waiting = not finished and answer is None
        given = None if waiting else not_kept("an answer") if answer is None else encode(answer)
        attempts.append(attempt("paused", given, interrupts=[encode(each.value) for each in asked]))
    if error and error["type"] != "CancelledError":  # which is what a failing neighbour does to it
        attempts.insert(len(attempts) - waiting, attempt("failed", error=error))
    if finished:
        attempts.append(attempt("done"))
    elif not attempts:
        attempts.append(attempt("unfinished"))
    if inside:
        attempts[-1].entry["inner"] = inside
    for earlier, later in zip(attempts, attempts[1:], strict=False):
        if earlier.answer is not None and "inner" not in earlier.entry:
            later.entry["resumed"] = True
    return attempts


class Ways:
    """Tells which of a graph's arrows a task's writes stand for. A write names only the node that it calls for."""

    def __init__(self, graph: Any, shape: Shape) -> None:
        self._shape = shape
        self._targets = {channel: name for name, node in graph.nodes.items() for channel in node.triggers}
        self._jumpers = {node["name"] for node in shape["nodes"] if node.get("jumps")} | {START}
        self.changes: dict[str, None] = {}  # how the graph differs from the one that ran

    def _from(self, source: str, *kinds: str) -> list[Edge]:
        return [edge for edge in self._shape["edges"] if edge["source"] == source and edge["kind"] in kinds]

    def _routers(self, source: str) -> list[Any]:
        return [router for router in self._shape["routers"] if router["source"] == source]

    def has_router(self, source: str) -> bool:
        return bool(self._routers(source))

    def _called_for(self, writes: Writes) -> Iterator[tuple[str, bool]]:
        """Each target, and whether a Send named it."""
        for channel, value in writes:
            if channel == SENDS:
                yield value.node, True
            elif channel.startswith(BRANCH):
                yield self._targets.get(channel, channel.removeprefix(BRANCH)), False

    def of_command(self, writes: Writes) -> list[Edge]:
        """The arrows of a Command that the caller gave as input."""
        return [
            Edge(source=START, target=target, kind="send" if sent else "command")
            for target, sent in self._called_for(writes)
        ]

    def taken(self, source: str, output: Writes) -> list[Edge]:
        """The arrows that a finished task took, those to END included."""
        fixed = {edge["target"]: edge for edge in self._from(source, "fixed")}
        arrows = [
            fixed.pop(target) if target in fixed and not sent else self._chosen(source, target, sent)
            for target, sent in self._called_for(output)
        ]
        self.changes |= {
            f"its edge from {source} to {target} is new": None for target in fixed if target != END
        }
        if all(edge["kind"] == "fixed" for edge in arrows):
            arrows += self._chosen_end(source)
        return [*arrows, fixed[END]] if END in fixed else arrows

    def _chosen(self, source: str, target: str, sent: bool) -> Edge:
        declared = [edge for edge in self._from(source, "conditional", "command") if edge["target"] == target]
        if len(declared) == 1 and not sent:
            return declared[0]
        able = [router for router in self._routers(source) if not router["declared"] or sent]
        edge = Edge(source=source, target=target, kind="conditional" if declared or able else "command")
        routers = {each.get("router") for each in declared} or {router["name"] for router in able}
        if len(routers) == 1 and (router := routers.pop()):
            edge["router"] = router
        if sent:
            edge["kind"] = "send"
        elif not (declared or able or source in self._jumpers or self._from(source, "command")):
            edge["kind"] = "fixed"
            self.changes[f"it no longer leads from {source} to {target}"] = None
        return edge

    def _chosen_end(self, source: str) -> Iterator[Edge]:
        """END is never written. A router or a Command that can choose it, and called for no node, chose it."""
        if any(edge["target"] == END for edge in self._from(source, "conditional", "command")) or any(
            not router["declared"] and not router.get("jumps") for router in self._routers(source)
        ):
            yield self._chosen(source, END, sent=False)

"""What one task did: filled in while its node and routers run, and written up when its step ends."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from langgraph.errors import GraphBubbleUp, GraphInterrupt, ParentCommand
from langgraph.types import Command, Send
from pydantic import BaseModel

from ..codec import encode
from ..schema import END, START, Edge, Error, Route, Task
from ..shape import BRANCH, conditional_edge, label_of, router_name
from . import errors

if TYPE_CHECKING:
    from .run_log import RunLog

SENDS = "__pregel_tasks"
_NOT_YET: Any = object()
_CONTAINERS = (list, dict, set)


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
    """The state as a node or a router received it, to tell afterwards what it did to it."""

    __slots__ = ("fields", "sizes", "state")

    def __init__(self, state: Any) -> None:
        self.state = state
        self.fields = dict(fields_of(state))
        self.sizes = {key: len(value) for key, value in self.fields.items() if isinstance(value, _CONTAINERS)}

    def assigned(self) -> list[str]:
        now = fields_of(self.state)
        return [str(key) for key, value in now.items() if self.fields.get(key, _NOT_YET) is not value]

    def resized(self) -> list[str]:
        return [str(key) for key, size in self.sizes.items() if len(self.fields[key]) != size]


class TaskLog:
    def __init__(self, run: "RunLog", task: Any, via: list[Edge]) -> None:
        self.run, self.task = run, task
        self.entry = Task(node=task.name, status="kept" if task.writes else "unfinished", via=via)
        if task.name == START:  # it has no function whose return would say so
            self.entry["status"] = "done"
        self.inner: list[RunLog] = []
        self.aliased: list[str] = []  # keys where a router's view was the board's own container
        self.failure: BaseException | None = None
        self._chosen: list[Edge] = []
        self._updates: list[dict[str, Any]] = []

    def node_started(self, state: Any) -> Given:
        if self.failure is not None:
            self.entry.setdefault("retries", []).append(self._error())
            self.entry.pop("routes", None)
            self.entry.pop("error", None)
            self.failure, self._chosen = None, []
        self.entry["status"] = "unfinished"
        return Given(state)

    def node_returned(self, given: Given, result: Any) -> None:
        self.entry["status"] = "done"
        self._note_changes(given)
        if not self.run.has_state(self.task):
            self.entry["returned"] = encode(result)
            return
        parts = (
            result
            if isinstance(result, (list, tuple)) and any(isinstance(p, Command) for p in result)
            else [result]
        )
        self._updates = []
        for part in parts:
            if isinstance(part, Command):
                self._note_command(part)
            elif fields := fields_of(part):
                self._updates.append(fields)
            elif part is not None and not isinstance(part, dict) and "__root__" not in self.run.keys:
                self.entry["returned"] = encode(part)
        for update in self._updates:
            self._note_update(given, update, whole=result is given.state)

    def node_raised(self, given: Given, error: BaseException) -> None:
        self._note_changes(given)
        if isinstance(error, GraphInterrupt):
            self.entry["status"] = "paused"
            self.entry["interrupts"] = [
                encode(interrupt.value) for interrupt in (error.args[0] if error.args else ())
            ]
        elif isinstance(error, ParentCommand):  # a subgraph handed its parent a Command
            self.entry["status"] = "done"
            self._note_command(error.args[0])
            self.entry.pop("to_parent", None)
        elif not isinstance(error, GraphBubbleUp):
            self.failed(error, "node")

    def failed(self, error: BaseException, where: str | None = None) -> None:
        if isinstance(error, GraphBubbleUp) or not isinstance(error, Exception) or error is self.failure:
            return
        self.entry["status"], self.failure = "failed", error
        if where:
            self.entry["error"] = errors.summary(error, where)

    def _error(self) -> Error:
        assert self.failure is not None
        routes = self.entry.get("routes")
        return self.entry.get("error") or errors.located(
            self.failure, [self.task], "router" if routes else "node"
        )

    def _note_changes(self, given: Given) -> None:
        if assigned := given.assigned():
            self.entry["assigned"] = assigned
        if resized := given.resized():
            self.entry["mutated"] = resized

    def _note_update(self, given: Given, update: dict[str, Any], whole: bool) -> None:
        known = self.run.accepted
        if dropped := [[str(key), encode(value)] for key, value in update.items() if key not in known]:
            self.entry.setdefault("dropped", []).extend(dropped)
        if echoed := [str(key) for key, value in update.items() if given.fields.get(key, _NOT_YET) is value]:
            self.entry["echoed"] = echoed
        if whole or len(update) > 1 and given.fields and given.fields.keys() <= update.keys():
            self.entry["whole"] = True

    def _note_command(self, command: Command[Any]) -> None:
        targets = [command.goto] if isinstance(command.goto, (str, Send)) else list(command.goto or ())
        if targets:
            self.entry.setdefault("goto", []).extend(map(_answer_text, targets))
        if command.graph == Command.PARENT:
            self.entry["to_parent"] = True
            if command.update is not None:
                self.entry["returned"] = encode(command.update)
            return
        if fields := fields_of(command.update):
            self._updates.append(fields)
        for target in targets:
            if isinstance(target, Send):
                self._chosen.append(Edge(source=self.task.name, target=target.node, kind="send"))
            else:
                self._chosen.append(Edge(source=self.task.name, target=label_of(target), kind="command"))

    def router_started(self, branch: Any, state: Any) -> Given:
        self.entry.setdefault("routes", []).append(Route(router=router_name(branch)))
        given = Given(state)
        for key, _ in self.task.writes:
            if (
                key in self.run.reduced
                and key in given.fields
                and self.run.tracker.holds(key, given.fields[key])
            ):
                self.aliased.append(key)
        return given

    def router_raised(self, given: Given, error: BaseException) -> None:
        if isinstance(error, GraphInterrupt):
            self.node_raised(given, error)
        else:
            self.failed(error, "router")

    def router_returned(self, branch: Any, given: Given, result: Any) -> None:
        route, source = self.entry["routes"][-1], self.task.name
        answers = result if isinstance(result, (list, tuple)) else [result]
        route["chose"] = [_answer_text(answer) for answer in answers]
        if assigned := given.assigned():
            route["assigned"] = assigned
        for answer in answers:
            if isinstance(answer, Send):
                self._chosen.append(
                    Edge(source=source, target=answer.node, kind="send", router=route["router"])
                )
            elif (target := _target(branch, answer)) is not None:
                self._chosen.append(conditional_edge(source, branch, answer, target))

    def write_up(self) -> list[Edge]:
        """Completes the entry from what the task really wrote, and returns the arrows that it took."""
        entry, run = self.entry, self.run
        writes = [
            [key, run.tracker.encode_write(key, value)] for key, value in self.task.writes if key in run.keys
        ]
        if writes:
            entry["writes"] = writes
        if self.inner:
            entry["inner"] = [inner.entry for inner in self.inner]
        if entry["status"] in ("kept", "cached") and not run.has_state(self.task):
            for value in (value for key, value in self.task.writes if key == "__return__"):
                entry["returned"] = encode(value)
        if self.failure is not None:
            entry["error"] = self._error()
        if entry["status"] not in ("done", "kept", "cached") or entry.get("to_parent"):
            return []
        declared = [*self._chosen, *run.fixed_edges.get(self.task.name, ())]
        if ends := [edge for edge in declared if edge["target"] == END]:
            entry["ends"] = ends
        arrows = list(self._arrows(declared))
        if lost := [edge["target"] for edge in arrows if edge["target"] not in run.nodes]:
            entry["lost"] = lost
        return arrows

    def _arrows(self, declared: list[Edge]) -> Iterator[Edge]:
        unused: dict[tuple[str, bool], list[Edge]] = {}
        for edge in reversed(declared):
            unused.setdefault((edge["target"], edge["kind"] == "send"), []).append(edge)
        for channel, value in self.task.writes:
            if channel == SENDS:
                target, kind = value.node, "send"
            elif channel.startswith(BRANCH):
                target, kind = channel.removeprefix(BRANCH), self.run.choice_kind(self.task.name)
            else:
                continue
            # A cached or kept task ran no router this time, so only its writes tell where it led.
            matches = unused.get((target, kind == "send"))
            yield matches.pop() if matches else Edge(source=self.task.name, target=target, kind=kind)  # type: ignore[typeddict-item]


def _answer_text(answer: Any) -> str:
    return f"Send({answer.node})" if isinstance(answer, Send) else label_of(answer)


def _target(branch: Any, answer: Any) -> str | None:
    if not branch.ends:
        return None if answer is None else f"{answer}"
    try:
        return branch.ends.get(answer)
    except TypeError:  # unhashable: LangGraph is about to say so
        return None

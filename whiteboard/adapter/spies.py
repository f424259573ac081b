"""Stand-ins for a node's function and its routers, which pass every call through and tell the task's log."""

import copy
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from langgraph._internal._constants import (
    CONF,
    CONFIG_KEY_RUNTIME,
    CONFIG_KEY_SEND,
    CONFIG_KEY_TASK_ID,
    RESUME,
)
from langgraph._internal._runnable import RunnableSeq

from . import code
from .effects import Surroundings
from .session import RUNNING_TASK, Session
from .shape import branch_of
from .task_log import TaskLog


class _Call(AbstractContextManager["_Call"]):
    """One call of a node's function, or of the router of `branch`."""

    def __init__(self, task: TaskLog, branch: Any, state: Any) -> None:
        self.task, self.branch, self.value = task, branch, state
        self.given = task.router_started(branch, state) if branch else task.node_started(state)
        self.token = RUNNING_TASK.set(task)
        task.run.session.working(task, True)

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        task = self.task
        task.run.session.working(task, False)
        RUNNING_TASK.reset(self.token)
        if self.branch and error is None:
            task.router_returned(self.branch, self.given, self.value)
        elif error is None:
            task.node_returned(self.given, self.value)
        elif self.branch:
            task.raised(error, "router")
        else:
            task.node_raised(self.given, error)


class _Spy:
    """`parts` are several when the node is a chain, such as prompt | model | parser."""

    def __init__(self, session: Session, parts: Sequence[Any], branch: Any = None) -> None:
        self._session, self._parts, self._branch = session, parts, branch
        bodies = code.bodies_of(parts[0])
        self._asking_code = bodies if any(map(_may_pause, bodies)) else []

    def _call(self, state: Any, config: Any) -> _Call:
        task = self._session.tasks[config[CONF][CONFIG_KEY_TASK_ID]]
        if self._asking_code:
            _watch_for_resume(
                task, Surroundings(self._asking_code, config[CONF][CONFIG_KEY_RUNTIME].store), config
            )
        return _Call(task, self._branch, state)

    def invoke(self, state: Any, config: Any) -> Any:
        with self._call(state, config) as call:
            for part in self._parts:
                call.value = part.invoke(call.value, config)
        return call.value

    async def ainvoke(self, state: Any, config: Any) -> Any:
        with self._call(state, config) as call:
            for part in self._parts:
                call.value = await part.ainvoke(call.value, config)
        return call.value


def _may_pause(body: code.Body) -> bool:
    return "interrupt" in body.mentions.names


def _watch_for_resume(task: TaskLog, surroundings: Surroundings, config: Any) -> None:
    """interrupt() writes down each answer as it hands it over: that is the moment to look."""
    send = config[CONF][CONFIG_KEY_SEND]

    def look_then_send(writes: Any) -> None:
        answered = any(channel == RESUME for channel, _ in writes)
        if answered and (repeated := surroundings.added_to(task.task.name, task.run.graph)):
            task.entry["repeated"] = repeated
        send(writes)

    config[CONF][CONFIG_KEY_SEND] = look_then_send


def _watched_writer(session: Session, writer: Any) -> Any:
    if (branch := branch_of(writer)) is None:
        return writer
    return branch._replace(path=_Spy(session, [branch.path], branch)).run(**writer.kwargs)


def watched_steps(session: Session, sequence: Any, writers: int) -> Any:
    """A task runs a sequence: the node's function, then the `writers` of its update and its arrows."""
    if not isinstance(sequence, RunnableSeq):
        return sequence if writers else _Spy(session, [sequence])
    parts, rest = sequence.steps[:-writers], sequence.steps[-writers:]
    watched: Any = copy.copy(sequence)
    watched.steps = [_Spy(session, parts)] if parts else []
    watched.steps += [_watched_writer(session, writer) for writer in rest]
    return watched


def watched_nodes(session: Session, nodes: Any) -> dict[str, Any]:
    """Copies for one recording. The user's graph is left as it is, and so are its cache keys."""
    if id(nodes) not in session.watched:
        copies = {name: copy.copy(node) for name, node in nodes.items()}
        for node in copies.values():
            if node.node is not None:
                node.node = watched_steps(session, node.node, len(node.flat_writers))
        session.watched[id(nodes)] = nodes, copies
    return session.watched[id(nodes)][1]

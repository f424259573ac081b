"""Stand-ins for a node's function and its routers, which pass every call through and tell the task's log."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langgraph._internal._constants import (
    CONF,
    CONFIG_KEY_RUNTIME,
    CONFIG_KEY_SEND,
    CONFIG_KEY_TASK_ID,
    RESUME,
)
from langgraph._internal._runnable import RunnableSeq

from .. import code
from ..schema import START
from ..shape import branch_of
from .effects import Surroundings
from .session import RUNNING_TASK, Session
from .task_log import TaskLog


class _Spy:
    def __init__(self, session: Session, real: Any) -> None:
        self._session, self._real = session, real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def _watching(self, task: TaskLog, state: Any, config: Any, result: list[Any]) -> Any:
        raise NotImplementedError

    def invoke(self, state: Any, config: Any, **options: Any) -> Any:
        result: list[Any] = []
        with self._watching(self._session.tasks[config[CONF][CONFIG_KEY_TASK_ID]], state, config, result):
            result.append(self._real.invoke(state, config, **options))
        return result[0]

    async def ainvoke(self, state: Any, config: Any, **options: Any) -> Any:
        result: list[Any] = []
        with self._watching(self._session.tasks[config[CONF][CONFIG_KEY_TASK_ID]], state, config, result):
            result.append(await self._real.ainvoke(state, config, **options))
        return result[0]


class _NodeSpy(_Spy):
    def __init__(self, session: Session, real: Any) -> None:
        super().__init__(session, real)
        function = code.function_of(real)
        self._interrupter = function if function and "interrupt" in code.mentions(function).names else None

    @contextmanager
    def _watching(self, task: TaskLog, state: Any, config: Any, result: list[Any]) -> Iterator[None]:
        given, token = task.node_started(state), RUNNING_TASK.set(task)
        if self._interrupter:
            _watch_for_resume(
                task, Surroundings(self._interrupter, config[CONF][CONFIG_KEY_RUNTIME].store), config
            )
        self._session.working(task, True)
        try:
            yield
        except BaseException as error:
            task.node_raised(given, error)
            raise
        else:
            task.node_returned(given, result[0])
        finally:
            self._session.working(task, False)
            RUNNING_TASK.reset(token)


def _watch_for_resume(task: TaskLog, surroundings: Surroundings, config: Any) -> None:
    """interrupt() writes down each answer as it hands it over: that is the moment to look."""
    send = config[CONF][CONFIG_KEY_SEND]

    def look_then_send(writes: Any) -> None:
        config[CONF][CONFIG_KEY_SEND] = send
        if any(channel == RESUME for channel, _ in writes):
            task.entry["repeated"] = surroundings.added_to()
        send(writes)

    config[CONF][CONFIG_KEY_SEND] = look_then_send


class _RouterSpy(_Spy):
    def __init__(self, session: Session, branch: Any) -> None:
        super().__init__(session, branch.path)
        self._branch = branch

    @contextmanager
    def _watching(self, task: TaskLog, state: Any, config: Any, result: list[Any]) -> Iterator[None]:
        given, token = task.router_started(self._branch, state), RUNNING_TASK.set(task)
        try:
            yield
        except BaseException as error:
            task.router_raised(given, error)
            raise
        else:
            task.router_returned(self._branch, given, result[0])
        finally:
            RUNNING_TASK.reset(token)


def _watched_writer(session: Session, writer: Any) -> Any:
    if (branch := branch_of(writer)) is None:
        return writer
    return branch._replace(path=_RouterSpy(session, branch)).run(**writer.kwargs)


def watched_steps(session: Session, sequence: Any, has_function: bool = True) -> Any:
    """A task runs a sequence: the node's function, then the writers of its update and its arrows."""
    if not isinstance(sequence, RunnableSeq):
        return _NodeSpy(session, sequence) if has_function else sequence
    watched = copy.copy(sequence)
    watched.steps = [_watched_writer(session, step) for step in sequence.steps]
    if has_function:
        watched.steps[0] = _NodeSpy(session, sequence.steps[0])  # type: ignore[call-overload]
    return watched


def watched_nodes(session: Session, nodes: dict[str, Any]) -> dict[str, Any]:
    """Copies for one recording. The user's graph is left as it is, and so are its cache keys."""
    if id(nodes) not in session.watched:
        copies = {name: copy.copy(node) for name, node in nodes.items()}
        for name, node in copies.items():
            if node.node is not None:
                node.node = watched_steps(session, node.node, has_function=name != START)
        session.watched[id(nodes)] = nodes, copies
    return session.watched[id(nodes)][1]

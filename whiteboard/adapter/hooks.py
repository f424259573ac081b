"""Listens to LangGraph's own superstep loop while the user's graph runs under a plain `invoke`.

No stream mode says which arrow started a task, and a stand-in checkpointer would change how a run behaves and
miss subgraphs that opt out. So, while a recording is under way, LangGraph builds its loops from these
subclasses. They only watch, and do nothing at all for a run that is not being recorded.
"""

import dataclasses
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from langchain_core.tracers.context import register_configure_hook
from langgraph._internal._constants import ERROR
from langgraph.pregel import _loop, main

from ..codec import encode
from ..schema import Edge
from .run_log import RunLog
from .session import Session
from .spies import watched_nodes, watched_steps

_SESSION: ContextVar[Session | None] = ContextVar("whiteboard_session", default=None)
# LangChain adds the session to each run's callbacks, so the caller's config needs no change.
register_configure_hook(_SESSION, inheritable=True)


class _Watching(_loop.PregelLoop):
    _log: RunLog | None = None

    def _start_log(self) -> None:
        handlers = self.manager.handlers if self.manager else []
        session = _SESSION.get() or next(
            (handler for handler in handlers if isinstance(handler, Session)), None
        )
        if session and (log := session.start_run(self, self._migrate_checkpoint.__self__)):  # type: ignore[union-attr]
            self._log, self.nodes = log, watched_nodes(session, self.nodes)

    @contextmanager
    def _entering(self) -> Iterator[None]:
        self._start_log()
        try:
            yield
        except BaseException as error:
            if self._log:
                self._log.close(error)
            raise

    @contextmanager
    def _leaving(self, error: BaseException | None) -> Iterator[None]:
        if self._log and isinstance(error, KeyboardInterrupt):
            self._log.session.halted = True  # subgraphs in other threads stop at their next step
        try:
            yield
        except BaseException as later:  # a checkpoint that was being saved in the background
            error = later
            raise
        finally:
            if self._log:
                self._log.close(error)

    def _first(self, **options: Any) -> Any:
        if self._log:
            self._log.loaded()
        return super()._first(**options)

    def tick(self) -> bool:
        has_tasks = super().tick()
        if has_tasks and self._log:
            self._log.step_starts()
        return has_tasks

    def after_tick(self) -> None:
        if not self._log:
            return super().after_tick()
        self._log.write_up_step()
        step = self.step
        try:
            super().after_tick()
        finally:
            if self.step > step:  # merged, even if a breakpoint follows
                self._log.merged()

    def put_writes(self, task_id: str, writes: Any, *, cached: bool = False) -> None:
        if self._log and (task := self._log.tasks.get(task_id)):
            if cached:
                task.entry["status"] = "cached"
            for channel, value in writes:
                if channel == ERROR:
                    task.raised(value)
        super().put_writes(task_id, writes, cached=cached)

    def accept_push(self, task: Any, write_idx: int, call: Any = None) -> Any:
        """A node or an entrypoint has called a @task."""
        pushed = super().accept_push(task, write_idx, call)
        if pushed and self._log:
            watched = watched_steps(self._log.session, pushed.proc, writers=1)
            pushed = self.tasks[pushed.id] = dataclasses.replace(pushed, proc=watched)
            log = self._log.add_task(pushed, [Edge(source=task.name, target=pushed.name, kind="call")])
            arguments, keywords = pushed.input
            given = (*arguments, keywords) if keywords else arguments
            log.entry["input"] = encode(given[0] if len(given) == 1 else given)
        return pushed

    def _note_handler(self, failed: Any, handler: Any) -> Any:
        if handler and self._log:
            self._log.add_task(handler, [Edge(source=failed.name, target=handler.name, kind="error")])
        return handler


class _SyncLoop(_loop.SyncPregelLoop, _Watching):
    def __enter__(self) -> Any:
        with self._entering():
            return super().__enter__()

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        with self._leaving(error):
            return super().__exit__(kind, error, traceback)

    def schedule_error_handler(self, failed_task: Any, error: BaseException) -> Any:
        return self._note_handler(failed_task, super().schedule_error_handler(failed_task, error))


class _AsyncLoop(_loop.AsyncPregelLoop, _Watching):
    async def __aenter__(self) -> Any:
        with self._entering():
            return await super().__aenter__()

    async def __aexit__(self, kind: Any, error: Any, traceback: Any) -> Any:
        with self._leaving(error):
            return await super().__aexit__(kind, error, traceback)

    async def aschedule_error_handler(self, failed_task: Any, error: BaseException) -> Any:
        return self._note_handler(failed_task, await super().aschedule_error_handler(failed_task, error))


_lock = threading.Lock()
_sessions: set[Session] = set()


def _use_loops(sync_loop: type, async_loop: type) -> None:
    main.SyncPregelLoop, main.AsyncPregelLoop = sync_loop, async_loop  # type: ignore[misc, assignment]


@contextmanager
def listening(session: Session) -> Iterator[None]:
    with _lock:
        _sessions.add(session)
        _use_loops(_SyncLoop, _AsyncLoop)
    token = _SESSION.set(session)
    try:
        yield
    finally:
        _SESSION.reset(token)
        with _lock:
            _sessions.discard(session)
            if not _sessions:
                _use_loops(_loop.SyncPregelLoop, _loop.AsyncPregelLoop)

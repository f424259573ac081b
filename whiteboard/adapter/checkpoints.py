"""A thread's checkpoints, and what LangGraph itself would make of each: its state and its tasks."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from copy import copy
from typing import Any, NamedTuple

from langgraph._internal._constants import CONF, INPUT, INTERRUPT, NULL_TASK_ID, RESUME
from langgraph.checkpoint.base import CheckpointTuple, copy_checkpoint
from langgraph.pregel._algo import PregelTaskWrites, apply_writes, prepare_next_tasks, task_path_str
from langgraph.pregel._checkpoint import channels_from_checkpoint
from langgraph.pregel._io import read_channels
from langgraph.pregel._task_status import read_task_statuses

from .arrows import PUSHED, SENDS
from .shape import BRANCH, JOIN

Writes = list[tuple[str, Any]]


class SavedTask(NamedTuple):
    id: str
    name: str
    path: tuple[Any, ...]
    triggers: list[str]
    writes: Writes


class BlockingSaver:
    """Lets a worker thread read an async checkpointer, on the event loop that the checkpointer belongs to."""

    def __init__(self, saver: Any, loop: asyncio.AbstractEventLoop) -> None:
        self._saver, self._loop = saver, loop

    def _wait(self, call: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(call, self._loop).result()

    def list(self, config: Any) -> Any:
        async def collect() -> Any:
            return [saved async for saved in self._saver.alist(config)]

        return self._wait(collect())

    def get_delta_channel_history(self, **options: Any) -> Any:
        return self._wait(self._saver.aget_delta_channel_history(**options))

    def get_transcript(self, **options: Any) -> Any:
        return self._wait(self._saver.aget_transcript(**options))


def saver_of(graph: Any, config: Any) -> Any:
    """The checkpointer that `invoke` would use, or None."""
    return None if graph.checkpointer is True else graph._resolve_checkpointer(config) or None


def id_of(config: Any) -> str | None:
    return (config or {}).get(CONF, {}).get("checkpoint_id")


class SavedThread:
    """Every checkpoint of one thread, its subgraphs' too, oldest first."""

    def __init__(self, saver: Any, thread: str) -> None:
        self.saver, self.name = saver, thread
        self.all = sorted(saver.list({CONF: {"thread_id": thread}}), key=lambda saved: saved.checkpoint["id"])
        self.top: list[CheckpointTuple] = []
        self._inner: dict[tuple[str, str], dict[int, list[CheckpointTuple]]] = defaultdict(dict)
        for saved in self.all:
            if not (namespace := saved.config[CONF].get("checkpoint_ns")):
                self.top.append(saved)
                continue
            # A task's second call of a subgraph is saved under "<the task's namespace>|1".
            host, _, call = namespace.rpartition("|")
            host, number = (host, int(call)) if call.isdigit() else (namespace, 0)
            for parent in saved.metadata.get("parents", {}).values():
                self._inner[host, parent].setdefault(number, []).append(saved)

    def leading_to(self, checkpoint: str) -> list[CheckpointTuple]:
        """One branch: a checkpoint after its ancestors."""
        wanted: str | None = checkpoint
        branch = []
        for saved in reversed(self.top):
            if saved.checkpoint["id"] == wanted:
                branch.append(saved)
                wanted = id_of(saved.parent_config)
        return branch[::-1]

    def went_on_from(self, checkpoint: str) -> bool:
        return any(id_of(saved.parent_config) == checkpoint for saved in self.top)

    def inside(self, namespace: str, checkpoint: str) -> list[list[CheckpointTuple]]:
        """The checkpoints of each subgraph that one task called."""
        # A subgraph with checkpointer=True keeps one history for the thread, under no task's id.
        lasting = "|".join(part.split(":")[0] for part in namespace.split("|"))
        calls = self._inner.get((namespace, checkpoint), {}) | self._inner.get((lasting, checkpoint), {})
        return [calls[number] for number in sorted(calls)]


def strangers(graph: Any, history: list[CheckpointTuple]) -> list[str]:
    """The nodes and joins that these checkpoints mention, and that the graph does not have."""
    found = {}
    ran = {name for saved in history for name in saved.checkpoint["versions_seen"]}
    for saved in history:
        for channel in saved.checkpoint["channel_versions"].keys() - graph.channels.keys():
            if channel.startswith(BRANCH):
                found[channel] = f"node {channel.removeprefix(BRANCH)!r}"
            elif channel.startswith(JOIN):
                sources, _, target = channel.removeprefix(JOIN).rpartition(":")
                found[channel] = f"join of {sources} into {target!r}"
        for send in saved.checkpoint["channel_values"].get(SENDS, ()):
            if send.node in ran and send.node not in graph.nodes:
                found[BRANCH + send.node] = f"node {send.node!r}"
    return [found[name] for name in sorted(found)]


class Checkpoint:
    """One checkpoint, opened with a graph's channels."""

    def __init__(self, graph: Any, saver: Any, saved: CheckpointTuple) -> None:
        self.graph, self.config = graph, saved.config
        self.data = copy_checkpoint(saved.checkpoint)
        graph._migrate_checkpoint(self.data)
        self.id, self.parent = self.data["id"], id_of(saved.parent_config)
        self.source, self.step = saved.metadata.get("source"), saved.metadata.get("step", -1)
        self.channels: Any
        self.channels, self._managed = channels_from_checkpoint(
            graph.channels, self.data, saver=saver, config=saved.config
        )
        self.writes: dict[str, Writes] = {}  # by task id
        for task_id, channel, value in saved.pending_writes or ():
            self.writes.setdefault(task_id, []).append((channel, value))
        given = self.writes.pop(NULL_TASK_ID, [])
        self.answer = next((value for channel, value in given if channel == RESUME), None)
        self.command = [write for write in given if write[0] != RESUME]  # the caller's update and goto

    def state(self, keys: list[str]) -> dict[str, Any]:
        return {key: self.channels[key].get() for key in keys if self.channels[key].is_available()}

    def result(self) -> Any:
        """What `invoke` returns for a run that ends here."""
        outputs = self.graph.output_channels
        is_empty = isinstance(outputs, str) and not self.channels[outputs].is_available()
        result = None if is_empty else read_channels(self.channels, outputs)
        statuses = read_task_statuses((task.id, *write) for task in self.tasks() for write in task.writes)
        asked = [question for status in statuses.values() for question in status.pending_interrupts]
        return {**(result if isinstance(result, dict) else {}), INTERRUPT: asked} if asked else result

    def namespace_of(self, task: SavedTask) -> str:
        return "|".join(filter(None, [self.config[CONF].get("checkpoint_ns"), f"{task.name}:{task.id}"]))

    def seen_by(self, node: str) -> Any:
        """It changes when the node runs on an edge. That of INTERRUPT changes when a run is picked up again."""
        return self.data["versions_seen"].get(node, {})

    def was_resumed_after(self, parent: "Checkpoint") -> bool:
        return bool(self.seen_by(INTERRUPT) != parent.seen_by(INTERRUPT))

    def after_command(self) -> "Checkpoint":
        """As the next step found it, once the caller's Command had been applied."""
        if not self.command:
            return self
        changed = copy(self)
        changed.data = copy_checkpoint(self.data)
        changed.channels = self.channels | {
            name: self.channels[name].copy() for name, _ in self.command if name in self.channels
        }
        writes = PregelTaskWrites((), INPUT, self.command, [])
        apply_writes(changed.data, changed.channels, [writes], _next_version, self.graph.trigger_to_nodes)
        return changed

    def tasks(self) -> list[SavedTask]:
        """Those that are due, in merge order."""
        step = self.step + 1
        due = prepare_next_tasks(
            self.data, [], self.graph.nodes, self.channels, self._managed, self.config, step, step + 2,
            for_execution=False,
        )  # fmt: skip
        return [
            SavedTask(
                task.id,
                task.name,
                task.path,
                [] if task.path[0] == PUSHED else self.graph.nodes[task.name].triggers,
                self.writes.get(task.id, []),
            )
            for task in sorted(due.values(), key=lambda task: task_path_str(task.path))
        ]


def _next_version(highest: Any, _: None) -> Any:
    """Some version above the others. It is never saved."""
    return highest + ("+" if isinstance(highest, str) else 1)

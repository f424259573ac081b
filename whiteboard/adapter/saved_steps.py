"""One superstep as its checkpoint kept it. A step that paused or failed was started more than once."""

from collections.abc import Callable
from typing import Any

from langgraph._internal._constants import ERROR_SOURCE_NODE, RETURN
from langgraph.pregel._algo import _xxhash_str
from langgraph.pregel._task_status import CONTROL_WRITES

from ..codec import encode
from ..schema import END, START, Edge, Ending, Run, Step, Task, Value
from ..values import count
from . import errors
from .arrows import PUSHED, SENDS, Arrows
from .checkpoints import Checkpoint, SavedTask
from .saved_tasks import Attempt, Ways, attempts_of, error_of, output_of, was_held_up
from .tracker import Tracker


class SavedStep:
    """The step that is due at `saved`. `end` is the checkpoint after its merge, if it got that far."""

    def __init__(
        self,
        saved: Checkpoint,
        end: Checkpoint | None,
        arrows: Arrows,
        ways: Ways,
        inside: Callable[["SavedStep", SavedTask], list[Run]],
        edited: bool,
    ) -> None:
        start = saved.after_command()
        self.start, self.end, self._ways = start, end, ways
        self.tasks = [task for task in start.tasks() if self._ran(task)]
        if edited:
            self.tasks = _without_the_edit(self.tasks)
        # A Command's goto adds tasks that were not there when the step first started.
        self._added = (
            {task.id for task in self.tasks} - {task.id for task in saved.tasks()} if saved.command else set()
        )
        self.unseen: list[str] = []
        self.taken: list[Edge] = []
        self.attempts: list[list[Attempt]] = []
        self._ids: list[str] = []
        self._outputs: list[tuple[Task, SavedTask]] = []
        for task, via in zip(self.tasks, arrows.into(self.tasks, start.channels), strict=True):
            via = via or (arrows.only_way_into(task.name) if start.source in ("update", "fork") else [])
            if not via and task.name != START:
                self.unseen.append(f"The checkpoints do not say which arrow led into {task.name}.")
            self._add(task, via, inside)
        known = {task.id for _, task in self._outputs}
        if calls := sum(
            any(key == RETURN for key, _ in start.writes[i]) for i in start.writes.keys() - known
        ):
            self.unseen.append(
                f"{count(calls, '@task call')} finished here. Checkpoints do not keep their names."
            )
        self.unseen = list(dict.fromkeys(self.unseen))

    def _ran(self, task: SavedTask) -> bool:
        """Saved in the background, a checkpoint can show a join as complete a step too soon."""
        if self.end is None or task.writes or task.path[0] == PUSHED:
            return True
        return bool(self.end.seen_by(task.name) != self.start.seen_by(task.name))

    def _add(self, task: SavedTask, via: list[Edge], inside: Callable[..., list[Run]]) -> None:
        handler = self._handler(task)
        finished = not handler and (self.end is not None or self._finished_alone(task))
        attempts = attempts_of(
            task, self.start.namespace_of(task), inside(self, task), finished, self.start.answer
        )
        for attempt in attempts:
            attempt.entry["via"] = via
            if task.path[0] == PUSHED and len(task.path) <= 3:
                attempt.entry["input"] = encode(self.start.channels[SENDS].get()[task.path[1]].arg)
        self.attempts.append(attempts)
        self._ids.append(task.id)
        last = attempts[-1].entry
        if finished:
            self._finish(last, task)
        elif "error" in last and output_of(task) and not handler:
            last["error"]["where"] = "router"
        elif (
            "error" in last
            and not self._ways.has_router(task.name)
            and last["error"]["type"] != "InvalidUpdateError"
        ):
            last["error"]["where"] = "node"
        if handler:
            self._add(handler, [Edge(source=task.name, target=handler.name, kind="error")], inside)

    def _finished_alone(self, task: SavedTask) -> bool:
        """A node whose router raised has output too."""
        return bool(output_of(task)) and not (error_of(task) and self._ways.has_router(task.name))

    def _handler(self, task: SavedTask) -> SavedTask | None:
        name = self.start.graph.nodes[task.name].error_handler_node
        if not name or not any(channel == ERROR_SOURCE_NODE for channel, _ in task.writes):
            return None
        namespace = self.start.namespace_of(task._replace(name=name)).rpartition(":")[0]
        parts = (namespace, str(self.start.step + 1), name, PUSHED, "node_error_handler", task.id)
        task_id = _xxhash_str(bytes.fromhex(self.start.id.replace("-", "")), *parts)
        path = (*task.path[:3], "node_error_handler", False)
        return SavedTask(task_id, name, path, [], self.start.writes.get(task_id, []))

    def _finish(self, entry: Task, task: SavedTask) -> None:
        if not (output := output_of(task)):
            self.unseen.append(
                f"The checkpoints do not hold what {task.name} returned, as happens when its cache answers or "
                'under durability="exit".'
            )
            return
        self._outputs.append((entry, task))
        arrows = self._ways.taken(task.name, output)
        self.taken += [edge for edge in arrows if edge["target"] != END]
        if ends := [edge for edge in arrows if edge["target"] == END]:
            entry["ends"] = ends
        if lost := [
            edge["target"] for edge in arrows if edge["target"] not in (END, *self.start.graph.nodes)
        ]:
            entry["lost"] = lost
        if entry.get("inner"):
            self._note_handover(entry, task, arrows)

    def _note_handover(self, host: Task, task: SavedTask, arrows: list[Edge]) -> None:
        """A Command for the parent graph leaves no write in the subgraph, which seems to stop short."""
        inner = host["inner"][-1]
        due = inner["ending"].get("next", [])
        is_the_node = hasattr(self.start.graph.nodes[task.name].bound, "channels")
        goto = [edge["target"] for edge in arrows if edge["kind"] == "command" and edge["target"] != END]
        if inner["ending"]["status"] == "stopped" and len(due) == 1 and (is_the_node or goto):
            via = [edge for edge in inner["ending"].get("arrows", ()) if edge["target"] == due[0]]
            handing = Task(node=due[0], status="done", via=via, to_parent=True)
            if goto:
                handing["goto"] = host["goto"] = goto
            if update := {
                key: value for key, value in output_of(task) if key in self.start.graph.builder.channels
            }:
                handing["returned"] = encode(update)
            inner["steps"].append(Step(tasks=[handing], changes=[], unmerged=True))
            inner["ending"] = Ending(status="finished")
            inner.pop("unseen", None)

    def write_updates(self, keys: list[str], tracker: Tracker) -> None:
        """Call this while `tracker` holds the state that the tasks were given."""
        for entry, task in self._outputs:
            for channel, value in output_of(task):
                if channel in keys:
                    entry.setdefault("writes", []).append([channel, tracker.encode_write(channel, value)])
                elif channel == END and value is not None:  # an @entrypoint's result
                    entry["returned"] = encode(value)

    @property
    def starts(self) -> int:
        return max(map(len, self.attempts))

    @property
    def left_a_mark(self) -> bool:
        return any(
            attempt.entry["status"] != "unfinished" or "inner" in attempt.entry
            for attempts in self.attempts
            for attempt in attempts
        )

    def entries(self, number: int) -> list[Task]:
        """The tasks at one start of the step."""
        entries = []
        for task_id, attempts in zip(self._ids, self.attempts, strict=True):
            entry = attempts[min(number, len(attempts) - 1)].entry
            if task_id in self._added:
                if number < self.starts - 1:
                    continue
            elif number >= len(attempts) and entry["status"] == "done":
                entry = entry | {"status": "kept"}
                entry.pop("inner", None)
                entry.pop("resumed", None)
            entries.append(entry)
        return entries

    def answers(self, number: int) -> list[Value]:
        """What was answered after that start."""
        given = [attempts[number].answer for attempts in self.attempts if number < len(attempts)]
        return [answer for answer in given if answer is not None]

    def ending(self, entries: list[Task]) -> Ending:
        """How a start that did not merge ended its run."""
        due = [entry["node"] for entry in entries if entry["status"] not in ("done", "kept")]
        handled = {edge["source"] for entry in entries for edge in entry["via"] if edge["kind"] == "error"}
        if failed := [entry for entry in entries if "error" in entry and entry["node"] not in handled]:
            return Ending(status="failed", error=failed[0]["error"], next=due)
        if asked := [question for entry in entries for question in entry.get("interrupts", ())]:
            return Ending(status="paused", interrupts=asked, next=due)
        if any(entry["status"] == "paused" for entry in entries):
            return Ending(status="paused", next=due)
        return Ending(status="stopped", next=due) if due else self._merge_again()

    def _merge_again(self) -> Ending:
        """Every task finished and nothing was saved after them. Merge their updates, as `get_state` does."""
        updates: dict[str, list[Any]] = {}
        tasks = [task for _, task in self._outputs]
        for task in tasks:
            for channel, value in output_of(task):
                updates.setdefault(channel, []).append(value)
        try:
            for channel in filter(self.start.channels.__contains__, updates):
                self.start.channels[channel].copy().update(updates[channel])
        except Exception as error:
            return Ending(status="failed", error=errors.located(error, tasks, "run"))
        return Ending(status="stopped")


def _without_the_edit(tasks: list[SavedTask]) -> list[SavedTask]:
    """update_state files its writes under the task of `as_node`, which then looks as if it had run."""
    if not any(map(was_held_up, tasks)):
        return [task._replace(writes=[]) for task in tasks]
    return [
        task._replace(writes=[write for write in task.writes if write[0] in CONTROL_WRITES])
        if was_held_up(task)
        else task
        for task in tasks
    ]

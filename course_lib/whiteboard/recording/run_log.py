"""What one run of one graph did, step by step. A subgraph's run has a log of its own."""

from typing import TYPE_CHECKING, Any

from langgraph._internal._constants import CONF
from langgraph.errors import GraphBubbleUp, GraphInterrupt, ParentCommand
from langgraph.pregel._algo import task_path_str
from langgraph.types import Command, Send

from ..boards import differences
from ..codec import encode
from ..schema import START, Board, Edge, Ending, Opening, Run, Step, Waiting
from ..shape import BRANCH, joins_of
from . import errors
from .task_log import SENDS, TaskLog
from .tracker import Tracker

if TYPE_CHECKING:
    from .session import Session


class StepLimit(GraphBubbleUp):
    """Ends a run at `max_steps`. LangGraph neither retries nor saves this kind of exception."""


class RunLog:
    def __init__(self, session: "Session", loop: Any, graph: Any, board_before: Board) -> None:
        self.session, self.loop, self.nodes = session, loop, graph.nodes
        index = session.shapes.index_of(graph)
        self.shape = session.shapes.all[index]
        self.keys = dict.fromkeys(key["name"] for key in self.shape["keys"])
        self.reduced = {key["name"] for key in self.shape["keys"] if "reducer" in key}
        self.accepted = {
            *self.keys,
            *getattr(getattr(graph, "builder", None), "managed", ()),
            "__interrupt__",
        }
        self.fixed_edges: dict[str, list[Edge]] = {}
        for edge in self.shape["edges"]:
            if edge["kind"] == "fixed":
                self.fixed_edges.setdefault(edge["source"], []).append(edge)
        self.tracker = Tracker()
        self.entry = Run(
            graph=index, opening=Opening(kind="input", changes=[]), steps=[], ending=Ending(status="finished")
        )
        self._graph, self._joins, self._board_before = graph, joins_of(graph), board_before
        self._deferred = [node["name"] for node in self.shape["nodes"] if node.get("defer")]
        self._arrows: list[Edge] = []  # taken, and not yet followed by their target's task
        self._tasks: dict[str, TaskLog] = {}
        self._opened = False
        self._checkpoint = ""
        self._taken: list[Edge] = []
        self.final_state: dict[str, Any] = {}
        self._merging: tuple[Step, dict[str, Any]] | None = None

    def has_state(self, task: Any) -> bool:
        """False for an @entrypoint and a @task, which return any value instead of an update."""
        return self.shape["kind"] == "graph" and task.path[-1] is not True

    def choice_kind(self, source: str) -> str:
        return (
            "conditional"
            if any(router["source"] == source for router in self.shape["routers"])
            else "command"
        )

    def state(self) -> dict[str, Any]:
        channels = getattr(self.loop, "channels", {})
        return {
            key: channels[key].get() for key in self.keys if key in channels and channels[key].is_available()
        }

    def loaded(self) -> None:
        """The thread's checkpoint has been read, and the input is not yet applied."""
        loop, opening = self.loop, self.entry["opening"]
        given, saved = loop.input, loop.checkpoint["channel_versions"]
        if carried := [key for key in self.keys if key in saved]:
            opening["carried"] = carried
        if loop.checkpoint_metadata.get("source") == "update":
            opening["edited"] = True
        resuming = bool(saved) and loop.config[CONF].get(
            "__pregel_resuming", given is None or isinstance(given, Command)
        )
        if isinstance(given, Command):
            opening["value"] = encode(given.resume if given.resume is not None else given.update)
        elif given is not None and not resuming:
            opening["value"] = encode(given)
        if resuming:
            opening["kind"] = (
                "resume" if isinstance(given, Command) and given.resume is not None else "continue"
            )
        elif waiting := self._ready():
            opening["abandoned"] = waiting
        if saved:
            self._pick_up(resuming)
        if isinstance(given, Command):
            for target in [given.goto] if isinstance(given.goto, (str, Send)) else given.goto:
                sent = isinstance(target, Send)
                self._arrows.append(
                    Edge(
                        source=START,
                        target=getattr(target, "node", target),
                        kind="send" if sent else "command",
                    )
                )

    def _pick_up(self, resuming: bool) -> None:
        """Finds the checkpoint, or the one that update_state edited, earlier on the timeline."""
        loop, opening = self.loop, self.entry["opening"]
        mark = self.session.marks.get(loop.checkpoint["id"])
        if mark is None and opening.get("edited") and loop.prev_checkpoint_config:
            mark = self.session.marks.get(loop.prev_checkpoint_config[CONF]["checkpoint_id"])
        if mark and resuming:
            self._arrows = list(mark.arrows)
        if self is self.session.top:
            chosen = loop.config[CONF].get("checkpoint_id")
            behind = (
                mark.step < self.session.last_merged_step if mark else loop._addressed_checkpoint_superseded
            )
            if behind and (chosen or opening.get("edited")):
                opening["kind"] = "fork"
                if mark:
                    opening["from_step"] = mark.step

    def _ready(self) -> list[str]:
        """The nodes that the saved state calls for next."""
        channels = self.loop.channels
        ready = [
            name
            for name, node in self.nodes.items()
            if any(channels[c].is_available() for c in node.triggers)
        ]
        sent = (
            [send.node for send in channels[SENDS].get()]
            if SENDS in channels and channels[SENDS].is_available()
            else []
        )
        return [name for name in [*ready, *sent] if name != START]

    def _open(self) -> None:
        if not self._opened:
            self._opened = True
            self.tracker.look(self.state())
            self.entry["opening"]["changes"] = differences(self._board_before, self.tracker.board())

    def _mark(self) -> None:
        self._checkpoint = self.loop.checkpoint["id"]
        if self.loop.checkpointer:
            self.session.mark(self._checkpoint, self, self._arrows)

    def step_starts(self) -> None:
        tasks = list(self.loop.tasks.values())
        self._mark()
        if tasks[0].name != START:
            self._open()
            self.session.allow_step(len(self.entry["steps"]))
        sends = [edge for edge in self._arrows if edge["kind"] == "send"]
        for task in tasks:
            if task.path[0] != "__pregel_push":
                self.add_task(task, self._pulled_by(task))
            elif len(task.path) > 3:
                self.add_task(task, [])
            else:
                sent = [
                    edge for edge in sends[task.path[1] : task.path[1] + 1] if edge["target"] == task.name
                ]
                self.add_task(task, sent).entry["input"] = encode(task.input)

    def _pulled_by(self, task: Any) -> list[Edge]:
        name, channels = task.name, self.loop.channels
        if self.shape["kind"] == "functional":
            return [Edge(source=START, target=name, kind="fixed")] if START in task.triggers else []
        via = [
            edge
            for c in task.triggers
            if c in self._joins and channels[c].is_available()
            for edge in self._joins[c]
        ]
        if name != START and channels[BRANCH + name].is_available():
            for edge in self._arrows:
                if edge["target"] == name and edge["kind"] != "send" and edge not in via[-8:]:
                    via.append(edge)
        if (
            not via
            and self.entry["opening"].get("edited")
            and all(r["declared"] for r in self.shape["routers"])
        ):
            # update_state follows declared arrows only, so a lone arrow in is the one that it took.
            into = [edge for edge in self.shape["edges"] if edge["target"] == name]
            return into if len(into) == 1 else []
        return via

    def add_task(self, task: Any, via: list[Edge]) -> TaskLog:
        log = self._tasks[task.id] = TaskLog(self, task, via)
        self.session.tasks[task.id] = log
        return log

    def task(self, task_id: str) -> TaskLog | None:
        return self._tasks.get(task_id)

    def _write_up_tasks(self) -> tuple[Step, list[Edge]]:
        logs = list(self._tasks.values())
        if len(logs) > 1:
            logs.sort(key=lambda log: task_path_str(log.task.path))
        arrows = [edge for log in logs for edge in log.write_up()]
        step = Step(tasks=[log.entry for log in logs], changes=[])
        if logs[0].task.name == START:
            self._note_start(logs[0])
            return step, arrows
        if unknown := dict.fromkeys(log.task.name for log in logs if not log.entry["via"]):
            step["unseen"] = [
                f"The arrow into {name} was taken before this recording began." for name in unknown
            ]
        self.entry["steps"].append(step)
        return step, arrows

    def _note_start(self, log: TaskLog) -> None:
        opening = self.entry["opening"]
        for name in ("routes", "ends", "lost"):
            if name in log.entry:
                opening[name] = log.entry[name]  # type: ignore[literal-required]
        builder = self._graph.builder
        if isinstance(given := log.task.input, dict):
            if dropped := [str(key) for key in given if key not in builder.schemas[builder.input_schema]]:
                opening["dropped"] = dropped

    def before_merge(self) -> None:
        """Writes are read now, since a reducer may change them in place."""
        step, arrows = self._write_up_tasks()
        aliased = {key for log in self._tasks.values() for key in log.aliased}
        early = {key: encode(self.loop.channels[key].get()) for key in aliased}
        early = {key: value for key, value in early.items() if value != self.tracker.last_seen(key)}
        self._merging = step, early
        self._taken = arrows

    def after_merge(self) -> None:
        assert self._merging
        (step, early), self._merging = self._merging, None
        channels = self.loop.channels
        ran = {log.task.name for log in self._tasks.values() if log.task.path[0] != "__pregel_push"}
        held = [
            e
            for e in self._arrows
            if e["target"] in self._deferred and e["target"] not in ran and e["kind"] != "send"
        ]
        self._arrows = held + self._taken
        for task_id in self._tasks:
            self.session.tasks.pop(task_id, None)
        self._tasks = {}
        if step["tasks"][0]["node"] == START:
            self._open()
            return
        written = {key for task in step["tasks"] for key, _ in task.get("writes", ())}
        step["changes"] = self.tracker.look(self.state(), written)
        self._note_changes_in_place(step, written)
        if twice := sorted(key for key, value in early.items() if value != self.tracker.last_seen(key)):
            step["twice"] = twice
        if (self._joins or self._deferred) and (waiting := self._waiting(channels)):
            step["waiting"] = waiting

    def _note_late_changes(self, step: Step) -> None:
        for key, since in self.tracker.found_late.items():
            step.setdefault("unseen", []).append(
                f"{key} was changed in place at some point after step {since} of this run; the recorder cannot tell when."
            )

    def _note_changes_in_place(self, step: Step, written: set[str]) -> None:
        late = self.tracker.found_late
        self._note_late_changes(step)
        ran = [task for task in step["tasks"] if task["status"] == "done"]
        for change in step["changes"]:
            key = change["key"]
            if (
                key in written
                or key in late
                or change["op"] == "delete"
                or type(self.loop.channels[key]).__name__ == "Topic"
            ):
                continue
            if any(key in task.get("mutated", ()) for task in ran):
                continue
            if len(ran) == 1:
                ran[0].setdefault("mutated", []).append(key)
            else:
                step.setdefault("unseen", []).append(
                    f"{key} was changed in place; the recorder cannot tell by which node."
                )

    def _waiting(self, channels: Any) -> list[Waiting]:
        waiting = []
        for channel, edges in self._joins.items():
            barrier = channels[channel]
            if barrier.seen and not barrier.is_available():
                waiting.append(
                    Waiting(
                        node=edges[0]["target"],
                        has=sorted(barrier.seen),
                        needs=sorted(barrier.names - barrier.seen),
                    )
                )
        for name in self._deferred:
            sources = [
                edge["source"] for edge in self._arrows if edge["target"] == name and edge["kind"] != "send"
            ]
            if sources and not channels[BRANCH + name].is_available():
                waiting.append(Waiting(node=name, has=list(dict.fromkeys(sources)), needs=[]))
        return waiting

    def close(self, error: BaseException | None) -> None:
        """The loop has ended, and so have its threads. `error` is what ended it."""
        loop, ending, logs = self.loop, self.entry["ending"], list(self._tasks.values())
        step = self._merging[0] if self._merging else self._write_up_tasks()[0] if logs else None
        starting = bool(logs) and logs[0].task.name == START
        self._open()
        if step:
            step["unmerged"] = True
        elif self.entry["steps"] and (changes := self.tracker.look(self.state(), last=True)):
            self.entry["steps"][-1]["changes"] += changes
            self._note_late_changes(self.entry["steps"][-1])
        if isinstance(error, StepLimit):
            ending["status"] = "stopped"
        elif isinstance(error, GraphInterrupt):
            ending["status"] = "paused"
            if asked := [encode(interrupt.value) for interrupt in (error.args[0] if error.args else ())]:
                ending["interrupts"] = asked
        elif error is not None and not isinstance(error, ParentCommand):
            culprit = next((log for log in logs if log.failure is error), None)
            where = "input" if starting or not hasattr(loop, "tasks") else "run"
            ending["status"] = "failed"
            ending["error"] = (
                culprit.entry["error"]
                if culprit
                else errors.located(error, [log.task for log in logs], where)
            )
        elif getattr(loop, "status", None) == "out_of_steps":
            ending["status"] = "failed"
            limit = loop.config["recursion_limit"]
            ending["error"] = {
                "type": "GraphRecursionError",
                "text": f"Recursion limit of {limit} reached",
                "where": "limit",
            }
        if not logs and hasattr(loop, "tasks"):
            self._mark()
        if ending["status"] != "finished":
            unfinished = [
                log.task.name for log in logs if log.entry["status"] not in ("done", "kept", "cached")
            ]
            if pending := unfinished if logs else self._ready() if hasattr(loop, "channels") else []:
                ending["next"] = [name for name in pending if name != START]
            if loop.checkpointer and self._checkpoint:
                ending["checkpoint"], ending["arrows"] = self._checkpoint, self._arrows
        self.final_state, self.loop, self._tasks = self.state(), None, {}

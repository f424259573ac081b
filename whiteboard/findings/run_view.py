"""One run, laid out for the questions that the kinds ask of it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..boards import written_in_full
from ..schema import ANY_KEY, START, Board, Edge, Node, Router, Task, Value
from ..timeline import PlacedRun, PlacedStep


class Merge(NamedTuple):
    """A task's write to a key that already had a value."""

    moment: PlacedStep
    task: Task
    key: str
    old: Value
    written: Value
    new: Value

    @property
    def node(self) -> str:
        return self.task["node"]


class RunView:
    def __init__(self, placed: PlacedRun, outer: "RunView | None" = None, host: str = "") -> None:
        """A subgraph's run has the `outer` view around it, whose node `host` it runs in."""
        self.placed, self.outer, self.host = placed, outer, host
        self.run, self.shape = placed.run, placed.shape
        self.opening, self.ending = self.run["opening"], self.run["ending"]
        self.nodes = {node["name"]: node for node in self.shape["nodes"]}
        self.reducers = {key["name"]: key.get("reducer", "") for key in self.shape["keys"]}
        self.tasks = numbered_tasks(placed)
        self.ran = {task["node"] for _, task in self.tasks}
        self._reads: dict[str, set[str]] = {}

    @property
    def start(self) -> int:
        """Where the player shows this run's opening: a later run's goes with its first step."""
        return self.placed.first + bool(self.placed.previous and self.run["steps"])

    @property
    def is_over(self) -> bool:
        return self.ending["status"] in ("finished", "failed")

    @property
    def ran_out_of_steps(self) -> bool:
        return self.ending["status"] == "stopped" or self.ending.get("error", {}).get("where") == "limit"

    @property
    def last_tasks(self) -> list[Task]:
        return self.run["steps"][-1]["tasks"] if self.run["steps"] else []

    @cached_property
    def final_board(self) -> Board:
        return self.placed.final_board()

    @cached_property
    def workers(self) -> set[str]:
        """The nodes that were given a payload in place of the state."""
        return {task["node"] for _, task in self.tasks if "input" in task}

    @cached_property
    def start_task(self) -> Task:
        """START as a task, for the routers that follow it."""
        opening = self.opening
        routes, ends, lost = opening.get("routes", []), opening.get("ends", []), opening.get("lost", [])
        return Task(node=START, status="done", via=[], routes=routes, ends=ends, lost=lost)

    @cached_property
    def tasks_since_input(self) -> list[tuple[int, Task]]:
        """This run's tasks, after those of the runs that it resumes or forks."""
        placed_runs = [self.placed]
        while placed_runs[-1].run["opening"]["kind"] != "input" and placed_runs[-1].previous:
            placed_runs.append(placed_runs[-1].previous)
        return [numbered for placed in reversed(placed_runs) for numbered in numbered_tasks(placed)]

    @cached_property
    def ran_since_input(self) -> set[str]:
        return {task["node"] for _, task in self.tasks_since_input}

    def tasks_with(self, *facts: str) -> Iterator[tuple[PlacedStep, Task]]:
        """The tasks that have any of these entries, with their boards, which are replayed only if need be."""
        if any(fact in task for _, task in self.tasks for fact in facts):
            for moment in self.placed.moments():
                yield from (
                    (moment, task) for task in moment.step["tasks"] if not task.keys().isdisjoint(facts)
                )

    def merges(self) -> Iterator[Merge]:
        """The writes that went through a reducer."""
        for moment, task in self.tasks_with("writes") if any(self.reducers.values()) else ():
            for key, value in task["writes"] if "unmerged" not in moment.step else ():
                if self.reducers.get(key) and key in moment.before and key in moment.after:
                    old = moment.before[key]
                    yield Merge(moment, task, key, old, written_in_full(value, old), moment.after[key])

    def edges_from(self, node: str, kind: str) -> list[Edge]:
        return [edge for edge in self.shape["edges"] if edge["source"] == node and edge["kind"] == kind]

    def routers_after(self, node: str) -> list[Router]:
        return [router for router in self.shape["routers"] if router["source"] == node]

    def own_reads(self, node: str) -> set[str]:
        """The keys that a node's code looks up."""
        return keys_read([self.nodes[node]] if node in self.nodes else [])

    def reads(self, node: str) -> set[str]:
        """The keys that a node and its routers look up."""
        if node not in self._reads:
            self._reads[node] = self.own_reads(node) | keys_read(self.routers_after(node))
        return self._reads[node]

    def reads_from_update(self, node: str) -> set[str]:
        """LangGraph shows a router with no type hint the node's raw update, undeclared keys and all."""
        routers = [router for router in self.routers_after(node) if "hinted" not in router]
        return keys_read(routers) if self.shape["style"] == "dict" else set()

    def may_read(self, node: str, key: str) -> bool:
        return key in self.reads(node) or ANY_KEY in self.reads(node)

    def reads_after(self, number: int) -> set[str]:
        """The keys that are looked up in the state in any step after this one."""
        later = [
            node for node, last in self._last_steps.items() if last > number and node not in self.workers
        ]
        return {key for node in later for key in self.reads(node)}

    @cached_property
    def _last_steps(self) -> dict[str, int]:
        return {task["node"]: number for number, task in self.tasks}


def numbered_tasks(placed: PlacedRun) -> list[tuple[int, Task]]:
    steps = enumerate(placed.run["steps"], placed.first + 1)
    return [(number, task) for number, step in steps for task in step["tasks"]]


def keys_read(readers: Iterable[Node | Router]) -> set[str]:
    return {key for reader in readers for key in reader.get("reads", [ANY_KEY])}


def contents_read(readers: Iterable[Node | Router]) -> set[str]:
    """The keys that are read for more than their length."""
    return {key for reader in readers for key in keys_read([reader]) if key not in reader.get("counts", ())}


def keys_written(*tasks: Task) -> set[str]:
    return {key for task in tasks for key, _ in task.get("writes", ())}


def keys_changed(*moments: PlacedStep) -> set[str]:
    return {change["key"] for moment in moments for change in moment.step["changes"]}


def sources(edges: Iterable[Edge]) -> list[str]:
    return list(dict.fromkeys(edge["source"] for edge in edges))


def targets(edges: Iterable[Edge]) -> list[str]:
    return list(dict.fromkeys(edge["target"] for edge in edges))


def reachable(starts: Iterable[str], arrows: set[tuple[str, str]]) -> set[str]:
    reached = set(starts)
    while new := {target for source, target in arrows if source in reached} - reached:
        reached |= new
    return reached

"""What each kind of finding is made from."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..code import ANY_KEY
from ..schema import Node, Router, Task
from ..timeline import Moment, Passage
from ..values import listing, name_of

Level = Literal["mistake", "note"]


@dataclass(frozen=True)
class Finding:
    """A `mistake` failed the run or visibly harmed it. A `note` may be just what the author meant."""

    level: Level
    step: int
    text: str


@dataclass(frozen=True)
class Found:
    """A finding, with what is needed to keep it from being said twice."""

    level: Level
    step: int
    text: str
    cause: Hashable
    keys: frozenset[str] = field(default_factory=frozenset)  # keys that this leaves missing or stale
    nodes: frozenset[str] = field(default_factory=frozenset)  # nodes that this strands, or starts by surprise
    kind: object = None  # the function that found it


class Scene:
    """One run, laid out for the questions that the kinds ask of it."""

    def __init__(self, passage: Passage, outer: "Scene | None" = None, host: str = "") -> None:
        self.passage, self.outer, self.host = passage, outer, host
        self.run, self.shape = passage.run, passage.shape
        self.nodes = {node["name"]: node for node in self.shape["nodes"]}
        self.reducers = {key["name"]: key.get("reducer") for key in self.shape["keys"]}

    @property
    def start(self) -> int:
        """Where the player shows this run's opening: a later run's goes with its first step."""
        return self.passage.first + bool(self.passage.previous and self.run["steps"])

    @cached_property
    def ran(self) -> set[str]:
        return {task["node"] for step in self.run["steps"] for task in step["tasks"]}

    def ever_ran(self, node: str) -> bool:
        """In this run, or in an earlier part of it: before a pause, or before the fork."""
        passage: Passage | None = self.passage
        while passage:
            if any(task["node"] == node for step in passage.run["steps"] for task in step["tasks"]):
                return True
            if passage.run["opening"]["kind"] == "input":
                return False
            passage = passage.previous
        return False

    def tasks(self) -> Iterator[tuple[Moment, Task]]:
        for moment in self.passage.moments():
            for task in moment.step["tasks"]:
                yield moment, task

    def steps_of_tasks(self) -> Iterator[tuple[int, Task]]:
        """Quicker than `tasks`, for the kinds that need no board."""
        for number, step in enumerate(self.run["steps"], self.passage.first + 1):
            for task in step["tasks"]:
                yield number, task

    def routers_after(self, node: str) -> list[Router]:
        return [router for router in self.shape["routers"] if router["source"] == node]

    def reads(self, node: str) -> set[str]:
        """The keys that a node and its routers look up."""
        readers: list[Node | Router] = [*self.routers_after(node)]
        if node in self.nodes:
            readers.append(self.nodes[node])
        return {key for reader in readers for key in reader.get("reads", [ANY_KEY])}

    def may_read(self, node: str, key: str) -> bool:
        return not self.reads(node).isdisjoint({key, ANY_KEY})


def code(name: str) -> str:
    return f"`{name_of(name)}`"


def codes(names: Iterable[str], word: str = "and") -> str:
    return listing(map(code, names), word)


def router_after(source: str, name: str = "the router") -> str:
    return f"the router{'' if name == 'the router' else ' ' + code(name)} after {code(source)}"


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]

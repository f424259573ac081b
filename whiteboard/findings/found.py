"""A finding, and the means to say each cause only once."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Level = Literal["mistake", "note"]


@dataclass(frozen=True)
class Finding:
    """A `mistake` failed the run or visibly harmed it. A `note` may be just what the author meant."""

    level: Level
    step: int
    text: str


@dataclass(frozen=True)
class Found:
    """A finding, with what is needed to tell its repeats and its symptoms."""

    level: Level
    step: int
    text: str
    cause: Hashable  # the same for every repeat
    keys: Collection[str] = ()  # keys that this leaves missing or stale
    nodes: Collection[str] = ()  # nodes that this strands, or starts by surprise
    kind: object = None  # the function that found it

    def touches(self, keys: Iterable[str] = (), nodes: Iterable[str] = ()) -> bool:
        return any(key in self.keys for key in keys) or any(node in self.nodes for node in nodes)


def mistake_if(harm: object) -> Level:
    return "mistake" if harm else "note"


class Sighting(NamedTuple):
    step: int
    node: str
    key: str


class Habit(NamedTuple):
    """One slip, made by some nodes with some keys."""

    step: int
    nodes: list[str]
    keys: list[str]


def habits(sightings: Iterable[Sighting]) -> list[Habit]:
    """Sightings that share a node or a key have one cause."""
    first: dict[tuple[str, str], Sighting] = {}
    for sighting in sightings:
        first.setdefault((sighting.node, sighting.key), sighting)
    groups: list[list[Sighting]] = []
    for new in first.values():
        related = [
            group for group in groups if any(new.node == old.node or new.key == old.key for old in group)
        ]
        groups = [group for group in groups if group not in related]
        groups.append([*(old for group in related for old in group), new])
    return [_habit(group) for group in groups]


def _habit(group: list[Sighting]) -> Habit:
    steps, nodes, keys = zip(*group, strict=True)
    return Habit(min(steps), list(dict.fromkeys(nodes)), list(dict.fromkeys(keys)))

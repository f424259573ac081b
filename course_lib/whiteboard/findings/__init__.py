"""Explains what went wrong in a run. Each kind of mistake is one small function over the trace."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from ..schema import Error, TraceData
from ..timeline import passages
from . import failures, loops, merges, routing, threads, tool_calls, updates
from .found import Finding, Found, Scene, code

__all__ = ["Finding", "findings_of"]

# Causes come before the kinds that may be only their symptoms.
_KINDS = (*updates.KINDS, *merges.KINDS, *routing.KINDS, *threads.KINDS, *tool_calls.KINDS, *loops.KINDS)
_SYMPTOMS = (
    routing.join_runs_twice,
    routing.join_never_fires,
    routing.node_never_reached,
    loops.loop_never_ends,
)


def findings_of(data: TraceData) -> list[Finding]:
    by_cause: dict[Hashable, Found] = {}
    for passage in passages(data):
        for found in _in_run(Scene(passage), passage.run["ending"].get("error")):
            known = by_cause.get((found.kind, found.cause))
            if known is None or (known.level, found.level) == ("note", "mistake"):
                by_cause[found.kind, found.cause] = found
    ordered = sorted(by_cause.values(), key=lambda found: found.step)
    return [Finding(found.level, found.step, found.text) for found in ordered]


def _same_error(one: Error | None, other: Error | None) -> bool:
    return (
        one is not None
        and other is not None
        and one["type"] == other["type"]
        and (one["text"] in other["text"] or other["text"] in one["text"])
    )


def _in_run(scene: Scene, fatal: Error | None) -> list[Found]:
    """`fatal` is the error that ended the whole run. One that a retry or a handler got past needs no finding."""
    found = list(_in_subgraphs(scene, fatal))
    for kind in _KINDS:
        for new in kind(scene):
            causes = (
                [old for old in found if old.keys & new.keys or old.nodes & new.nodes]
                if kind in _SYMPTOMS
                else []
            )
            if not causes:
                found.append(replace(new, kind=kind))
            elif new.level == "mistake":
                _blame(found, causes[0])
    if _same_error(error := scene.run["ending"].get("error"), fatal):
        assert error
        _explain(failures.Failure(scene, error), found)
    return found


def _in_subgraphs(scene: Scene, fatal: Error | None) -> Iterator[Found]:
    for number, task in scene.steps_of_tasks():
        for inner in scene.passage.inside(task):
            for found in _in_run(Scene(inner, scene, task["node"]), fatal):
                text = f"Inside {code(task['node'])}: {found.text}"
                yield Found(
                    found.level, number, text, (task["node"], found.cause), keys=found.keys, kind=found.kind
                )


def _blame(found: list[Found], cause: Found) -> None:
    """The run showed the harm, so what was only a note is a mistake."""
    found[found.index(cause)] = replace(cause, level="mistake")


def _explain(failure: failures.Failure, found: list[Found]) -> None:
    scene, error, task = failure.scene, failure.error, failure.task
    if task and any(_same_error(inner["ending"].get("error"), error) for inner in task.get("inner", ())):
        return
    key = error.get("key", "")
    if error.get("where") == "merge":
        writers = {writer["node"] for writer in failure.writers(key)}
        causes = [
            old for old in found if old.kind is routing.fixed_edge_beside_choice and writers <= old.nodes
        ]
    elif "without checkpointer" in error["text"]:
        paused = scene.passage.previous and scene.passage.previous.run["ending"]["status"] == "paused"
        if paused:
            return
        causes = [old for old in found if old.kind is threads.checkpointer_missing]
    else:
        causes = [old for old in found if key in old.keys]
    if causes:
        _blame(found, causes[0])
    elif text := next(filter(None, (kind(failure) for kind in failures.KINDS)), None):
        found.append(Found("mistake", scene.passage.last, text, (failure.node, error["type"], key)))

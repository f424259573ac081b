"""Values that never reach the state."""

from collections.abc import Iterator

from ...codec import tag
from ...schema import ROOT, Route, Task
from ...timeline import PlacedStep
from ..finding import Candidate, Occurrence, grouped, mistake_if
from ..run_view import RunView, keys_changed, keys_read, keys_written
from ..wording import codes, it_or_them, respelt, router_after, sentence

_MESSAGE_FIELDS = {"content", "additional_kwargs"}


def key_not_in_schema(view: RunView) -> Iterator[Candidate]:
    for step, nodes, keys in grouped(_dropped(view)):
        meant = [close for key in keys if (close := _key_meant(view, nodes[0], key))]
        if _MESSAGE_FIELDS.issubset(keys):
            text = (
                f"{codes(nodes)} returned a bare message, but a node must return a dict of updates, so LangGraph "
                'dropped it without a word. Return {"messages": [message]}.'
            )
        else:
            text = (
                f"{codes(nodes)} returned {codes(keys)}, but the state has no such key, so LangGraph dropped the "
                f"value without a word. {spelling_fix(keys, meant)}"
            )
        yield Candidate("mistake", step, text, keys[0], keys=[*keys, *meant])


def _dropped(view: RunView) -> Iterator[Occurrence]:
    for number, task in view.tasks:
        for key, _ in task.get("dropped", ()):
            node = task["node"]
            for_router = key in view.reads_from_update(node) and key not in view.reads_after(number)
            own_input = key in task.get("echoed", ()) and (
                "input" in task or "whole" in task or key in view.own_reads(node)
            )
            if not for_router and not own_input:
                yield Occurrence(number, node, key)


def _key_meant(view: RunView, node: str, key: str) -> str | None:
    """`total` is no misspelling of `subtotal`, which the same node reads and another has written."""
    close = respelt(key, view.reducers)
    others = keys_written(*(task for _, task in view.tasks if task["node"] != node))
    in_use = close in others or close in view.own_reads(node)
    return None if close and in_use and abs(len(close) - len(key)) > 2 else close


def spelling_fix(keys: list[str], meant: list[str]) -> str:
    if meant:
        return f"Did you mean {codes(meant)}? Use the key as the state spells it, or add {codes(keys)} to the state."
    return f"Add {codes(keys)} to the state's schema, or use a key that it has."


def state_changed_not_returned(view: RunView) -> Iterator[Candidate]:
    lost, harmed = [], set()
    for moment, task, key in _unreturned(view):
        if not _shows_anyway(moment, task, key):
            lost.append(Occurrence(moment.number, task["node"], key))
            harmed |= set() if _may_be_scratch(view, moment, task, key) else {key}
    for step, nodes, keys in grouped(lost):
        text = (
            f"{codes(nodes)} set {codes(keys)} on its own copy of the state and did not return {it_or_them(keys)}, "
            f"so the state never got the change. {_return_instead(keys)}"
        )
        yield Candidate(mistake_if(harmed.intersection(keys)), step, text, keys[0], keys=keys)


def state_changed_in_place(view: RunView) -> Iterator[Candidate]:
    leaks = (
        Occurrence(moment.number, task["node"], key)
        for moment, task, key in _unreturned(view)
        if _shows_anyway(moment, task, key) and _is_own_doing(view, moment, task, key)
    )
    for step, nodes, keys in grouped(leaks):
        text = (
            f"{codes(nodes)} changed {codes(keys)} in place and did not return {it_or_them(keys)}. The change shows "
            f"in the state, but it passed no reducer and a checkpointer may not save it. {_return_instead(keys)}"
        )
        yield Candidate("note", step, text, keys[0])


def _unreturned(view: RunView) -> Iterator[tuple[PlacedStep, Task, str]]:
    for moment, task in view.tasks_with("assigned", "mutated"):
        if task["status"] == "done" and "unmerged" not in moment.step and "to_parent" not in task:
            mutated = (
                [] if "input" in task else task.get("mutated", [])
            )  # a Send's payload is the worker's own
            for key in dict.fromkeys([*task.get("assigned", ()), *mutated]):
                if key in view.reducers and key not in keys_written(task) and key != ROOT:
                    yield moment, task, key


def _shows_anyway(moment: PlacedStep, task: Task, key: str) -> bool:
    return key in task.get("mutated", ()) and key in keys_changed(moment)


def _may_be_scratch(view: RunView, moment: PlacedStep, task: Task, key: str) -> bool:
    """The node may have set the key only for its own use: it reads it, returns something, and no one else asks."""
    node = task["node"]
    is_counter_or_flag = isinstance(moment.before.get(key), int)
    used = "writes" in task and view.may_read(node, key) and not is_counter_or_flag
    return used and key not in view.reads_after(moment.number) | keys_read(view.routers_after(node))


def _is_own_doing(view: RunView, moment: PlacedStep, task: Task, key: str) -> bool:
    """A sibling that runs at the same time sees the change too, and so does a node whose router made it."""
    by_router = any(key in route.get("mutated", ()) for route in task.get("routes", ()))
    return view.may_read(task["node"], key) and not by_router and tag(moment.after.get(key)) != "object"


def _return_instead(keys: list[str]) -> str:
    pairs = ", ".join(f'"{key}": ...' for key in keys)
    return f"Return {{{pairs}}} instead."


def router_changes_state(view: RunView) -> Iterator[Candidate]:
    if ROOT in view.reducers:
        return
    for number, task in [(view.start, view.start_task), *view.tasks]:
        for route in filter(_writes_for_nobody, task.get("routes", ())):
            who = sentence(router_after(task["node"], route["router"]))
            lost = [
                *route.get("assigned", ()),
                *(k for k in route.get("mutated", ()) if _is_copy(view, task, k)),
            ]
            keys = lost or route["mutated"]
            if lost:
                problem = f"set {codes(keys)}, but a router only chooses: what it writes is thrown away"
            else:
                problem = f"changed {codes(keys)} in place, where no reducer or checkpointer may see it"
            text = f"{who} {problem}. Set {codes(keys)} in a node, and return it from there."
            yield Candidate(mistake_if(lost), number, text, (task["node"], route["router"]), keys=lost)


def _writes_for_nobody(route: Route) -> bool:
    """A router that sends its copy of the state on to a worker has a use for what it sets there."""
    sends = any(answer.startswith("Send(") for answer in route.get("chose", ()))
    return ("assigned" in route or "mutated" in route) and not sends


def _is_copy(view: RunView, task: Task, key: str) -> bool:
    """Whether a router is given a container of its own for the key, and not the state's."""
    just_merged = bool(view.reducers.get(key)) and key in keys_written(task)
    return just_merged or view.shape["style"] == "pydantic"

"""Lists that were replaced, where they may have been meant to grow."""

from collections.abc import Iterable, Iterator

from ...schema import ANY_KEY, Node, Router, Value
from ...values import count
from ..finding import Candidate, Occurrence
from ..messages import gist, is_conversation
from ..run_view import RunView, contents_read, keys_written
from ..wording import code, codes, words_in

_RECORDS = {
    "audit",
    "events",
    "history",
    "journal",
    "log",
    "logs",
    "messages",
    "trail",
    "transcript",
    "visited",
}
_ITEMS_COMPARED = 20  # at each end of a list


def conversation_replaced_by_input(view: RunView) -> Iterator[Candidate]:
    if view.opening["kind"] != "input" or "abandoned" in view.opening:
        return
    for key in view.opening.get("carried", ()):
        old, new = view.placed.board_before.get(key), view.placed.opening_board.get(key)
        if not view.reducers.get(key) and is_conversation(old) and _nothing_kept(old, new):
            yield Candidate("note", view.start, _replaced("The new input", key, old), key)


def list_replaced(view: RunView) -> Iterator[Candidate]:
    first: dict[str, tuple[int, Value]] = {}
    replacers: dict[str, list[str]] = {}
    for (step, node, key), old in _suspect_replacements(view):
        first.setdefault(key, (step, old))
        replacers.setdefault(key, []).append(node)
    for key, (step, old) in first.items():
        node, *others = dict.fromkeys(replacers[key])
        likewise = f" Later, {codes(others)} did the same." if others else ""
        yield Candidate("note", step, _replaced(code(node), key, old, likewise), key, keys=[key])


def _suspect_replacements(view: RunView) -> Iterator[tuple[Occurrence, Value]]:
    """Replacing is what a plain key is for. Worth a word only for a record, or for items that went unused."""
    if view.shape["kind"] != "graph":
        return
    last_writer: dict[str, str] = {}
    used = set(view.opening.get("carried", ()))  # keys whose present value has had its reader
    for moment in view.placed.moments():
        tasks = [] if "unmerged" in moment.step else moment.step["tasks"]
        for node in {task["node"] for task in tasks}:
            used |= _keys_used(view, [view.nodes[node]])
        for task in tasks:
            node = task["node"]
            for key in sorted(key for key in keys_written(task) if not view.reducers.get(key)):
                old, new = moment.before.get(key, []), moment.after.get(key, [])
                if _nothing_kept(old, new):
                    refreshed = (
                        last_writer.get(key) == node and len(new) > 1
                    )  # as a retriever does on each lap
                    if _is_record(key, old, new) or key not in used and not refreshed:
                        yield Occurrence(moment.number, node, key), old
                last_writer[key] = node
                used.discard(key)
            if "routes" in task:
                used |= _keys_used(view, view.routers_after(node))


def _keys_used(view: RunView, readers: Iterable[Node | Router]) -> set[str]:
    reads = contents_read(readers)
    return set(view.reducers) if ANY_KEY in reads else reads


def _is_record(key: str, old: Value, new: Value) -> bool:
    return is_conversation(old) and is_conversation(new) or not _RECORDS.isdisjoint(words_in(key))


def _nothing_kept(old: Value, new: Value) -> bool:
    if not (old and new and isinstance(old, list) and isinstance(new, list)):
        return False
    kept = _ends(new)
    return not any(item in kept for item in _ends(old))


def _ends(items: list[Value]) -> list[Value]:
    return [gist(item) for item in (*items[:_ITEMS_COMPARED], *items[-_ITEMS_COMPARED:])]


def _replaced(who: str, key: str, old: Value, likewise: str = "") -> str:
    reducer = "add_messages" if is_conversation(old) else "operator.add"
    return (
        f"{who} replaced the list {code(key)}, dropping its {count(len(old), 'item')}, since the key has no "
        f"reducer.{likewise} To add to it instead, declare it as Annotated[list, {reducer}]."
    )

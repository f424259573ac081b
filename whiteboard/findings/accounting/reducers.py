"""Reducers that did something else than the node expected."""

from collections.abc import Iterator

from ...codec import tag
from ...schema import Value
from ...values import show
from ..finding import Candidate, Occurrence, grouped
from ..run_view import Merge, RunView
from ..wording import code, codes, words_in

# What a node is called is the only sign of whether it meant to take something away.
_REMOVING = {"clean", "cleanup", "clear", "delete", "discard", "drain", "drop", "empty", "filter", "flush"}
_REMOVING |= {"forget", "prune", "purge", "remove", "reset", "trim", "truncate", "wipe"}


def is_empty(value: Value) -> bool:
    return value["items"] == [] if tag(value) in ("set", "tuple") else value in ([], {}, "", 0)


def value_spread_into_list(view: RunView) -> Iterator[Candidate]:
    for merge in view.merges():
        if _was_spread(merge):
            is_text = isinstance(merge.written, str)
            what, how = ("bare text", "it letter by letter") if is_text else ("a bare dict", "only its keys")
            text = (
                f"{code(merge.node)} returned {what} for the list {code(merge.key)}, and the reducer added {how}. "
                f"Wrap it in a list: [{show(merge.written, 30)}]."
            )
            yield Candidate("mistake", merge.moment.number, text, merge.key)


def _was_spread(merge: Merge) -> bool:
    old, written, new = merge.old, merge.written, merge.new
    is_text = isinstance(written, str) and len(written) > 1
    is_dict = isinstance(written, dict) and bool(written) and not tag(written)
    if not (is_text or is_dict) or not isinstance(old, list) or not isinstance(new, list):
        return False
    return len(new) == len(old) + len(written) and new[len(old) :] == list(written)


def reducer_works_in_place(view: RunView) -> Iterator[Candidate]:
    for merge in view.merges():
        if merge.key in merge.moment.step.get("twice", ()) or _went_in_twice(merge):
            text = (
                f"The reducer {code(view.reducers[merge.key])} changes the old value of {code(merge.key)} in place. "
                "LangGraph also calls it to prepare a router's view, so the update went in twice. Return a new "
                "value, such as old + new."
            )
            yield Candidate("mistake", merge.moment.number, text, merge.key)


def _went_in_twice(merge: Merge) -> bool:
    """The recorder cannot see it happen when the router is given a copy, as a Pydantic state is."""
    if "routes" not in merge.task or "mutated" in merge.task or len(merge.moment.step["tasks"]) > 1:
        return False
    if not all(isinstance(value, list) for value in (merge.old, merge.written, merge.new)):
        return False
    return bool(merge.written) and merge.new[len(merge.old) :] == merge.written * 2


def empty_update_does_not_clear(view: RunView) -> Iterator[Candidate]:
    attempts, adders, empty = [], set(), {}
    for merge in view.merges():
        if not is_empty(merge.written):
            adders.add((merge.node, merge.key))
        elif not is_empty(merge.old) and _meant_to_clear(view, merge) and not is_empty(merge.new):
            attempts.append(Occurrence(merge.moment.number, merge.node, merge.key))
            empty[merge.key] = show(merge.written)
    # A node that adds at other times has merely nothing to add this time.
    attempts = [seen for seen in attempts if _removes(seen.node) or (seen.node, seen.key) not in adders]
    for step, nodes, keys in grouped(attempts):
        text = (
            f"{codes(nodes)} returned {empty[keys[0]]} for {codes(keys)}. Its reducer merged in nothing, so "
            f'{code(keys[0])} keeps all that it had. To empty it, return {{"{keys[0]}": Overwrite({empty[keys[0]]})}}.'
        )
        yield Candidate("note", step, text, keys[0], keys=keys)


def _removes(node: str) -> bool:
    return not _REMOVING.isdisjoint(words_in(node))


def _meant_to_clear(view: RunView, merge: Merge) -> bool:
    if "input" in merge.task or "inner" in merge.task:
        return False
    spelt_out = merge.written in ([], {}) and "empties" in view.nodes.get(merge.node, {})
    return spelt_out or _removes(merge.node) or merge.key in merge.task.get("assigned", ())


def shorter_list_does_not_remove(view: RunView) -> Iterator[Candidate]:
    for merge in view.merges():
        if _is_selection(view, merge):
            outcome = "nothing was removed" if merge.new == merge.old else "those are now there twice"
            text = (
                f"{code(merge.node)} returned some of the items that {code(merge.key)} already had. Its reducer "
                f"merges them with the old list, so {outcome}. To keep only those, wrap the list in Overwrite(...)."
            )
            yield Candidate("note", merge.moment.number, text, merge.key, keys=[merge.key])


def _is_selection(view: RunView, merge: Merge) -> bool:
    old, written, new = merge.old, merge.written, merge.new
    if not all(isinstance(value, list) for value in (old, written, new)):
        return False
    if not 0 < len(written) < len(old) <= len(new) or merge.key not in view.own_reads(merge.node):
        return False
    # Other items may equal old ones by chance. Messages that merge into nothing new are the old ones.
    same_messages = len(written) > 1 and tag(written[0]) == "message" and len(new) == len(old)
    return (same_messages or _removes(merge.node)) and all(item in old for item in written)

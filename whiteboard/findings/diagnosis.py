"""Tries every kind on one run, and tells causes from their symptoms."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..schema import Error
from .accounting import (
    inputs,
    joins,
    lists,
    loops,
    reducers,
    repeats,
    routing,
    subgraphs,
    threads,
    tool_calls,
    updates,
)
from .cause import caller as failed_calls
from .cause import merges as failed_merges
from .cause import nodes as failed_nodes
from .cause.failure import Failure, same_error
from .finding import Candidate
from .run_view import RunView
from .wording import code

_CAUSES: tuple[Callable[[RunView], Iterator[Candidate]], ...] = (
    updates.key_not_in_schema,
    updates.state_changed_not_returned,
    updates.state_changed_in_place,
    updates.router_changes_state,
    inputs.input_key_not_in_schema,
    inputs.type_hint_hides_key,
    inputs.send_payload_lacks_key,
    subgraphs.subgraph_key_not_shared,
    subgraphs.parent_key_not_shared,
    repeats.old_value_returned_to_reducer,
    repeats.running_total_returned_to_reducer,
    reducers.value_spread_into_list,
    reducers.reducer_works_in_place,
    reducers.empty_update_does_not_clear,
    reducers.shorter_list_does_not_remove,
    lists.conversation_replaced_by_input,
    lists.list_replaced,
    routing.unknown_target,
    routing.fixed_edge_beside_choice,
    threads.checkpointer_missing,
    threads.restart_instead_of_resume,
    threads.resume_with_no_question,
    threads.side_effect_before_interrupt,
    threads.model_call_before_interrupt,
    threads.state_carried_over,
    tool_calls.tool_call_unanswered,
    tool_calls.tool_call_written_as_text,
    loops.recursion_limit_misplaced,
)
# These are reported only when nothing found before them involves the same keys or nodes.
_MAYBE_SYMPTOMS = (
    joins.join_runs_twice,
    routing.node_never_reached,
    joins.join_never_fires,
    loops.loop_never_ends,
)

# Of the ways to fail, the first that fits explains the error.
_FAILURES = (
    failed_calls.async_node_run_sync,
    failed_calls.thread_id_missing,
    failed_calls.resume_without_checkpointer,
    failed_calls.resume_is_ambiguous,
    failed_calls.input_is_no_dict,
    failed_merges.node_returns_no_update,
    failed_merges.clashing_writes,
    failed_merges.reducer_raised,
    failed_merges.state_cannot_be_saved,
    failed_nodes.state_accessed_wrongly,
)
_MAYBE_SYMPTOM_FAILURES = (
    failed_nodes.label_not_in_map,
    failed_nodes.join_ran_early,
    failed_nodes.key_read_before_set,
    failed_nodes.key_not_in_state,
    failed_nodes.state_does_not_validate,
    failed_nodes.slip_in_code,
)


def diagnose(view: RunView, fatal: Error | None) -> list[Candidate]:
    """`fatal` is the error that ended the whole run. One that a retry or a handler got past needs no finding."""
    found = list(_in_subgraphs(view, fatal))
    for kind in _CAUSES:
        found += (replace(new, kind=kind.__name__.replace("_", "-")) for new in kind(view))
    for kind in _MAYBE_SYMPTOMS:
        for new in kind(view):
            cause = next((old for old in found if old.touches(new.keys, new.nodes)), None)
            if cause is None:
                found.append(replace(new, kind=kind.__name__.replace("_", "-")))
            elif new.level == "mistake":
                _blame(found, cause)
    error = view.ending.get("error")
    if error and same_error(error, fatal):
        _explain(Failure(view, error), found)
    return found


def _in_subgraphs(view: RunView, fatal: Error | None) -> Iterator[Candidate]:
    for number, task in view.tasks:
        host = task["node"]
        for inner in view.placed.inside(task):
            for found in diagnose(RunView(inner, view, host), fatal):
                text = f"Inside {code(host)}: {found.text}"
                yield replace(found, step=number, text=text, cause=(host, found.cause), nodes=())


def _blame(found: list[Candidate], cause: Candidate, sequel: str = "") -> None:
    """The run showed the harm, so what was only a note is a mistake."""
    found[found.index(cause)] = replace(cause, level="mistake", text=cause.text + sequel)


def _explain(failure: Failure, found: list[Candidate]) -> None:
    if failure.came_from_subgraph:
        return
    explanation = _first_to_fit(_FAILURES, failure)
    cause = next((old for old in found if _led_to(old, failure, is_explained=bool(explanation))), None)
    if cause and cause.kind == "input-key-not-in-schema":
        _blame(found, cause, failure.for_want_of_key)
    elif cause:
        _blame(found, cause)
    elif text := explanation or _first_to_fit(_MAYBE_SYMPTOM_FAILURES, failure):
        identity = failure.node, failure.error["type"], failure.key
        found.append(
            Candidate(
                "mistake",
                failure.view.placed.last,
                text,
                identity,
                kind="run-failed",
                line=failure.error.get("line"),
            )
        )


def _first_to_fit(kinds: tuple[Callable[[Failure], str | None], ...], failure: Failure) -> str | None:
    return next(filter(None, (kind(failure) for kind in kinds)), None)


def _led_to(cause: Candidate, failure: Failure, is_explained: bool) -> bool:
    """Whether the error is only the consequence of something already found."""
    if cause.kind == "fixed-edge-beside-choice":
        if failure.where == "merge":
            return all(writer["node"] in cause.nodes for writer in failure.writers(failure.key))
        return cause.level == "mistake" and failure.node in cause.nodes and not is_explained
    if cause.kind == "checkpointer-missing":
        return failure.says("without checkpointer")
    if is_explained:
        return False
    if cause.kind == "node-never-reached":
        return bool(failure.unset_keys)
    return cause.touches(failure.suspect_keys)

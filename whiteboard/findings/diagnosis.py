"""Tries every kind on one run, and tells causes from their symptoms."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..schema import Error
from . import (
    failed_calls,
    failed_merges,
    failed_nodes,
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
from .failure import Failure, same_error
from .found import Found
from .scene import Scene
from .wording import code

_CAUSES: tuple[Callable[[Scene], Iterator[Found]], ...] = (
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


def diagnose(scene: Scene, fatal: Error | None) -> list[Found]:
    """`fatal` is the error that ended the whole run. One that a retry or a handler got past needs no finding."""
    found = list(_in_subgraphs(scene, fatal))
    for kind in _CAUSES:
        found += (replace(new, kind=kind) for new in kind(scene))
    for kind in _MAYBE_SYMPTOMS:
        for new in kind(scene):
            cause = next((old for old in found if old.touches(new.keys, new.nodes)), None)
            if cause is None:
                found.append(replace(new, kind=kind))
            elif new.level == "mistake":
                _blame(found, cause)
    error = scene.ending.get("error")
    if error and same_error(error, fatal):
        _explain(Failure(scene, error), found)
    return found


def _in_subgraphs(scene: Scene, fatal: Error | None) -> Iterator[Found]:
    for number, task in scene.tasks:
        host = task["node"]
        for inner in scene.placed.inside(task):
            for found in diagnose(Scene(inner, scene, host), fatal):
                text = f"Inside {code(host)}: {found.text}"
                yield replace(found, step=number, text=text, cause=(host, found.cause), nodes=())


def _blame(found: list[Found], cause: Found, sequel: str = "") -> None:
    """The run showed the harm, so what was only a note is a mistake."""
    found[found.index(cause)] = replace(cause, level="mistake", text=cause.text + sequel)


def _explain(failure: Failure, found: list[Found]) -> None:
    if failure.came_from_subgraph:
        return
    explanation = _first_to_fit(_FAILURES, failure)
    cause = next((old for old in found if _led_to(old, failure, is_explained=bool(explanation))), None)
    if cause and cause.kind is inputs.input_key_not_in_schema:
        _blame(found, cause, failure.for_want_of_key)
    elif cause:
        _blame(found, cause)
    elif text := explanation or _first_to_fit(_MAYBE_SYMPTOM_FAILURES, failure):
        identity = failure.node, failure.error["type"], failure.key
        found.append(Found("mistake", failure.scene.placed.last, text, identity))


def _first_to_fit(kinds: tuple[Callable[[Failure], str | None], ...], failure: Failure) -> str | None:
    return next(filter(None, (kind(failure) for kind in kinds)), None)


def _led_to(cause: Found, failure: Failure, is_explained: bool) -> bool:
    """Whether the error is only the consequence of something already found."""
    if cause.kind is routing.fixed_edge_beside_choice:
        if failure.where == "merge":
            return all(writer["node"] in cause.nodes for writer in failure.writers(failure.key))
        return cause.level == "mistake" and failure.node in cause.nodes and not is_explained
    if cause.kind is threads.checkpointer_missing:
        return failure.says("without checkpointer")
    if is_explained:
        return False
    if cause.kind is routing.node_never_reached:
        return bool(failure.unset_keys)
    return cause.touches(failure.suspect_keys)

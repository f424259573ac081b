"""Runs that failed because of how the graph was called."""

from ...values import show
from ..wording import codes
from .failure import Failure


def async_node_run_sync(failure: Failure) -> str | None:
    fix = "Use await arecord(...) or await graph.ainvoke(...), or make it a plain function."
    if failure.says("does not support sync invocation"):
        return f"{failure.who} called an async tool, and this run is not async. {fix}"
    if not failure.says("No synchronous function provided", "Cannot invoke a coroutine"):
        return None
    others = [
        name for name, node in failure.view.nodes.items() if node.get("is_async") and name != failure.node
    ]
    likewise = f" The same goes for {codes(others)}." if others else ""
    return f"{failure.who} is async, and this run is not. {fix}{likewise}"


def thread_id_missing(failure: Failure) -> str | None:
    setup = failure.view.run.get("setup")
    if not setup or not setup["checkpointer"] or "thread" in setup or failure.view.tasks:
        return None
    if not failure.says("Checkpointer requires", "thread_id"):
        return None
    return (
        "The graph has a checkpointer, so it must be told which thread to save to, and the config has no "
        '`thread_id`. Pass {"configurable": {"thread_id": "some name"}}.'
    )


def resume_without_checkpointer(failure: Failure) -> str | None:
    if not failure.says("without checkpointer"):
        return None
    return (
        "There is nothing to resume, since the graph has no checkpointer. Compile it with one, and pass a "
        "`thread_id`."
    )


def resume_is_ambiguous(failure: Failure) -> str | None:
    if not failure.says("multiple pending interrupts"):
        return None
    return (
        "Several questions are waiting, and one answer cannot say which it is for. Pass "
        'Command(resume={question.id: answer, ...}), with the questions in the result\'s "__interrupt__".'
    )


def input_is_no_dict(failure: Failure) -> str | None:
    if failure.where != "input" or not failure.says("Expected dict"):
        return None
    view = failure.view
    given, key = show(view.opening.get("value"), 40), next(iter(view.reducers), "key")
    return f'The input is {given}, but a graph takes a dict of its state\'s keys, such as {{"{key}": ...}}.'

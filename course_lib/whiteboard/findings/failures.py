"""Why a run failed. The first kind that fits explains it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

from ..codec import tag
from ..schema import START, Error, Route, Task
from ..values import listing, name_of, show
from .found import Scene, code, codes, router_after, sentence

# A service that is down is no mistake in the graph. These errors are.
_SLIPS = {
    "KeyError",
    "TypeError",
    "AttributeError",
    "NameError",
    "UnboundLocalError",
    "IndexError",
    "InvalidUpdateError",
}


@dataclass(frozen=True)
class Failure:
    scene: Scene
    error: Error

    @property
    def tasks(self) -> list[Task]:
        return self.scene.run["steps"][-1]["tasks"] if self.scene.run["steps"] else []

    @property
    def task(self) -> Task | None:
        return next((task for task in self.tasks if task.get("error") == self.error), None)

    @property
    def node(self) -> str:
        return self.task["node"] if self.task else START

    @property
    def route(self) -> Route | None:
        routes = (self.task or self.scene.run["opening"]).get("routes")
        return routes[-1] if routes and self.error.get("where") == "router" else None

    @property
    def who(self) -> str:
        return router_after(self.node, self.route["router"]) if self.route else code(self.node)

    def writers(self, key: str) -> list[Task]:
        return [task for task in self.tasks if any(written == key for written, _ in task.get("writes", ()))]


def async_node_run_sync(failure: Failure) -> str | None:
    if (
        "No synchronous function provided" not in failure.error["text"]
        and "Cannot invoke a coroutine" not in failure.error["text"]
    ):
        return None
    return (
        f"{sentence(failure.who)} is async, and this run is not. Use await arecord(...) or await graph.ainvoke(...), "
        "or make it a plain function."
    )


def thread_id_missing(failure: Failure) -> str | None:
    setup, error = failure.scene.run.get("setup", {}), failure.error
    asked = "Checkpointer requires" in error["text"] or error.get("key") == "thread_id"
    if not asked or not setup.get("checkpointer") or "thread" in setup or failure.tasks:
        return None
    return (
        "The graph has a checkpointer, so it must be told which thread to save to, and the config has no "
        '`thread_id`. Pass {"configurable": {"thread_id": "some name"}}.'
    )


def node_returns_no_update(failure: Failure) -> str | None:
    task = failure.task
    if not task or "returned" not in task or not failure.error["text"].startswith("Expected dict"):
        return None
    value, node = task["returned"], code(task["node"])
    if tag(value) == "object" and value["type"] == "coroutine":
        return (
            f"{node} returned a coroutine that nothing awaited. Make it an async function, and use arecord."
        )
    if isinstance(value, str) and (
        value in failure.scene.nodes or name_of(value) == "END" or failure.scene.routers_after(task["node"])
    ):
        fix = "A function that picks the next node is a router: give it only to add_conditional_edges, not to add_node."
    else:
        fix = 'Put the value under a key, as in {"key": value}.'
    return f"{node} returned {show(value, 50)}, but a node must return a dict of updates. {fix}"


def label_not_in_map(failure: Failure) -> str | None:
    route = failure.route
    if not route or "chose" not in route:
        return None
    edges = failure.scene.shape["edges"]
    labels = [
        edge.get("label", edge["target"])
        for edge in edges
        if edge["source"] == failure.node and edge.get("router") == route["router"]
    ]
    wrong = next((answer for answer in route["chose"] if answer not in labels), "".join(route["chose"][:1]))
    if wrong == "None" and wrong not in labels:
        return f"{sentence(failure.who)} returned None. Every path through it must return a label, a node's name or END."
    if not labels:
        return None
    known = listing((name_of(label) if label != name_of(label) else f'"{label}"' for label in labels), "or")
    answer = name_of(wrong) if wrong != name_of(wrong) else f'"{wrong}"'
    return f"{sentence(failure.who)} returned {answer}, but its targets are only {known}. Return exactly one of those, or add this one to its path map."


def clashing_writes(failure: Failure) -> str | None:
    key = failure.error.get("key", "")
    writers = failure.writers(key)
    if failure.error.get("where") != "merge" or not writers:
        return None
    names = [task["node"] for task in writers]
    who = (
        codes(names)
        if len(set(names)) > 1
        else f"The {len(names)} runs of {code(names[0])}"
        if len(names) > 1
        else code(names[0])
    )
    if failure.scene.reducers.get(key):
        return f"{who} each returned an Overwrite for {code(key)} in one step, and only one may. Let a single node overwrite it."
    passed_on = [
        task for task in writers if key in task.get("echoed", ()) and (task.get("whole") or "inner" in task)
    ]
    if passed_on and len(writers) - len(passed_on) <= 1:
        fix = (
            "Give the subgraph an output schema without it"
            if "inner" in passed_on[0]
            else "Return only the keys that changed"
        )
        return (
            f"{who} wrote {code(key)} in the same step, because {codes(task['node'] for task in passed_on)} returned "
            f"the whole state, untouched keys included. {fix}; {code(key)} needs no reducer."
        )
    return (
        f"{who} wrote {code(key)} in the same step, and it has no reducer to merge the values. Give it one, such as "
        "Annotated[list, operator.add], or let each write a key of its own."
    )


def reducer_raised(failure: Failure) -> str | None:
    error, key = failure.error, failure.error.get("key", "")
    if error.get("where") != "reducer":
        return None
    writers = [task for task in failure.writers(key) if task["node"] == error.get("node", task["node"])]
    given = failure.scene.run["opening"].get("value")
    values = [value for task in writers for name, value in task["writes"] if name == key]
    if not writers and isinstance(given, dict) and key in given:
        values = [given[key]]
    old = failure.scene.passage.final_board().get(key)
    value = next((value for value in values if type(value) is not type(old)), values[0] if values else None)
    if value is None and values:
        fix = "Leave the key out when there is nothing to add."
    elif isinstance(old, list) and not isinstance(value, list):
        fix = f"Wrap it in a list: [{show(value, 30)}]."
    else:
        fix = "Return the kind of value that the reducer expects, or mend the reducer."
    who = f"{codes(task['node'] for task in writers)} returned" if writers else "The input has"
    return (
        f"{who} {show(value, 40)} for {code(key)}, and its reducer {code(failure.scene.reducers.get(key) or '')} could "
        f"not merge that with {show(old, 40)}. {fix}"
    )


def state_cannot_be_saved(failure: Failure) -> str | None:
    if failure.error.get("where") != "saver" or "serializ" not in failure.error["text"]:
        return None
    kind = failure.error["text"].rpartition(" ")[2].rpartition(".")[2]
    scene = failure.scene
    writes = [
        (code(task["node"]), key, value)
        for _, task in scene.steps_of_tasks()
        for key, value in task.get("writes", ())
    ]
    given = [("The input", key, value) for key, value in scene.passage.opening_board.items()]
    for needle in (json.dumps({"type": kind})[1:-1], '"$": "object"', '"$": "cycle"'):
        for who, key, value in [*given, *writes]:
            if needle in json.dumps(value):
                return (
                    f"{who} put {show(value, 40)} in {code(key)}, and the checkpointer cannot save that. Keep plain data "
                    "in the state, and pass live objects through the runtime context."
                )
    return None


def state_accessed_wrongly(failure: Failure) -> str | None:
    error, scene = failure.error, failure.scene
    as_dict = re.search(
        r"'(\w+)' object (is not subscriptable|does not support item assignment|has no attribute 'get')",
        error["text"],
    )
    if as_dict and as_dict[1] not in (
        "NoneType",
        "int",
        "float",
        "bool",
        "str",
        "list",
        "tuple",
        "set",
        "function",
    ):
        reader = scene.nodes.get(failure.node, {})
        if scene.shape["style"] in ("dataclass", "pydantic") and as_dict[1] in (
            scene.shape.get("schema"),
            reader.get("schema"),
        ):
            key = next((key for key in sorted(scene.reads(failure.node)) if key in scene.reducers), "key")
            return (
                f"{sentence(failure.who)} treats the state as a dict, but it is a {code(as_dict[1])} object. "
                f'Read state.{key}, not state["{key}"].'
            )
    key = error.get("key", "")
    if error["text"].startswith("'dict' object has no attribute") and key in scene.reads(failure.node):
        return (
            f'{sentence(failure.who)} reads state.{key}, but it is given a dict. Read state["{key}"] instead.'
        )
    return None


def key_read_before_set(failure: Failure) -> str | None:
    error, scene = failure.error, failure.scene
    key = error.get("key")
    if error["type"] != "KeyError" or key is None or key in scene.passage.final_board():
        return None
    if key in scene.reducers:
        return (
            f"{sentence(failure.who)} reads {code(key)} before anything has written it; a TypedDict has no default "
            f'values. Pass {code(key)} in the input, write it in an earlier step, or read it with state.get("{key}").'
        )
    if key in scene.reads(failure.node):
        close = get_close_matches(key, scene.reducers, n=1)
        fix = (
            f"Did you mean {code(close[0])}?"
            if close
            else "Add it to the state's schema, and write it first."
        )
        return f"{sentence(failure.who)} reads {code(key)}, but the state has no such key. {fix}"
    return None


def required_field_unset(failure: Failure) -> str | None:
    """A dataclass or Pydantic state is built afresh for each node, from whatever the board holds."""
    error, scene = failure.error, failure.scene
    if error["type"] not in ("ValidationError", "TypeError") or error.get("where") == "node":
        return None
    board = scene.passage.final_board()
    named = [key for key in scene.reducers if re.search(rf"(^|\n|'){re.escape(key)}('|\n|\.)", error["text"])]
    if not named or scene.shape["style"] not in ("dataclass", "pydantic"):
        return None
    if missing := [key for key in named if key not in board]:
        reader = codes(scene.run["ending"].get("next", ())) or "the next node"
        return f"The state requires {codes(missing)}, and nothing had written it when {reader} was due. Pass it in the input, or give it a default."
    writers = [task["node"] for task in failure.writers(named[0])]
    return (
        f"{codes(writers) or 'The input'} put {show(board[named[0]], 40)} in {code(named[0])}, which the state's schema "
        "does not allow. Use a value of the declared type."
    )


def resume_without_checkpointer(failure: Failure) -> str | None:
    if "without checkpointer" not in failure.error["text"]:
        return None
    return "There is nothing to resume, since the graph has no checkpointer. Compile it with one, and pass a `thread_id`."


def slip_in_code(failure: Failure) -> str | None:
    error = failure.error
    if error["type"] not in _SLIPS or error.get("where") not in ("node", "router"):
        return None
    about = f" on {code(error['key'])}" if "key" in error else ""
    return (
        f"{sentence(failure.who)} raised {error['type']}{about}, in its own code. Read trace.result to get the "
        "traceback, or call the function on the board as it was before this step."
    )


KINDS: tuple[Callable[[Failure], str | None], ...] = (
    async_node_run_sync,
    thread_id_missing,
    resume_without_checkpointer,
    node_returns_no_update,
    label_not_in_map,
    clashing_writes,
    reducer_raised,
    state_cannot_be_saved,
    state_accessed_wrongly,
    key_read_before_set,
    required_field_unset,
    slip_in_code,
)

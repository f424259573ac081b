"""Values that never reach the board, or never reach the node that wants them."""

from collections.abc import Iterator
from difflib import get_close_matches

from ..codec import tag
from ..schema import START, Node, Route, Router, Task
from .found import Found, Scene, code, codes, router_after, sentence


def _spelling_fix(scene: Scene, key: str) -> str:
    if close := get_close_matches(key.lower(), scene.reducers, n=1, cutoff=0.7):
        return f"Did you mean {code(close[0])}? Use the key as the state spells it."
    return f"Add {code(key)} to the state's schema, or use a key that it has."


def _meant(scene: Scene, key: str) -> frozenset[str]:
    return frozenset([key, *get_close_matches(key.lower(), scene.reducers, n=1, cutoff=0.7)])


def key_not_in_schema(scene: Scene) -> Iterator[Found]:
    for number, task in scene.steps_of_tasks():
        node = task["node"]
        for key, _ in task.get("dropped", ()):
            # A router is handed the raw update too, and a worker may hand its own input back.
            for_router = any(key in router.get("reads", ()) for router in scene.routers_after(node))
            own_input = key in task.get("echoed", ())
            if not (for_router or own_input):
                yield Found(
                    "mistake",
                    number,
                    f"{code(node)} returned {code(key)}, but the state has no such key, so LangGraph dropped the "
                    f"value without a word. {_spelling_fix(scene, key)}",
                    (node, key),
                    keys=_meant(scene, key),
                )


def input_key_not_in_schema(scene: Scene) -> Iterator[Found]:
    """A subgraph is handed more than it takes as a matter of course, and an input schema filters on purpose."""
    for key in scene.run["opening"].get("dropped", ()):
        if scene.outer is None and key not in scene.reducers:
            text = f"The input's {code(key)} was dropped, since the state has no such key. {_spelling_fix(scene, key)}"
            yield Found("note", scene.start, text, key, keys=_meant(scene, key))


def state_changed_not_returned(scene: Scene) -> Iterator[Found]:
    for moment, task in scene.tasks():
        if (
            task["status"] != "done"
            or moment.step.get("unmerged")
            or not ("assigned" in task or "mutated" in task)
        ):
            continue
        node = task["node"]
        returned = {key for key, _ in task.get("writes", ())}
        unreturned = [
            key
            for key in dict.fromkeys([*task.get("assigned", ()), *task.get("mutated", ())])
            if key in scene.reducers and key not in returned and not task.get("to_parent")
        ]
        changed = {change["key"] for change in moment.step["changes"]}
        leaked = [key for key in unreturned if key in task.get("mutated", ()) and key in changed]
        fix = "Return {%s} instead."
        if lost := [
            key
            for key in unreturned
            if key not in leaked and not (key in task.get("mutated", ()) and "input" in task)
        ]:
            yield Found(
                "mistake",
                moment.number,
                f"{code(node)} set {codes(lost)} on its own copy of the state and did not return it, so the board "
                f"never got the change. {fix % _pairs(lost)}",
                (node, "lost"),
                keys=frozenset(lost),
            )
        # A sibling running at the same time sees the change too, so only a node that reads the key is blamed.
        elif leaked := [
            key for key in leaked if scene.may_read(node, key) and tag(moment.after[key]) != "object"
        ]:
            yield Found(
                "note",
                moment.number,
                f"{code(node)} changed {codes(leaked)} in place and did not return it. The change shows on the "
                f"board, but it passed no reducer and a checkpointer may not save it. {fix % _pairs(leaked)}",
                (node, "leaked"),
            )


def _pairs(keys: list[str]) -> str:
    return ", ".join(f'"{key}": ...' for key in keys)


def router_changes_state(scene: Scene) -> Iterator[Found]:
    calls: list[tuple[int, str, Route]] = [
        (scene.start, START, route) for route in scene.run["opening"].get("routes", ())
    ]
    calls += [
        (number, task["node"], route)
        for number, task in scene.steps_of_tasks()
        for route in task.get("routes", ())
    ]
    for number, source, route in calls:
        if keys := route.get("assigned"):
            yield Found(
                "mistake",
                number,
                f"{sentence(router_after(source, route['router']))} set {codes(keys)}, but a router only chooses: "
                f"what it writes is thrown away. Set {codes(keys)} in a node, and return it from there.",
                (source, route["router"]),
                keys=frozenset(keys),
            )


def type_hint_hides_key(scene: Scene) -> Iterator[Found]:
    if not any("sees" in reader for reader in [*scene.shape["nodes"], *scene.shape["routers"]]):
        return
    for moment, task in scene.tasks():
        name = task["node"]
        readers: list[tuple[str, Node | Router]] = [
            (router_after(name, router["name"]), router)
            for router in scene.routers_after(name)
            if "routes" in task
        ]
        if name in scene.nodes and "input" not in task:
            readers.insert(0, (code(name), scene.nodes[name]))
        for who, reader in readers:
            if "sees" not in reader:
                continue
            written = (
                {key for key, _ in task.get("writes", ())} if reader is not scene.nodes.get(name) else set()
            )
            hidden = [
                key
                for key in reader.get("reads", ())
                if key not in reader["sees"] and key in moment.before and key not in written
            ]
            if hidden:
                yield Found(
                    "mistake",
                    moment.number,
                    f"{sentence(who)} looks up {codes(hidden)}, which is on the board, but is given only the keys of "
                    f"{code(reader['schema'])}: a type hint on the state filters it. Hint it with a schema that has "
                    f"{codes(hidden)}.",
                    (who, *hidden),
                    keys=frozenset(hidden),
                )


def subgraph_key_not_shared(scene: Scene) -> Iterator[Found]:
    """Out of the subgraph: something there was written, and the parent looks for it in vain."""
    for moment, task in scene.tasks():
        if task["status"] != "done" or "subgraph" not in scene.nodes.get(task["node"], {}):
            continue
        node = task["node"]
        for inner in scene.passage.inside(task):
            made = {
                key
                for step in inner.run["steps"]
                for own in step["tasks"]
                for key, _ in own.get("writes", ())
            }
            kept_inside = sorted(made - {key for key, _ in task.get("writes", ())})
            later = {other["node"] for number, other in scene.steps_of_tasks() if number > moment.number}
            reads = {key for reader in later for key in scene.reads(reader)}
            if wanted := [
                key for key in kept_inside if key in reads and key not in scene.passage.final_board()
            ]:
                place = (
                    "the subgraph's output schema" if wanted[0] in scene.reducers else "the parent's schema"
                )
                yield Found(
                    "mistake",
                    moment.number,
                    f"The subgraph {code(node)} worked out {codes(wanted)}, but it is not in {place}, so it stayed "
                    f"inside, and the parent later looks for it in vain. Add {codes(wanted)} to {place}.",
                    (node, "out"),
                    keys=frozenset(wanted),
                )
            elif kept_inside and len(kept_inside) == len(made) and not task.get("goto"):
                yield Found(
                    "note",
                    moment.number,
                    f"All that the subgraph {code(node)} wrote, {codes(kept_inside)}, stayed inside it: a parent "
                    "gets only the keys that both schemas have. If the parent needs it, add it to the parent's schema.",
                    (node, "out"),
                    keys=frozenset(kept_inside),
                )


def parent_key_not_shared(scene: Scene) -> Iterator[Found]:
    """Into the subgraph: a node there looks up a key that only the parent has."""
    if scene.outer is None or "subgraph" not in scene.outer.nodes.get(scene.host, {}):
        return
    for number, task in scene.steps_of_tasks():
        missing = sorted(
            key
            for key in scene.reads(task["node"])
            if key not in scene.reducers and key in scene.outer.reducers
        )
        if missing and "input" not in task:
            yield Found(
                "mistake",
                number,
                f"{code(task['node'])} looks up {codes(missing)}, which only the parent's state has. A subgraph is "
                f"given just the keys of its own schema: add {codes(missing)} to it.",
                tuple(missing),
                keys=frozenset(missing),
            )


def send_payload_lacks_key(scene: Scene) -> Iterator[Found]:
    for moment, task in scene.tasks():
        payload = task.get("input")
        if (
            not any(edge["kind"] == "send" for edge in task["via"])
            or not isinstance(payload, dict)
            or tag(payload)
        ):
            continue
        node, failed_on = task["node"], task.get("error", {}).get("key")
        reads = {*scene.nodes.get(node, {}).get("reads", ()), failed_on}
        missing = sorted(
            key for key in reads if key and key not in payload and (key in moment.before or key == failed_on)
        )
        if failed_on not in missing:
            missing = [key for key in missing if moment.before[key] not in ([], {}, "", 0, None)]
        if missing:
            yield Found(
                "mistake" if failed_on in missing else "note",
                moment.number,
                f"{code(node)} looks up {codes(missing)}, but a node started by Send sees only its payload, not the "
                f"board, and the payload has no such key. Put {codes(missing)} in each Send.",
                node,
                keys=frozenset(missing),
            )


KINDS = (
    key_not_in_schema,
    input_key_not_in_schema,
    state_changed_not_returned,
    router_changes_state,
    type_hint_hides_key,
    subgraph_key_not_shared,
    parent_key_not_shared,
    send_payload_lacks_key,
)

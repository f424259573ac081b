"""Values that exist, but never reach the node that wants them."""

from collections.abc import Iterator

from ..codec import tag
from ..schema import Node, Router, Task, Value
from ..values import listing
from .found import Found, Sighting, habits, mistake_if
from .scene import Scene, keys_written
from .updates import spelling_fix
from .wording import code, codes, respelt, router_after, sentence

_NOTHING: tuple[Value, ...] = ([], {}, "", 0, None)


def input_key_not_in_schema(scene: Scene) -> Iterator[Found]:
    """A subgraph is handed more than it takes as a matter of course, and an input schema filters on purpose."""
    keys = [key for key in scene.opening.get("dropped", ()) if key not in scene.reducers]
    if keys and scene.outer is None:
        meant = [close for key in keys if (close := respelt(key, scene.reducers))]
        text = (
            f"The input's {codes(keys)} {'was' if len(keys) == 1 else 'were'} dropped, since the state has no such "
            f"key. {spelling_fix(keys, meant)}"
        )
        yield Found("note", scene.start, text, keys[0], keys=[*keys, *meant])


def type_hint_hides_key(scene: Scene) -> Iterator[Found]:
    readers: list[Node | Router] = [*scene.shape["nodes"], *scene.shape["routers"]]
    if not any(_out_of_sight(scene, reader) for reader in readers):
        return
    hidden, schemas = [], {}
    for moment, task in scene.tasks_with("node"):
        for who, reader, just_written in _readers(scene, task):
            for key in _out_of_sight(scene, reader):
                if key in moment.before or key in just_written:
                    hidden.append(Sighting(moment.number, who, key))
                    schemas[who] = reader["schema"]
    for step, whos, keys in habits(hidden):
        looks, hints = "looks" if len(whos) == 1 else "look", codes(schemas[who] for who in whos)
        text = (
            f"{sentence(listing(whos))} {looks} up {codes(keys)}, which is in the state, but a type hint on the "
            f"state lets in only the keys of {hints}. Hint it with a schema that has {codes(keys)}."
        )
        yield Found("mistake", step, text, keys[0], keys=keys)


def _out_of_sight(scene: Scene, reader: Node | Router) -> list[str]:
    sees = reader.get("sees", scene.reducers)
    return [key for key in reader.get("reads", ()) if key in scene.reducers and key not in sees]


def _readers(scene: Scene, task: Task) -> Iterator[tuple[str, Node | Router, set[str]]]:
    """The node and the routers of a task that were given the state, and the keys written just before each."""
    node = task["node"]
    if node in scene.nodes and "input" not in task:
        yield code(node), scene.nodes[node], set()
    for router in scene.routers_after(node) if "routes" in task else ():
        yield router_after(node, router["name"]), router, keys_written(task)


def send_payload_lacks_key(scene: Scene) -> Iterator[Found]:
    lacking, failed, supplied = [], set(), set()
    for moment, task in scene.tasks_with("input"):
        if not any(edge["kind"] == "send" for edge in task["via"]):
            continue
        node, payload = task["node"], _fields(task["input"])
        missed = {task["error"].get("key", "")} if task.get("error", {}).get("where") == "node" else set()
        supplied |= {(node, key) for key in [*payload, *keys_written(task)]}
        for key in sorted(scene.own_reads(node) | missed & scene.reducers.keys()):
            if key not in payload and (key in missed or moment.before.get(key) not in _NOTHING):
                lacking.append(Sighting(moment.number, node, key))
                failed |= {node} if missed else set()
    for step, nodes, keys in habits(lacking):
        # A key that only some payloads carry, or that the worker itself writes, may be optional.
        optional = all((node, key) in supplied for node in nodes for key in keys)
        text = (
            f"{codes(nodes)} looks up {codes(keys)}, but a node started by Send sees only its payload, not the "
            f"state, and the payload has no such key. Put {codes(keys)} in each Send."
        )
        yield Found(mistake_if(failed.intersection(nodes) or not optional), step, text, nodes[0], keys=keys)


def _fields(payload: Value) -> dict[str, Value]:
    if tag(payload) == "record":
        return payload["fields"]
    return payload if isinstance(payload, dict) else {}

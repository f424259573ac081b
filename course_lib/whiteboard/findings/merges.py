"""Updates that the merge turned into something else than was meant."""

from collections.abc import Iterator

from ..boards import written_in_full
from ..code import ANY_KEY
from ..codec import tag
from ..schema import Task, Value
from ..timeline import Moment
from ..values import count, show
from .found import Found, Scene, code, codes


def _merged_writes(scene: Scene, reduced: bool) -> Iterator[tuple[Moment, Task, str, Value, Value]]:
    """Each write to a key that already had a value: the moment, the task, the key, the old value and the write."""
    for moment, task in scene.tasks():
        for key, value in task.get("writes", ()) if not moment.step.get("unmerged") else ():
            if key in moment.before and key in moment.after and bool(scene.reducers.get(key)) == reduced:
                yield moment, task, key, moment.before[key], written_in_full(value, moment.before[key])


def _same(item: Value) -> Value:
    """Messages are the same by what they say, since a reducer gives them ids."""
    return (item["role"], item["content"], item.get("tool_calls")) if tag(item) == "message" else item


def _repeats(scene: Scene, task: Task, key: str, old: Value, write: Value, after: Value) -> bool:
    """Whether the write holds the old value, which the reducer then added to the old value."""
    if not old or type(old) is not type(write) or type(old) is not type(after):
        return False
    node = task["node"]
    if "inner" in task:
        handed_in = any(inner.opening_board.get(key) == old for inner in scene.passage.inside(task))
    else:
        handed_in = scene.may_read(node, key)
    whole = bool(task.get("whole")) and ANY_KEY in scene.reads(node)
    if type(old) in (int, float):
        through = "inner" in task and all(
            inner.final_board().get(key) == write for inner in scene.passage.inside(task)
        )
        return handed_in and after == old + write and (through or whole and key in task.get("echoed", ()))
    if not isinstance(old, (list, str)) or not handed_in or len(after) < len(old) + len(write):
        return False
    if write == old:
        very_same = isinstance(old, list) and (
            key in task.get("echoed", ()) or key in task.get("mutated", ())
        )
        return very_same or whole or "inner" in task
    named = key in scene.reads(node) or whole or "inner" in task or len(old) > 1
    return (
        named
        and len(write) > len(old)
        and (write[: len(old)] == old or write[-len(old) :] == old and len(old) > 1)
    )


def old_value_returned_to_reducer(scene: Scene) -> Iterator[Found]:
    culprits: dict[str, list[tuple[int, Task]]] = {}
    for moment, task, key, old, write in _merged_writes(scene, reduced=True):
        if _repeats(scene, task, key, old, write, moment.after[key]):
            culprits.setdefault(key, []).append((moment.number, task))
    for key, tasks in culprits.items():
        number, task = tasks[0]
        who, reducer = codes(other["node"] for _, other in tasks), code(scene.reducers[key] or "")
        if "inner" in task:
            text = (
                f"The subgraph in {who} handed back all of {code(key)}, with what the parent already had, and the "
                f"reducer {reducer} added it again. Call the subgraph from a node that returns only what is new."
            )
        elif task.get("whole") and ANY_KEY in scene.reads(task["node"]):
            text = (
                f"{who} returned the whole state, so the reducer {reducer} added {code(key)} to itself. "
                "Return only the keys that changed, and for a key with a reducer only what is new."
            )
        else:
            text = (
                f"{who} returned the old value of {code(key)} along with the new, and the reducer {reducer} added "
                "it all, so the old part is there twice. Return only what is new."
            )
        yield Found("mistake", number, text, key)


def running_total_returned_to_reducer(scene: Scene) -> Iterator[Found]:
    """`state["n"] + 1` for a key that adds. Once may be chance; the same surplus on another total is not."""
    surpluses: dict[tuple[str, str], list[tuple[int, Value, Value]]] = {}
    for moment, task, key, old, write in _merged_writes(scene, reduced=True):
        if (
            type(old) is type(write) is int
            and scene.reducers[key] == "add"
            and key in scene.reads(task["node"])
        ):
            surpluses.setdefault((task["node"], key), []).append((moment.number, old, write - old))
    for (node, key), seen in surpluses.items():
        if (
            len({old for _, old, _ in seen}) > 1
            and len({extra for *_, extra in seen}) == 1
            and seen[0][2] > 0
        ):
            yield Found(
                "mistake",
                next(number for number, old, _ in seen if old),
                f"{code(node)} returned the old value of {code(key)} plus {seen[0][2]}, and the reducer `add` added "
                f"that to the old value again. Return only {seen[0][2]}.",
                key,
            )


def text_spread_into_list(scene: Scene) -> Iterator[Found]:
    for moment, task, key, old, write in _merged_writes(scene, reduced=True):
        if (
            isinstance(old, list)
            and isinstance(write, str)
            and len(write) > 1
            and moment.after[key] == [*old, *write]
        ):
            yield Found(
                "mistake",
                moment.number,
                f"{code(task['node'])} returned bare text for the list {code(key)}, and the reducer added it letter "
                f"by letter. Wrap it in a list: [{show(write, 30)}].",
                (task["node"], key),
            )


def reducer_works_in_place(scene: Scene) -> Iterator[Found]:
    for number, step in enumerate(scene.run["steps"], scene.passage.first + 1):
        for key in step.get("twice", ()):
            yield Found(
                "mistake",
                number,
                f"The reducer {code(scene.reducers.get(key) or '')} changes the old value of {code(key)} in place. "
                "LangGraph also calls it to prepare a router's view, so the update went in twice. Return a new "
                "value, such as old + new.",
                key,
            )


def empty_update_does_not_clear(scene: Scene) -> Iterator[Found]:
    empty: list[tuple[int, str, str, Value]] = []
    adders = set()
    for moment, task, key, old, write in _merged_writes(scene, reduced=True):
        node = task["node"]
        if write not in ([], {}):
            adders.add((node, key))
        elif (
            old
            and moment.after[key] == old
            and scene.nodes.get(node, {}).get("empties")
            and "input" not in task
        ):
            empty.append((moment.number, node, key, write))
    for number, node, key, write in empty:
        if (node, key) not in adders:
            yield Found(
                "note",
                number,
                f"{code(node)} returned {show(write)} for {code(key)}. Its reducer merged in nothing, so {code(key)} "
                f'keeps all that it had. To empty it, return {{"{key}": Overwrite({show(write)})}}.',
                (node, key),
            )


def _is_message(item: Value) -> bool:
    if tag(item) == "tuple":
        return len(item["items"]) == 2 and item["items"][0] in ("user", "human", "ai", "assistant", "system")
    return tag(item) == "message" or isinstance(item, dict) and {"role", "content"} <= item.keys()


def _replaced(old: Value, new: Value) -> bool:
    if not (old and new and isinstance(old, list) and isinstance(new, list)):
        return False
    ends = [_same(item) for item in (*old[:20], *old[-20:])]
    return not any(_same(item) in ends for item in (*new[:20], *new[-20:]))


def _replacement(who: str, key: str, old: list[Value], number: int) -> Found:
    reducer = "add_messages" if _is_message(old[0]) else "operator.add"
    return Found(
        "note",
        number,
        f"{who} replaced the list {code(key)}, dropping its {count(len(old), 'item')}, since the key has no "
        f"reducer. To add to it instead, declare it as Annotated[list, {reducer}].",
        key,
    )


def conversation_replaced_by_input(scene: Scene) -> Iterator[Found]:
    passage, opening = scene.passage, scene.run["opening"]
    for key in opening.get("carried", ()) if opening["kind"] == "input" else ():
        old, new = passage.board_before.get(key, []), passage.opening_board.get(key)
        if not scene.reducers.get(key) and _replaced(old, new) and _is_message(old[0]):
            yield _replacement("The new input", key, old, scene.start)


def list_replaced(scene: Scene) -> Iterator[Found]:
    """Replacing is what a plain key is for. Worth a word only for a conversation, or items that went unused."""
    writer: dict[str, str] = {}
    read: set[str] = set()
    for moment in scene.passage.moments():
        tasks = [] if moment.step.get("unmerged") else moment.step["tasks"]
        read |= {key for task in tasks for key in scene.nodes.get(task["node"], {}).get("reads", [ANY_KEY])}
        if ANY_KEY in read:
            read = set(scene.reducers)
        for task in tasks:
            node = task["node"]
            for key in (key for key, _ in task.get("writes", ()) if not scene.reducers.get(key)):
                old, new = moment.before.get(key), moment.after.get(key)
                if _replaced(old, new):
                    assert old and new
                    one_for_many = (
                        len(new) == 1
                        and writer.get(key) not in (node, None)
                        and key in scene.nodes[node].get("reads", ())
                    )
                    if key not in read or one_for_many or _is_message(old[0]) and _is_message(new[0]):
                        yield _replacement(code(node), key, old, moment.number)
                writer[key] = node
                read.discard(key)
            read |= {key for router in scene.routers_after(node) for key in router.get("reads", ())}


KINDS = (
    old_value_returned_to_reducer,
    running_total_returned_to_reducer,
    text_spread_into_list,
    reducer_works_in_place,
    empty_update_does_not_clear,
    conversation_replaced_by_input,
    list_replaced,
)

"""Memory and pauses that did not work as meant."""

from collections.abc import Iterator

from ..timeline import Passage
from ..values import show
from .found import Found, Scene, code, codes


def _same_thread(scene: Scene) -> Passage | None:
    """The run before this one on the same thread."""
    thread, earlier = scene.run.get("setup", {}).get("thread"), scene.passage.previous
    while earlier and earlier.run.get("setup", {}).get("thread") != thread:
        earlier = earlier.previous
    return earlier


def checkpointer_missing(scene: Scene) -> Iterator[Found]:
    setup = scene.run.get("setup")
    if setup is None or setup["checkpointer"]:
        return
    fix = "Compile it with one, such as compile(checkpointer=InMemorySaver())"
    if scene.run["ending"]["status"] == "paused":
        yield Found(
            "mistake",
            scene.passage.last,
            f"The run paused at {codes(scene.run['ending'].get('next', [])) or 'a breakpoint'}, but the graph has no "
            f"checkpointer, so nothing was saved to resume from. {fix}, and pass a `thread_id`.",
            "checkpointer",
        )
    elif "thread" in setup:
        forgot = _same_thread(scene) is not None
        yield Found(
            "mistake" if forgot else "note",
            scene.start,
            "The config has a `thread_id`, but the graph has no checkpointer, so "
            f"{'this run remembers nothing of the last one' if forgot else 'nothing will be remembered'}. {fix}.",
            "checkpointer",
        )


def restart_instead_of_resume(scene: Scene) -> Iterator[Found]:
    waiting, ending = scene.run["opening"].get("abandoned"), scene.run["ending"]
    if not waiting or scene.outer:
        return
    before = _same_thread(scene)
    asked = before.run["ending"].get("interrupts") if before else ending.get("interrupts")
    again = ending["status"] == "paused" and not set(waiting).isdisjoint(ending.get("next", ()))
    same_input = before is not None and before.run["opening"].get("value") == scene.run["opening"].get(
        "value"
    )
    repeated = again and (same_input or asked == ending.get("interrupts"))
    yield Found(
        "mistake" if repeated else "note",
        scene.start,
        f"The thread was waiting to run {codes(waiting)}, and new input started it again from START"
        f"{', up to the same pause' if again else ''}. To go on from where it was, pass "
        f"{'Command(resume=answer)' if asked else 'None'} as the input.",
        tuple(waiting),
    )


def side_effect_before_interrupt(scene: Scene) -> Iterator[Found]:
    for number, task in scene.steps_of_tasks():
        if effects := task.get("repeated"):
            names = " and ".join(
                name if name == "the Store" else code(name) for name in (effect["name"] for effect in effects)
            )
            yield Found(
                "mistake" if any(effect["matters"] for effect in effects) else "note",
                number,
                f"A resume runs {code(task['node'])} again from its first line, so what it does ahead of interrupt() "
                f"happened twice: it added to {names} again. Move that after the interrupt, or into a node of its own.",
                task["node"],
            )


def input_does_not_reset(scene: Scene) -> Iterator[Found]:
    opening = scene.run["opening"]
    given = opening.get("value")
    if opening["kind"] != "input" or not isinstance(given, dict) or "abandoned" in opening:
        return
    board = scene.passage.opening_board
    kept = [
        key
        for key in opening.get("carried", ())
        if scene.reducers.get(key) and given.get(key, True) in ([], {}, 0, "") and board.get(key)
    ]
    if kept:
        empty = show(given[kept[0]])
        yield Found(
            "note",
            scene.start,
            f"The input sets {codes(kept)} to {empty}, but input goes through the reducer too, so the thread's earlier "
            f"value is still there. For a fresh start use a new `thread_id`, or pass Overwrite({empty}).",
            tuple(kept),
        )


KINDS = (checkpointer_missing, restart_instead_of_resume, side_effect_before_interrupt, input_does_not_reset)

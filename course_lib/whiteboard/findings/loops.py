"""Runs that would not end, and limits that did not hold."""

from collections.abc import Iterator

from ..code import ANY_KEY
from ..timeline import Moment
from ..values import count, show
from .found import Found, Scene, code, codes, router_after, sentence

_STEPS_EXAMINED = 60


def _laps(scene: Scene) -> list[Moment]:
    """The last steps, from where the nodes began to repeat."""
    moments = [
        moment for moment in scene.passage.moments() if moment.number > scene.passage.last - _STEPS_EXAMINED
    ]
    steps = [{task["node"] for task in moment.step["tasks"]} for moment in moments]
    repeating = (
        index for index, nodes in enumerate(steps) if any(nodes & later for later in steps[index + 1 :])
    )
    return moments[next(repeating, len(moments)) :]


def loop_never_ends(scene: Scene) -> Iterator[Found]:
    ending, steps = scene.run["ending"], scene.run["steps"]
    failed = ending.get("error", {}).get("where") == "limit"
    if not (failed or ending["status"] == "stopped") or not steps or steps[-1].get("unmerged"):
        return
    laps, number = _laps(scene), scene.passage.last
    nodes = list(dict.fromkeys(task["node"] for moment in laps for task in moment.step["tasks"]))
    if not laps:
        if failed:
            yield Found(
                "mistake",
                number,
                f"The run reached its `recursion_limit` after {count(len(steps), 'step')}, without going round any "
                "loop. A run of N steps needs a limit of N + 1: raise it in the config.",
                "limit",
            )
        return
    loop = f"The loop through {codes(nodes)}"
    jumpers = [task["node"] for moment in laps for task in moment.step["tasks"] if "goto" in task]
    routers = [router for node in nodes for router in scene.routers_after(node)]
    if not routers and not jumpers:
        text = f"{loop} has only fixed edges, so nothing can end it. Make one of them a conditional edge that can choose END."
        yield Found("mistake", number, text, "loop")
        return
    deciders = [*routers, *(scene.nodes[node] for node in jumpers)]
    who = router_after(routers[0]["source"], routers[0]["name"]) if routers else code(jumpers[0])
    reads = sorted({key for decider in deciders for key in decider.get("reads", ())} - {ANY_KEY})
    changed = {change["key"] for moment in laps[len(laps) // 2 :] for change in moment.step["changes"]}
    stuck = [key for key in reads if key not in changed]
    writers = {
        task["node"]
        for moment in laps
        for task in moment.step["tasks"]
        for key, _ in task.get("writes", ())
        if key in stuck
    }
    # A flag that a node works out from something that does change may yet flip.
    may_flip = any(scene.may_read(writer, key) for writer in writers for key in changed)
    limit = (
        "the `recursion_limit` ended it"
        if failed
        else f"the recorder stopped it after {count(len(steps), 'step')}"
    )
    board = laps[-1].after
    if stuck and len(stuck) == len(reads):
        values = ", ".join(
            f"{code(key)} stays {show(board[key], 30)}" if key in board else f"{code(key)} is never set"
            for key in stuck
        )
        yield Found(
            "mistake" if failed or not may_flip and len(laps) >= 2 * len(nodes) + 2 else "note",
            number,
            f"{loop} went on until {limit}. {sentence(who)} decides by {codes(stuck)}, and {values}. Have a node in "
            "the loop return a new value for it, and add a counter as a cap.",
            "loop",
            keys=frozenset(stuck),
        )
    else:
        watching = f" {sentence(who)} decides by {codes(reads)}, and never chose to leave." if reads else ""
        more = "raise `recursion_limit`" if failed else "raise max_steps"
        yield Found(
            "mistake" if failed else "note",
            number,
            f"{loop} went on until {limit}.{watching} Check that its way out can be reached, and add a counter as a "
            f"cap; if it only needs more laps, {more}.",
            "loop",
            keys=frozenset(stuck),
        )


def recursion_limit_misplaced(scene: Scene) -> Iterator[Found]:
    setup, steps = scene.run.get("setup", {}), len(scene.run["steps"])
    if "ignored_limit" in setup:
        limit = setup["ignored_limit"]
        exceeded = type(limit) is int and steps >= limit
        yield Found(
            "mistake" if exceeded else "note",
            scene.passage.first + (min(steps, max(limit, 0) + 1) if exceeded else 0),
            f'`recursion_limit` is under "configurable", where LangGraph ignores it'
            f"{f', so the run went on for {steps} steps' if exceeded else ''}. Put it at the top level of the config: "
            f'{{"recursion_limit": {show(limit)}}}.',
            "limit",
        )


KINDS = (recursion_limit_misplaced, loop_never_ends)

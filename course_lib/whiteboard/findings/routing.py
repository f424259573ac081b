"""Nodes that ran when they should not have, twice, or never."""

from collections.abc import Iterator
from difflib import get_close_matches

from ..schema import END, START, Edge, Task
from .found import Found, Scene, code, codes, router_after, sentence


def unknown_target(scene: Scene) -> Iterator[Found]:
    opening = scene.run["opening"]
    choices = [(scene.start, START, opening.get("lost", []), opening.get("routes", []))]
    choices += [
        (n, task["node"], task["lost"], task.get("routes", []))
        for n, task in scene.steps_of_tasks()
        if "lost" in task
    ]
    for number, source, lost, routes in choices:
        for target in lost:
            who = router_after(source, routes[0]["router"]) if routes else code(source)
            close = get_close_matches(target.lower(), [*scene.nodes, "end"], n=1)
            hint = (
                "To end, use the constant END."
                if close == ["end"]
                else f"Did you mean {code(close[0])}?"
                if close
                else ""
            )
            yield Found(
                "mistake",
                number,
                f'{sentence(who)} chose "{target}", which is not a node, so that branch just ended. {hint} '
                "Return a node's exact name, and declare the targets so that a wrong one raises.".replace(
                    "  ", " "
                ),
                (source, target),
                nodes=frozenset(scene.nodes.keys() - scene.ran),
            )


def _taken(scene: Scene, number: int, task: Task) -> list[Edge]:
    """The arrows that a task took, as the tasks of the next step report them."""
    index = number - scene.passage.first
    following = scene.run["steps"][index]["tasks"] if index < len(scene.run["steps"]) else []
    return [
        *task.get("ends", ()),
        *(edge for other in following for edge in other["via"] if edge["source"] == task["node"]),
    ]


def fixed_edge_beside_choice(scene: Scene) -> Iterator[Found]:
    edges = scene.shape["edges"]
    sources = {edge["source"] for edge in edges if edge["kind"] == "fixed" and edge["target"] != END}
    choosers = [
        (n, task)
        for n, task in scene.steps_of_tasks()
        if task["node"] in sources and ("routes" in task or "goto" in task)
    ]
    if START in sources and "routes" in (opening := scene.run["opening"]):
        choosers.append(
            (scene.passage.first, Task(node=START, status="done", via=[], ends=opening.get("ends", [])))
        )
    for number, task in {
        (task["node"], str(task.get("routes")), str(task.get("goto"))): (n, task)
        for n, task in reversed(choosers)
    }.values():
        node, taken = task["node"], _taken(scene, number, task)
        choices = [edge for edge in taken if edge["kind"] in ("conditional", "command")]
        chosen = [edge["target"] for edge in choices]
        extra = [
            edge["target"]
            for edge in taken
            if edge["kind"] == "fixed" and edge["target"] not in (END, *chosen)
        ]
        if not choices or not extra:
            continue
        by_command = choices[0]["kind"] == "command"
        options = {
            edge["target"] for edge in edges if edge["source"] == node and edge["kind"] == choices[0]["kind"]
        }
        for chooser in [scene.nodes[node]] if by_command else scene.routers_after(node):
            options |= set(chooser.get("names", ())) if not chooser.get("declared") else set()
        turned_down = [target for target in extra if target in options]
        if not turned_down and chosen == [END] and not by_command:
            continue
        who = (
            f"{code(node)}'s Command"
            if by_command
            else router_after(node, choices[0].get("router", "the router"))
        )
        also = codes(turned_down or extra)
        yield Found(
            "mistake" if turned_down else "note",
            number + 1,
            f"{sentence(who)} chose {codes(chosen)}, and {also} ran as well, because a fixed edge leads there from "
            f"{code(node)}. A choice adds to the fixed edges; it does not replace them. "
            + (
                "Remove the fixed edge."
                if turned_down
                else "If only one was meant to run, remove the fixed edge."
            ),
            node,
            nodes=frozenset([*chosen, *extra]),
        )


def join_runs_twice(scene: Scene) -> Iterator[Found]:
    """A node that two branches reach at different steps. In a loop, the second run descends from the first."""
    lineage: dict[str, frozenset[str]] = {}  # a node's latest run: itself, and every node that led to it
    first_run: dict[str, list[Edge]] = {}
    doubled: set[str] = set()
    for number, step in enumerate(scene.run["steps"], scene.passage.first + 1):
        latest = {}
        for task in step["tasks"]:
            node, via = task["node"], task["via"]
            causes = frozenset().union(*(lineage.get(edge["source"], frozenset()) for edge in via))
            latest[node] = latest.get(node, frozenset([node])) | causes
            earlier = first_run.setdefault(node, via)
            sources = list(dict.fromkeys(edge["source"] for edge in [*earlier, *via]))
            kinds = {edge["kind"] for edge in [*earlier, *via]}
            apart = (
                earlier
                and via
                and not {edge["source"] for edge in via} <= {edge["source"] for edge in earlier}
            )
            if (
                not apart
                or node in causes
                or "fixed" not in kinds
                or not kinds <= {"fixed", "conditional", "command"}
            ):
                continue
            if not causes & doubled and not scene.nodes[node].get("defer") and not _on_a_loop(scene, sources):
                together = ", ".join(f'"{source}"' for source in sources)
                fix = (
                    f'Join them with add_edge([{together}], "{node}")'
                    if kinds == {"fixed"} and START not in sources
                    else "Remove the shorter way in"
                )
                yield Found(
                    "mistake",
                    number,
                    f"{code(node)} ran twice: once after {codes(edge['source'] for edge in earlier)}, and again after "
                    f"{codes(edge['source'] for edge in via)}. Separate edges do not wait for each other. {fix}, or "
                    f"add {code(node)} with defer=True.",
                    node,
                    nodes=frozenset([node, *sources]),
                )
            doubled.add(node)
        lineage |= latest


def _reachable(starts: set[str], edges: list[Edge]) -> set[str]:
    reached = set(starts)
    while new := {edge["target"] for edge in edges if edge["source"] in reached} - reached:
        reached |= new
    return reached


def _on_a_loop(scene: Scene, sources: list[str]) -> bool:
    """A side branch off a loop runs once a lap, from whichever node that lap came by."""
    taken = [edge for _, task in scene.steps_of_tasks() for edge in task["via"]]
    return all(
        source in _reachable({edge["target"] for edge in taken if edge["source"] == source}, taken)
        for source in sources
    )


def join_never_fires(scene: Scene) -> Iterator[Found]:
    if scene.run["ending"]["status"] != "finished" or not scene.run["steps"]:
        return
    for waiting in scene.run["steps"][-1].get("waiting", ()):
        node, needs = waiting["node"], waiting["needs"]
        if needs and not scene.ever_ran(node):
            yield Found(
                "mistake",
                scene.passage.last,
                f"{code(node)} never ran. Its join waits for all of {codes([*waiting['has'], *needs])}, and "
                f"{codes(needs)} did not run. If only some of them ever run, give each its own plain edge to "
                f"{code(node)}, and add {code(node)} with defer=True if it must wait for the others.",
                node,
                nodes=frozenset(needs),
            )


def node_never_reached(scene: Scene) -> Iterator[Found]:
    shape = scene.shape
    if shape["kind"] != "graph" or scene.run["ending"]["status"] not in ("finished", "failed"):
        return
    reached = _reachable({START, *scene.ran}, shape["edges"])
    # Behind an undeclared router or Command any node may be a target, and a Send can go anywhere.
    open_ended = [
        router["source"] for router in shape["routers"] if router.get("jumps") or not router["declared"]
    ]
    open_ended += [node["name"] for node in shape["nodes"] if node.get("jumps")]
    declaring = {edge["source"] for edge in shape["edges"] if edge["kind"] == "command"}
    open_ended += [
        task["node"] for _, task in scene.steps_of_tasks() if "goto" in task and task["node"] not in declaring
    ]
    if not reached.isdisjoint(open_ended):
        return
    stranded = [
        name
        for name in scene.nodes
        if name not in reached and not name.startswith("__") and not scene.ever_ran(name)
    ]
    heads = [
        name
        for name in stranded
        if not any(edge["target"] == name != edge["source"] for edge in shape["edges"])
    ]
    if stranded:
        yield Found(
            "mistake",
            scene.passage.last,
            f"No edge leads to {codes(heads or stranded)}, so it can never run"
            + (
                f", nor can {codes(rest, 'or')} behind it"
                if (rest := [n for n in stranded if heads and n not in heads])
                else ""
            )
            + ". Add an edge to it from the node that should come before.",
            tuple(stranded),
            nodes=frozenset(stranded),
        )


KINDS = (unknown_target, fixed_edge_beside_choice, join_runs_twice, node_never_reached, join_never_fires)

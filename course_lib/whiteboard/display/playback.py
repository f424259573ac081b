"""One trace, ready for the player."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from course_lib.whiteboard.boards import apply
from course_lib.whiteboard.display import still
from course_lib.whiteboard.display.exhibit import Exhibit, Scene, preformatted
from course_lib.whiteboard.display.layout import both_ways
from course_lib.whiteboard.schema import Board, Edge, Run, Step, TraceData

if TYPE_CHECKING:
    from course_lib.whiteboard.trace import Trace


def _arrows_taken(runs: list[Run]) -> Iterator[tuple[int, Edge]]:
    for run in runs:
        tasks = [task for step in run["steps"] for task in step["tasks"]]
        edges = [edge for task in tasks for edge in task["via"] + task.get("ends", [])]
        yield from ((run["graph"], edge) for edge in run["opening"].get("ends", []) + edges)
        yield from _arrows_taken([inner for task in tasks for inner in task.get("inner", [])])


def observed_edges(data: TraceData) -> list[list[Edge]]:
    """For each graph of the trace, the different arrows that its runs took."""
    found: list[dict[tuple[object, ...], Edge]] = [{} for _ in data["graphs"]]
    for graph, edge in _arrows_taken(data["runs"]):
        found[graph][edge["source"], edge["target"], edge["kind"], edge.get("label")] = edge
    return [list(edges.values()) for edges in found]


def walk(data: TraceData) -> Iterator[tuple[Run, Step, Board, Board]]:
    """Each top-level step with its run, and the board before and after it."""
    board: Board = {}
    for run in data["runs"]:
        board = apply(board, run["opening"]["changes"])
        for step in run["steps"]:
            before, board = board, apply(board, step["changes"])
            yield run, step, before, board


def require_trace(value: Any, caller: str) -> "Trace":
    from course_lib.whiteboard.trace import Trace  # which imports this package in its turn

    if not isinstance(value, Trace):
        raise TypeError(
            f"{caller} needs a trace, not {type(value).__name__}. Pass what record(graph, inputs) returns."
        )
    return value


class Playback(Exhibit):
    def __init__(self, trace: "Trace") -> None:
        self.trace = trace

    def __repr__(self) -> str:
        return repr(self.trace)

    def statuses(self) -> list[str]:
        return [run["ending"]["status"] for run in self.trace.data["runs"]]

    def scene(self) -> Scene:
        view: dict[str, Any] = dict(self.trace.view())
        view["runs"] = [{key: part for key, part in run.items() if key != "result"} for run in view["runs"]]
        pairs = zip(view["graphs"], observed_edges(self.trace.data), strict=True)
        return {"kind": "player", "trace": view, "layouts": [both_ways(*pair) for pair in pairs]}

    def picture(self) -> str:
        data = self.trace.data
        graph = data["runs"][-1]["graph"]
        shape, observed = data["graphs"][graph], observed_edges(data)[graph]
        ran: dict[str, list[int]] = {}
        timeline = [(run["graph"], step) for run in data["runs"] for step in run["steps"]]
        for number, (index, step) in enumerate(timeline, 1):
            for name in {task["node"] for task in step["tasks"] if index == graph}:
                ran.setdefault(name, []).append(number)
        taken = {(edge["source"], edge["target"]) for edge in observed}
        picture = still.svg(still.fitting_layout(shape, observed), taken, ran)
        return still.image(picture, "The graph, with the path of this run and its step numbers")

    def still(self) -> str:
        return self.picture() + preformatted(repr(self))

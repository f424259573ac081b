"""Where a graph's boxes and arrows go. Graphviz places them; the player and the still picture draw them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import graphviz
import pygraphviz

from whiteboard.schema import END, START, Edge, Shape

Layout = dict[str, Any]  # width, height, nodes and edges, in pixels from the top left
Point = tuple[float, float]

# Names are set in a monospaced font, so their size is known without asking any font.
NODE_FONT, LABEL_FONT, LINE_HEIGHT = 14, 12, 17
_LINE_LENGTH, _MOST_LINES, _LABEL_LENGTH = 22, 3, 24
_KIND_LABELS = {"send": "Send", "command": "goto", "join": "join", "error": "on error"}
_TERMINALS = {START: "START", END: "END"}


def _width(text: str, font: int) -> float:
    return font * sum(1.1 if unicodedata.east_asian_width(char) in "WF" else 0.61 for char in text)


def _lines(name: str) -> list[str]:
    """Wrap a long name after its dots, underscores or spaces."""
    lines = [""]
    for part in re.findall(rf"[^._ ]{{1,{_LINE_LENGTH + 6}}}[._ ]?|[._ ]", name):
        if lines[-1] and len(lines[-1] + part) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += part
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], "…" + lines[-1]]


def _box(name: str, subgraph: bool) -> dict[str, Any]:
    if name in _TERMINALS:
        return {"name": name, "lines": [_TERMINALS[name]], "w": 58, "h": 26}
    lines = _lines(name)
    width = max(64, round(max(_width(line, NODE_FONT) for line in lines)) + 26)
    box = {"name": name, "lines": lines, "w": width, "h": 19 + LINE_HEIGHT * len(lines)}
    return box | {"subgraph": True} if subgraph else box


def _arrows(shape: Shape, observed: Iterable[Edge]) -> list[dict[str, Any]]:
    """One arrow for each pair of nodes, carrying every label that the pair has."""
    found: dict[tuple[str, str], list[Edge]] = {}
    known = {START, END, *(node["name"] for node in shape["nodes"])}
    for edge in [*(it for it in shape["edges"] if it["target"] in known), *observed]:
        found.setdefault((edge["source"], edge["target"]), []).append(edge)
    declared = {(edge["source"], edge["target"]) for edge in shape["edges"]}
    arrows = []
    for (source, target), edges in found.items():
        kinds = {edge["kind"] for edge in edges}
        label = ", ".join(dict.fromkeys(edge["label"] for edge in edges if edge.get("label")))
        label = label or next((word for kind, word in _KIND_LABELS.items() if kind in kinds), "")
        arrows.append(
            {
                "source": source,
                "target": target,
                "dashed": not kinds & {"fixed", "join"},
                "label": label if len(label) <= _LABEL_LENGTH else label[: _LABEL_LENGTH - 1] + "…",
                "declared": (source, target) in declared,
            }
        )
    return arrows


def _depths(arrows: list[dict[str, Any]], origin: str) -> dict[str, int]:
    """How many arrows away each node is that can be reached from `origin`."""
    depths, reached = {origin: 0}, {origin}
    while reached := {it["target"] for it in arrows if it["source"] in reached} - depths.keys():
        depths |= dict.fromkeys(reached, max(depths.values()) + 1)
    return depths


def _loops_back(arrows: list[dict[str, Any]]) -> list[bool]:
    """Left to itself, Graphviz may break a cycle at a forward arrow and so misplace parallel nodes."""
    depth = _depths(arrows, START)
    return [
        depth.get(it["target"], 0) < depth.get(it["source"], 0)
        and it["source"] in _depths(arrows, it["target"])
        for it in arrows
    ]


def _dot(boxes: list[dict[str, Any]], arrows: list[dict[str, Any]], across: bool) -> str:
    """DOT with numbers for names and empty boxes for labels: nobody's text ever enters it."""
    dot = graphviz.Digraph(
        graph_attr={"rankdir": "LR" if across else "TB", "nodesep": "0.3", "ranksep": "0.4"},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"arrowsize": "0.8"},
    )
    number = {box["name"]: str(index) for index, box in enumerate(boxes)}
    for box in boxes:
        dot.node(number[box["name"]], width=f"{box['w'] / 72:.4f}", height=f"{box['h'] / 72:.4f}")
    pairs = {(arrow["source"], arrow["target"]) for arrow in arrows}
    for index, (arrow, back) in enumerate(zip(arrows, _loops_back(arrows), strict=True)):
        size = f'WIDTH="{round(_width(arrow["label"], LABEL_FONT)) + 8}" HEIGHT="16"'
        room = f'<<TABLE BORDER="0" CELLPADDING="0" FIXEDSIZE="TRUE" {size}><TR><TD></TD></TR></TABLE>>'
        # An empty label keeps an arrow clear of the one that goes the other way.
        label = room if arrow["label"] or (arrow["target"], arrow["source"]) in pairs else None
        ends = number[arrow["source"]], number[arrow["target"]]
        dot.edge(*(ends[::-1] if back else ends), label=label, id=str(index), dir="back" if back else None)
    return dot.source


@lru_cache(maxsize=64)
def _placed(source: str) -> pygraphviz.AGraph:
    graph = pygraphviz.AGraph(string=source)
    graph.layout(prog="dot")
    return graph


def _pairs(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in points)


def _head(base: Point, tip: Point) -> str:
    angle = math.atan2(tip[1] - base[1], tip[0] - base[0])
    barbs = [(tip[0] - 10 * math.cos(angle + t), tip[1] - 10 * math.sin(angle + t)) for t in (0.42, -0.42)]
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in [tip, *barbs])


def lay_out(shape: Shape, observed: Iterable[Edge] = (), across: bool = True) -> Layout:
    """Place the declared arrows and those that a run took, left to right or top to bottom."""
    arrows = _arrows(shape, observed)
    mentioned = [arrow[side] for arrow in arrows for side in ("source", "target")]
    start = [START] if shape["kind"] == "graph" else []
    subgraphs = {node["name"] for node in shape["nodes"] if "subgraph" in node}
    names = dict.fromkeys([*start, *(node["name"] for node in shape["nodes"]), *mentioned])
    boxes = [_box(name, name in subgraphs) for name in names]
    graph = _placed(_dot(boxes, arrows, across))
    _, _, width, height = (float(number) for number in graph.graph_attr["bb"].split(","))
    margin = 14

    def point(text: str) -> Point:
        x, y = text.split(",")[-2:]
        return float(x) + margin, height - float(y) + margin

    number = {name: str(index) for index, name in enumerate(names)}
    for box in boxes:
        box["x"], box["y"] = map(round, point(graph.get_node(number[box["name"]]).attr["pos"]))
    for edge in graph.edges():
        placed = edge.attr
        arrow = arrows[int(placed["id"])]
        tip, *points = (point(text) for text in placed["pos"].split())
        first, *curve = points[::-1] if placed["dir"] == "back" else points
        arrow["path"], arrow["head"] = f"M{_pairs([first])}C{_pairs(curve)}", _head(curve[-1], tip)
        if arrow["label"]:
            arrow["x"], arrow["y"] = map(round, point(placed["lp"]))
    size = {"width": round(width) + 2 * margin, "height": round(height) + 2 * margin}
    return size | {"across": across, "nodes": boxes, "edges": arrows}


def both_ways(shape: Shape, observed: Iterable[Edge] = ()) -> list[Layout]:
    """The player picks whichever suits the room it has."""
    edges = list(observed)
    return [lay_out(shape, edges, across) for across in (True, False)]

"""Short ways to build the small graphs that these tests record."""

import operator
from itertools import pairwise
from typing import Annotated, Any, TypedDict

from langgraph.graph import START, StateGraph


class State(TypedDict, total=False):
    log: Annotated[list, operator.add]
    n: int
    value: Any


def logs(name):
    return lambda state: {"log": [name]}


def wired(edges, schema=State, **nodes):
    """`wired("START>a a>b a+b>c")`. A node that is not given adds its name to `log`; a tuple adds node options."""
    builder = StateGraph(schema) if not isinstance(schema, StateGraph) else schema
    pairs = [edge.replace("START", START).split(">") for edge in edges.split()]
    named = [name for chain in pairs for part in chain for name in part.split("+")]
    for name in dict.fromkeys([*named, *nodes]):
        if name != START:
            node, options = (
                nodes[name] if isinstance(nodes.get(name), tuple) else (nodes.get(name, logs(name)), {})
            )
            builder.add_node(name, node, **options)
    for chain in pairs:
        for source, target in pairwise(chain):
            builder.add_edge(source.split("+") if "+" in source else source, target)
    return builder


def thread(name="one"):
    return {"configurable": {"thread_id": name}}


def nodes_of(trace):
    return [step.nodes for step in trace.steps]


def tasks_of(trace, step):
    return trace.steps[step - 1].data["tasks"]

import operator
from typing import Annotated, TypedDict

import pytest
from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, StateGraph

from course_lib.graphs.order_notes import build_order_notes, reserve


class Plain(TypedDict):
    item: str
    notes: list[str]


class Merged(TypedDict):
    item: str
    notes: Annotated[list[str], operator.add]


def test_two_writers_clash_without_a_reducer():
    with pytest.raises(InvalidUpdateError):
        build_order_notes(Plain).invoke({"item": "mug"})


def test_they_clash_even_when_they_write_the_same():
    builder = StateGraph(Plain).add_node("a", reserve).add_node("b", reserve)
    with pytest.raises(InvalidUpdateError):
        builder.add_edge(START, "a").add_edge(START, "b").compile().invoke({"item": "mug"})


def test_a_reducer_keeps_both():
    assert build_order_notes(Merged).invoke({"item": "mug"})["notes"] == ["mug reserved", "mug wrapped"]


def test_neither_sees_the_others_update():
    builder = StateGraph(Merged)
    for name in "ab":
        builder.add_node(name, lambda state: {"notes": [len(state["notes"])]}).add_edge(START, name)
    assert builder.compile().invoke({"notes": ["old"]})["notes"] == ["old", 1, 1]

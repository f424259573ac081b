"""Lesson 10: the exercises and the quiz."""

from collections.abc import Callable
from contextvars import Context
from typing import Any, TypedDict

from langchain_core.messages import HumanMessage
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.graphs.agent import build_agent
from course_lib.models.fake import FakeChatModel
from course_lib.practice import Case, Exercise, made_up
from course_lib.services.stockroom import check_stock, order_status
from whiteboard.display.quiz import Option, Question, Quiz


class _Screen(TypedDict):
    question: str
    shown: Any


class _Listener(TypedDict):
    items: list[str]
    reports: list[str]
    packed: int


def _watching(state_type: Any, watch: Callable[[Any], dict]) -> CompiledStateGraph:
    """One node that puts on the board what `watch` saw of a stream."""
    builder = StateGraph(state_type)
    # An empty context keeps the streamed graph a run of its own, as it is in a notebook cell.
    builder.add_node("watch", lambda state: Context().run(watch, state))
    builder.add_edge(START, "watch")
    builder.add_edge("watch", END)
    return builder.compile()


def _on_the_agent(camera: Any) -> CompiledStateGraph:
    graph = build_agent(FakeChatModel(), [order_status, check_stock])
    return _watching(
        _Screen, lambda state: {"shown": camera(graph, {"messages": [HumanMessage(state["question"])]})}
    )


_QUESTIONS = [
    Case({"question": question})
    for question in ("Where is order 1043, and is the mug in stock?", "Hello!", "Is the kettle in stock?")
]


def _chat_box_blank() -> object:
    def chat_text(graph: Any, inputs: dict) -> str:
        text = ""
        for piece, _ in graph.stream(inputs, stream_mode="messages"):
            text += piece.text
        return text

    return chat_text


def _chat_box_solved() -> object:
    def chat_text(graph: Any, inputs: dict) -> str:
        text = ""
        for piece, metadata in graph.stream(inputs, stream_mode="messages"):
            if metadata["langgraph_node"] == "agent":
                text += piece.text
        return text

    return chat_text


mend_chat_box = Exercise(
    "Mend the chat box",
    blank=_chat_box_blank,
    solved=_chat_box_solved,
    graph=_on_the_agent,
    cases=_QUESTIONS,
    keys=["shown"],
    new_cases=lambda dice: [Case({"question": made_up.shop_question(dice)})],
    hints=[
        "The `messages` stream carries the tools' results as well as the model's words.",
        'The second item of each pair says where the piece came from, under `"langgraph_node"`.',
    ],
)


def _tool_log_blank() -> object:
    def tools_used(graph: Any, inputs: dict) -> list[str]:
        names: list[str] = []
        for update in graph.stream(inputs, stream_mode="updates"):
            if "tools" in update:  # an update is {node: what that node returned}
                raise NotImplementedError
        return names

    return tools_used


def _tool_log_solved() -> object:
    def tools_used(graph: Any, inputs: dict) -> list[str]:
        names: list[str] = []
        for update in graph.stream(inputs, stream_mode="updates"):
            if "tools" in update:
                names += [result.name for result in update["tools"]["messages"]]
        return names

    return tools_used


complete_tool_log = Exercise(
    "Complete the tool log",
    blank=_tool_log_blank,
    solved=_tool_log_solved,
    graph=_on_the_agent,
    cases=[*_QUESTIONS, Case({"question": "Where is order 1041? Where is order 1044?"})],
    keys=["shown"],
    new_cases=lambda dice: [Case({"question": made_up.shop_question(dice)})],
    hints=[
        'Print `update["tools"]`. It is the dict that the tools node returned.',
        'One update can hold several results, in `update["tools"]["messages"]`. Each has a `.name`.',
    ],
)


def _packer_blank() -> object:
    def build_packer() -> CompiledStateGraph:
        raise NotImplementedError

    return build_packer


def _packer_solved() -> object:
    class Packing(TypedDict):
        items: list[str]
        packed: int

    def pack(state: Packing) -> dict:
        report = get_stream_writer()
        for number, item in enumerate(state["items"], start=1):
            report(f"{number}/{len(state['items'])} {item}")
        return {"packed": len(state["items"])}

    def build_packer() -> CompiledStateGraph:
        builder = StateGraph(Packing)
        builder.add_node("pack", pack)
        builder.add_edge(START, "pack")
        builder.add_edge("pack", END)
        return builder.compile()

    return build_packer


def _listening_to(build: Any) -> CompiledStateGraph:
    graph = build()

    def listen(state: _Listener) -> dict:
        limit = {"recursion_limit": 50}
        events = list(graph.stream({"items": state["items"]}, limit, stream_mode=["custom", "values"]))
        boards = [event for mode, event in events if mode == "values"]
        reports = [event for mode, event in events if mode == "custom"]
        return {"reports": reports, "packed": boards[-1].get("packed") if boards else None}

    return _watching(_Listener, listen)


build_progress_reports = Exercise(
    "Build a graph that reports its progress",
    blank=_packer_blank,
    solved=_packer_solved,
    graph=_listening_to,
    cases=[Case({"items": items}) for items in (["teapot", "mug"], ["tray"], ["mug", "mug", "kettle"], [])],
    keys=["reports", "packed"],
    hints=[
        "Inside a node, `get_stream_writer()` gives you a function. Whatever you pass it goes to `custom`.",
        "`enumerate(items, start=1)` numbers the items. The node still has to return `packed`.",
    ],
)

quiz = Quiz(
    [
        Question(
            "You want to show that a slow node has started. Which mode tells you in time?",
            [
                Option("`tasks`", "It sends one event as a node starts, and one as it ends.", correct=True),
                Option(
                    "`updates`", "An update is what a node returned, so it comes when the node has ended."
                ),
                Option("`values`", "The board comes after a superstep, and names no node."),
            ],
        ),
        Question(
            "The agent's `updates` stream held exactly one event. What happened?",
            [
                Option(
                    "One tool was called", "That takes three updates: `agent`, `tools` and `agent` again."
                ),
                Option(
                    "The stream was cut short",
                    "One update is a whole run, if the first reply answers.",
                ),
                Option("No tool was called", "The model answered without looking anything up.", correct=True),
            ],
        ),
        Question(
            "A node calls `model.invoke`. What must change for its words to arrive piece by piece?",
            [
                Option("The node must call `model.stream`", "It may, but our `agent` node calls `invoke`."),
                Option(
                    "Only the call that runs the graph",
                    'With `stream_mode="messages"`, LangGraph listens in on the model call.',
                    correct=True,
                ),
                Option(
                    "The graph needs a checkpointer", "A checkpointer is for memory. Streaming needs none."
                ),
            ],
        ),
    ]
)

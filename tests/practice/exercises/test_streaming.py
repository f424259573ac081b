from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import StreamWriter

from course_lib.practice.exercises import streaming
from course_lib.practice.exercises.streaming import build_progress_reports, complete_tool_log, mend_chat_box
from tests.practice.answers import edited, exercise_tests, right, wrong


def chat_by_message_type(graph, inputs):
    return "".join(
        piece.text for piece, _ in graph.stream(inputs, stream_mode="messages") if piece.type != "tool"
    )


def tools_from_the_last_state(graph, inputs):
    *_, state = graph.stream(inputs, stream_mode="values")
    return [message.name for message in state["messages"] if message.type == "tool"]


def packer_with_a_writer_argument():
    class Box(TypedDict):
        items: list[str]
        packed: int

    def fill(state, writer: StreamWriter):
        count = len(state["items"])
        for index in range(count):
            writer(f"{index + 1}/{count} {state['items'][index]}")
        return {"packed": count}

    return StateGraph(Box).add_node(fill).add_edge(START, "fill").compile()


TestExercises = exercise_tests(
    streaming,
    right(mend_chat_box, chat_by_message_type),
    wrong(mend_chat_box, edited("text += piece.text", "text = piece.text"), says="`shown`"),
    wrong(mend_chat_box, edited("if isinstance", "if not isinstance"), says="`shown`"),
    right(complete_tool_log, tools_from_the_last_state),
    wrong(complete_tool_log, edited('["messages"]]', '["messages"][-1:]]'), says="`shown`"),
    wrong(complete_tool_log, edited('if "tools" in update', "if update"), says="KeyError"),
    right(build_progress_reports, packer_with_a_writer_argument),
    wrong(build_progress_reports, edited("start=1", "start=0"), says="`reports`"),
    wrong(build_progress_reports, edited("report = get_stream_writer()", "report = str"), says="`reports`"),
    wrong(build_progress_reports, edited('{"packed": len(state["items"])}', "{}"), says="`packed`"),
)

import pytest
from langchain_core.messages import HumanMessage
from langgraph.graph import MessagesState

from course_lib.graphs.name_recall import PlainState, build_name_recall


def chat(state_class, opening):
    result = build_name_recall(state_class).invoke({"messages": [HumanMessage(opening)]})
    return [message.text for message in result["messages"]]


def test_a_plain_list_keeps_only_the_last_update():
    assert chat(PlainState, "My name is Ada.") == ["No, I do not."]


@pytest.mark.parametrize("name", ["Ada", "Zoë"])
def test_with_a_reducer_the_name_is_still_on_the_board(name):
    messages = chat(MessagesState, f"Hi, my name is {name}.")
    assert (len(messages), messages[-1]) == (4, f"Yes, you are {name}.")


def test_a_name_never_given_is_not_known():
    assert chat(MessagesState, "Hello.")[-1] == "No, I do not."

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from course_lib.graphs.chat import build_chat
from course_lib.models.fake import FakeChatModel
from course_lib.services.storage import open_checkpointer


def say(saver, text, thread="student-12"):
    config = {"configurable": {"thread_id": thread}}
    return build_chat(FakeChatModel(), saver).invoke({"messages": [text]}, config)["messages"][-1].text


def test_without_a_checkpointer_the_name_is_forgotten():
    say(None, "My name is Ada.")
    assert "Ada" not in say(None, "What is my name?")


def test_each_thread_knows_its_own_name_and_no_other():
    saver = InMemorySaver()
    say(saver, "My name is Ada.", "a")
    say(saver, "My name is Omar.", "b")
    answers = [say(saver, "What is my name?", thread) for thread in "abc"]
    assert [("Ada" in text, "Omar" in text) for text in answers] == [
        (True, False),
        (False, True),
        (False, False),
    ]


def test_a_thread_outlives_its_connection(either_database):
    with open_checkpointer("threads.db") as saver:
        say(saver, "I live in Oslo.")
    with open_checkpointer("threads.db") as saver:
        assert "Oslo" in say(saver, "Where do I live?")


def test_a_checkpointer_needs_a_thread():
    with pytest.raises(ValueError, match="thread_id"):
        build_chat(FakeChatModel(), InMemorySaver()).invoke({"messages": ["Hello"]})


def test_from_conn_string_is_not_itself_a_checkpointer():
    with pytest.raises(TypeError):
        build_chat(FakeChatModel(), SqliteSaver.from_conn_string("threads.db"))

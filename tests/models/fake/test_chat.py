import asyncio
import os
import subprocess
import sys
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

from course_lib.models.fake import FakeChatModel
from course_lib.models.fake.prompt import NO_RULE
from tests.models.fake.asking import ask


@tool
def get_weather(city: str) -> str:
    """Get the weather in a city."""
    return "sunny"


class Mood(BaseModel):
    mood: Literal["positive", "negative"]


@pytest.mark.parametrize(
    "question",
    [
        "",
        "What is the capital of France?",
        "What is 17 * 3?",
        "What is the wage gap?",
        "What is the exchange rate?",
        "Translate this into German: good night",
        "Write a poem about rain",
        "Make this joke funnier: Why did the cat sit?",
        "Rewrite this in a formal tone: hey there",
        "Write a function to sort a list.",
        "Thanks! And who wrote Hamlet?",
        "Is the moon made of cheese? Answer yes or no.",
    ],
)
def test_without_a_rule_it_says_so_and_how_to_switch(question):
    assert ask(question) == NO_RULE
    assert "COURSE_MODEL=ollama:NAME" in NO_RULE


def test_it_reports_its_name_and_counts_tokens():
    with get_usage_metadata_callback() as usage:
        reply = FakeChatModel(model_name="fake-fast").invoke("Hello!")
    assert reply.response_metadata["model_name"] == "fake-fast"
    assert usage.usage_metadata == {"fake-fast": {"input_tokens": 2, "output_tokens": 7, "total_tokens": 9}}


def test_tool_schemas_cost_tokens():
    bare, with_tool = FakeChatModel(), FakeChatModel().bind_tools([get_weather])
    cost = [model.invoke("Hello!").usage_metadata["input_tokens"] for model in (bare, with_tool)]
    assert cost[1] > cost[0] + 10


@pytest.mark.parametrize("question", ["Tell me a joke about tea", "What is the weather in Oslo and Rome?"])
def test_the_stream_adds_up_to_the_reply(question):
    model = FakeChatModel().bind_tools([get_weather])
    first, *others = model.stream(question)
    streamed, whole = sum(others, first), model.invoke(question)
    assert others
    assert (streamed.text, streamed.tool_calls) == (whole.text, whole.tool_calls)
    assert streamed.usage_metadata == whole.usage_metadata
    assert streamed.response_metadata["model_name"] == "fake-smart"


def test_structured_output_survives_a_graph_that_streams_tokens():
    def feel(state):
        return {"messages": [("ai", ask("I love it", schema=Mood).mood)]}

    graph = StateGraph(MessagesState).add_node(feel).add_edge(START, "feel").compile()
    events = list(graph.stream({"messages": []}, stream_mode=["messages", "values"]))
    assert events[0:2][-1][1][1]["ls_model_name"] == "fake-smart"
    assert events[-1][1]["messages"][-1].text == "positive"


def test_parallel_and_async_calls_reply_as_single_ones_do():
    model = FakeChatModel()
    prompts = [f"Context: Crate{n} weighs {n} kilos.\nQuestion: How heavy is crate{n}?" for n in range(40)]
    expected = [f"Crate{n} weighs {n} kilos." for n in range(40)]
    assert [reply.text for reply in model.batch(prompts)] == expected
    assert [reply.text for reply in asyncio.run(model.abatch(prompts))] == expected


@pytest.mark.slow
def test_replies_ids_and_vectors_are_the_same_in_every_process(capsys):
    script = """
from course_lib.models.fake import FakeChatModel, WordEmbeddings
def get_weather(city: str):
    "Get the weather."
model = FakeChatModel().bind_tools([get_weather])
print(model.invoke("Weather in Oslo?").tool_calls, model.invoke("Tell a joke about tea").text)
print(model.invoke("Rewrite as a query with synonyms: a slow parcel").text)
print(WordEmbeddings().embed_query("tea"))
"""
    exec(script, {})
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    assert elsewhere == capsys.readouterr().out


def test_stop_cuts_the_reply():
    assert FakeChatModel().invoke("Hello!", stop=[" How"]).text == "Hello!"


def test_ordered_faults():
    assert ask("I love it", "Classify as positive or negative.", fault="off_list_label") == "unsure"
    with pytest.raises(ValueError, match="unsure"):
        ask("I love it", schema=Mood, fault="off_list_label")
    broken = FakeChatModel(fault="broken_tool_call").bind_tools([get_weather]).invoke("Weather in Oslo?")
    assert [(call["name"], call["args"]) for call in broken.tool_calls] == [("get_weather", {})]
    with pytest.raises(TimeoutError):
        ask("Hello", fault="timeout")


INSTRUCTIONS = ["", "Answer.", "Summarise.", "Score it.", "Polish.", "Write a post.", "Write an expression."]
INSTRUCTIONS += ["Classify as a or b.", "Name a gap.", "Explain the code.", "Split the question."]
PIECES = (
    "Context: Question: Draft: Feedback: Topic: Criteria: 0 12 1e999 % ( ) [ ] / - ^ ? . and of my is km to"
)
soup = st.lists(
    st.sampled_from([*PIECES.split(), "\n", "\\", "two", "mention", "weather"]) | st.text(max_size=4)
)


@settings(max_examples=150)
@given(st.sampled_from(INSTRUCTIONS), soup.map(" ".join))
def test_any_text_gets_a_reply(instruction, text):
    reply = FakeChatModel().bind_tools([get_weather]).invoke([("system", instruction), ("human", text)])
    assert reply.text or reply.tool_calls

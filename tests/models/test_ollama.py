import asyncio
import base64
import json
import traceback
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import numpy as np
import pytest
from langchain_core.exceptions import OutputParserException
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

from course_lib import settings
from course_lib.models import get_embeddings, get_model
from course_lib.settings import SetupError
from tests.backends import CHAT_MODEL, EMBEDDING_MODEL, MODEL_WITHOUT_TOOLS, stand_in
from whiteboard import record

pytestmark = pytest.mark.filterwarnings("ignore:A reply from .* was cut off")  # the small models ramble


async def astream(model):
    return [chunk async for chunk in model.astream("Hi")]


CALLS = {
    "invoke": lambda: get_model().invoke("Hi"),
    "stream": lambda: list(get_model().stream("Hi")),
    "ainvoke": lambda: asyncio.run(get_model().ainvoke("Hi")),
    "astream": lambda: asyncio.run(astream(get_model())),
    "structured": lambda: get_model().with_structured_output(Route).invoke("Hi"),
    "embed": lambda: get_embeddings().embed_query("Hi"),
    "aembed": lambda: asyncio.run(get_embeddings().aembed_query("Hi")),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


class Route(BaseModel):
    label: Literal["math", "search", "code"]


@tool
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def chat_graph(model):
    graph = StateGraph(MessagesState).add_node(
        "chat", lambda state: {"messages": model.invoke(state["messages"])}
    )
    return graph.add_edge(START, "chat").compile()


@pytest.fixture
def absent(monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "ollama:absent")
    monkeypatch.setenv("COURSE_EMBEDDINGS", "ollama:absent")


@pytest.fixture
def served(absent, monkeypatch):
    """`served(message, done_reason)` stands in for Ollama, and gives the list of the requests that it gets."""

    def serve(message, done_reason="stop"):
        requests = []

        def reply(request):
            requests.append(json.loads(request.body))
            chat = {"message": {"role": "assistant", **message}, "done": True, "done_reason": done_reason}
            return 200, "application/json", json.dumps({**chat, "embeddings": [[1.0]]})

        monkeypatch.setenv("OLLAMA_HOST", servers.enter_context(stand_in(reply)))
        return requests

    with ExitStack() as servers:
        yield serve


def test_a_run_streams_tokens_and_counts_them(ollama_host):
    stream = chat_graph(get_model()).stream({"messages": ["Name three fruits."]}, stream_mode="messages")
    chunks = [chunk for chunk, _ in stream]
    assert len([chunk for chunk in chunks if chunk.text]) > 3
    assert sum(chunks[1:], chunks[0]).usage_metadata["output_tokens"] > 3


def test_the_trace_says_which_model_answered(ollama_host):
    trace = record(chat_graph(get_model()), {"messages": ["Say hello."]})
    [call] = trace.model_calls
    assert CHAT_MODEL in call["model"]
    assert call["tokens_in"] > 0
    assert trace.result["messages"][-1].text


def test_structured_output(ollama_host):
    assert isinstance(get_model().with_structured_output(Route).invoke("What is 2 + 2?"), Route)


def test_similar_texts_are_near(ollama_host):
    refund, money, wheat = np.array(
        get_embeddings().embed_documents(["a refund", "my money back", "sow wheat"])
    )
    assert refund @ money > refund @ wheat + 0.2


@every_call
def test_a_model_that_is_not_pulled(ollama_host, absent, call):
    with pytest.raises(SetupError, match="`ollama pull absent`"):
        call()


def test_a_model_without_tool_support(ollama_host, monkeypatch):
    assert get_model().bind_tools([add]).invoke("Add 2 and 3.").usage_metadata
    monkeypatch.setenv("COURSE_MODEL", f"ollama:{MODEL_WITHOUT_TOOLS}")
    with pytest.raises(SetupError, match="does not support tools. Choose"):
        get_model().bind_tools([add]).invoke("Add 2 and 3.")


def test_an_embedding_model_asked_to_chat(ollama_host, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", f"ollama:{EMBEDDING_MODEL}")
    with pytest.raises(SetupError, match="wrong kind of model"):
        get_model().invoke("Hi")


@pytest.mark.parametrize("schema", [Route, Route.model_json_schema()])
def test_a_structured_reply_that_is_cut_off(ollama_host, schema):
    short = get_model().model_copy(update={"num_predict": 3})
    with pytest.raises(OutputParserException, match="cut off.*COURSE_MODEL.$"):
        short.with_structured_output(schema).invoke("What is 2 + 2?")
    assert short.with_structured_output(schema, include_raw=True).invoke("What is 2 + 2?")["parsed"] is None


def test_the_settings_for_a_replys_length_and_reasoning(ollama_host, monkeypatch):
    monkeypatch.setenv("COURSE_REPLY_TOKENS", "3")
    monkeypatch.setenv("COURSE_REASONING", "off")  # fine for a model that never thinks
    with pytest.warns(UserWarning, match="was cut off.*COURSE_REPLY_TOKENS"):
        assert get_model().invoke("Name three fruits.").usage_metadata["output_tokens"] == 3
    monkeypatch.setenv("COURSE_REASONING", "on")
    with pytest.raises(SetupError, match="does not support that value of COURSE_REASONING"):
        get_model().invoke("Hi")


@pytest.mark.parametrize(
    "prompt", ["1 " * 300, [("user", "1 " * 300), ("ai", "Yes."), ("user", "Hi")]], ids=["last", "history"]
)
def test_the_server_truncates_no_prompt(ollama_host, monkeypatch, prompt):
    monkeypatch.setenv("COURSE_CONTEXT_TOKENS", "256")
    with pytest.raises(SetupError, match="context window.*256 tokens.*COURSE_CONTEXT_TOKENS"):
        get_model().invoke(prompt)


def test_the_server_truncates_no_text_to_embed(ollama_host):
    with pytest.raises(SetupError, match="context window of minilm"):
        get_embeddings().embed_query("word " * 900)


def test_a_huge_prompt_is_refused_without_being_sent(absent, closed_port, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", closed_port)
    with pytest.raises(SetupError, match="context window"):
        get_model().invoke("word " * 100_000)


@every_call
def test_a_server_that_is_down(absent, closed_port, monkeypatch, call):
    monkeypatch.setenv("OLLAMA_HOST", f"http://me:hunter2@{closed_port}")
    with pytest.raises(SetupError, match=f"{closed_port}: start it with `ollama serve`") as caught:
        call()
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("status", "expected"),
    [(401, "refused the login"), (500, "could not run absent"), (200, "Correct OLLAMA_HOST")],
)
def test_a_login_from_the_env_file_is_sent_and_never_shown(absent, monkeypatch, status, expected):
    sent = []

    def echo(request):
        sent.append(request.headers["Authorization"])
        return status, "text/plain", f"no entry for hunter/2@x, {sent[0]}"

    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    with stand_in(echo) as host:
        Path(".env").write_text(f"OLLAMA_HOST=me:hunter/2@x@{host}")
        model = get_model()
        trace = record(chat_graph(model), {"messages": ["Hi"]})
    token = base64.b64encode(b"me:hunter/2@x").decode()
    assert sent == [f"Basic {token}"]
    assert expected in str(trace.error)
    trace.save("run.html")
    shown = repr(model) + repr(trace) + json.dumps(trace.data) + Path("run.html").read_text(encoding="utf-8")
    assert "hunter" not in shown and token not in shown


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("localhost", "http://localhost:11434"),
        ("[::1]:9", "http://[::1]:9"),
        ("::1", "http://[::1]:11434"),
        ("::", "http://[::1]:11434"),
        ("https://2001:db8::7/ollama", "https://[2001:db8::7]/ollama"),
        (' "localhost:9" ', "http://localhost:9"),
        ("'http://gpu.example'", "http://gpu.example"),
        ("ollama.com", "https://ollama.com"),
        ("Ollama.com/", "https://ollama.com"),
        ("http://localhost:11434/v1/", "http://localhost:11434"),
        ("https://me:pw@models.example/ollama", "https://models.example/ollama"),
    ],
)
def test_the_host_as_people_type_it(absent, monkeypatch, typed, url):
    monkeypatch.setenv("OLLAMA_HOST", typed)
    assert get_model().base_url == url


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OLLAMA_HOST", "me:hunter2"),
        ("OLLAMA_HOST", "me:hunter2:9"),
        ("COURSE_CONTEXT_TOKENS", "lots"),
        ("COURSE_REPLY_TOKENS", "0"),
        ("COURSE_REASONING", "deep"),
    ],
)
def test_a_value_that_makes_no_sense(absent, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=name) as caught:
        get_model()
    assert "hunter2" not in str(caught.value)


def test_a_structured_reply_is_free_to_copy_from_the_prompt(served):
    requests = served({"content": '{"label": "math"}'})
    CALLS["structured"]()
    CALLS["invoke"]()
    assert [request["options"].get("repeat_penalty") for request in requests] == [1.0, None]


def test_an_ollama_on_this_machine_is_never_called_through_the_proxy(served, closed_port, monkeypatch):
    requests = served({"content": '{"label": "math"}'})
    monkeypatch.setenv("no_proxy", "other.example")
    monkeypatch.setenv("http_proxy", f"http://{closed_port}")
    for call in CALLS.values():
        call()
    assert len(requests) == len(CALLS)


def test_an_ollama_elsewhere_is_called_through_the_proxy(served, closed_port, monkeypatch):
    requests = served({"content": "Hello"})
    monkeypatch.setenv("no_proxy", "other.example")
    monkeypatch.setenv("http_proxy", f"http://{settings.variables()['OLLAMA_HOST']}")
    monkeypatch.setenv("OLLAMA_HOST", closed_port)
    monkeypatch.setattr(settings, "is_this_machine", lambda host: False)
    assert CALLS["invoke"]().text == "Hello" and requests


@pytest.mark.parametrize("message", [{"content": "", "thinking": "Hmm"}, {"content": "<think>Hmm"}])
def test_a_reply_that_is_all_reasoning(served, message):
    served(message, done_reason="length")
    for name in CALLS.keys() - {"embed", "aembed"}:
        with pytest.raises(SetupError, match="before it gave an answer.*COURSE_REASONING=off"):
            CALLS[name]()
    served(message)
    with pytest.warns(UserWarning, match="no text and no tool call"):
        CALLS["invoke"]()


@pytest.mark.parametrize(("value", "think"), [("", None), ("OFF", False), ("on", True), ("low", "low")])
def test_reasoning_is_passed_on(served, monkeypatch, value, think):
    requests = served({"content": "Hello"})
    monkeypatch.setenv("COURSE_REASONING", value)
    CALLS["invoke"]()
    assert requests[0].get("think") == think


@pytest.mark.parametrize(
    ("name", "document", "query"),
    [("nomic-embed-text:v1.5", "search_document: a", "search_query: Hi"), ("minilm", "a", "Hi")],
)
def test_a_model_gets_the_prefixes_that_it_was_trained_with(served, monkeypatch, name, document, query):
    requests = served({})
    monkeypatch.setenv("COURSE_EMBEDDINGS", f"ollama:{name}")
    get_embeddings().embed_documents(["a"])
    CALLS["embed"]()
    CALLS["aembed"]()
    assert [request["input"] for request in requests] == [[document], [query], [query]]

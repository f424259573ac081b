"""The real provider packages, against a stand-in server on loopback."""

import json
import os
import sys
import traceback
from pathlib import Path

import pytest
from langchain_core.exceptions import OutputParserException
from pydantic import BaseModel

from course_lib.models import get_embeddings, get_model
from course_lib.settings import SetupError
from tests.backends import stand_in

KEY = "sk-hunter2-secret"


class Verdict(BaseModel):
    passed: bool


@pytest.fixture(autouse=True)
def _no_provider_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)


def choose(provider, host, key=KEY):
    pytest.importorskip(f"langchain_{provider}", reason=f"needs langchain-{provider} (the dev extra)")
    Path(".env").write_text(
        f"COURSE_MODEL={provider}:some-model\nCOURSE_EMBEDDINGS={provider}:some-model\n"
        f"{provider.upper()}_BASE_URL=http://{host}\n{provider.upper()}_API_KEY={key}\n"
    )


def completion(text):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    return 200, "application/json", json.dumps({"id": "1", "model": "some-model", "choices": [choice]})


@pytest.mark.parametrize(("key", "sent"), [(KEY, KEY), ("", "none")], ids=["openai", "lm-studio"])
def test_the_base_url_and_key_come_from_the_env_file(key, sent):
    with stand_in(lambda request: completion(request.headers["Authorization"])) as host:
        choose("openai", host, key)
        model = get_model()
        assert model.invoke("Hi").text == f"Bearer {sent}"
    assert KEY not in repr(model)
    assert "OPENAI_API_KEY" not in os.environ


def test_structured_output_good_and_malformed():
    replies = iter(['{"passed": true}', "Sure! It passed."])
    with stand_in(lambda request: completion(next(replies))) as host:
        choose("openai", host)
        judge = get_model().with_structured_output(Verdict)
        assert judge.invoke("Hi") == Verdict(passed=True)
        with pytest.raises(OutputParserException, match="does not fit the structure"):
            judge.invoke("Hi")


def test_embeddings_send_plain_text():
    def by_length(request):
        data = [{"embedding": [len(text), 1.0]} for text in json.loads(request.body)["input"]]
        return 200, "application/json", json.dumps({"data": data})

    with stand_in(by_length) as host:
        choose("openai", host)
        assert get_embeddings().embed_documents(["a", "three"]) == [[1, 1], [5, 1]]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(
    ("status", "said", "expected"),
    [
        (401, "Incorrect key", "Check .*_API_KEY"),
        (404, "No such model", "no model called some-model"),
        (400, "The prompt is too long", "context window"),
        (400, "This model does not support tools", "does not support tools. Choose"),
        (400, "Something else", "could not run some-model.*Something else"),
    ],
)
def test_a_refusal_gives_the_fix_and_never_the_key(provider, status, said, expected):
    body = json.dumps({"error": {"type": "error", "message": f"{said}: {KEY}"}})
    with stand_in(lambda request: (status, "application/json", body)) as host:
        choose(provider, host)
        for call in (get_model().invoke, lambda text: list(get_model().stream(text))):
            with pytest.raises(SetupError, match=expected) as caught:
                call("Hi")
            assert KEY not in "".join(traceback.format_exception(caught.value))


def test_a_server_that_is_down(closed_port):
    choose("openai", closed_port)
    with pytest.raises(SetupError, match="not answering.*OPENAI_BASE_URL"):
        get_model().invoke("Hi")


def test_a_missing_key(monkeypatch):
    pytest.importorskip("langchain_anthropic", reason="needs langchain-anthropic (the dev extra)")
    monkeypatch.setenv("COURSE_MODEL", "anthropic:some-model")
    with pytest.raises(SetupError, match="ANTHROPIC_API_KEY=... in your .env"):
        get_model()


def test_a_missing_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_groq", None)
    monkeypatch.setenv("COURSE_MODEL", "groq:some-model")
    with pytest.raises(SetupError, match="`pip install langchain-groq`"):
        get_model()

import subprocess
import sys

import pytest
from langchain_ollama import ChatOllama, OllamaEmbeddings

from course_lib.models import get_embeddings, get_model
from course_lib.models.fake import WordEmbeddings
from course_lib.settings import SetupError


def test_the_defaults_are_the_fakes():
    assert [get_model().model_name, get_model("fast").model_name] == ["fake-smart", "fake-fast"]
    assert isinstance(get_embeddings(), WordEmbeddings)


def test_the_defaults_import_no_back_end():
    code = (
        "import sys; from course_lib.models import *;"
        "from course_lib.services import retrieval, search, storage;"
        "get_model(); retrieval.open_index('docs', get_embeddings()); search.get_search();"
        "print({'ollama', 'psycopg', 'ddgs', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("value", ["ollama:llama3.1:8b", " Ollama: llama3.1:8b "])
def test_one_setting_swaps_both_roles(monkeypatch, value):
    monkeypatch.setenv("COURSE_MODEL", value)
    assert isinstance(get_model(), ChatOllama)
    assert get_model().model == get_model("fast").model == "llama3.1:8b"


def test_the_fast_model_and_the_embeddings_have_their_own_settings(monkeypatch):
    monkeypatch.setenv("COURSE_FAST_MODEL", "ollama:small")
    monkeypatch.setenv("COURSE_EMBEDDINGS", "ollama:nomic-embed-text")
    assert (get_model().model_name, get_model("fast").model) == ("fake-smart", "small")
    assert isinstance(get_embeddings().unprefixed, OllamaEmbeddings)


@pytest.mark.parametrize(
    "value", ["llama3", "llama3.1:8b", "ollama:", "ollama/llama3", "http://me:hunter2@localhost"]
)
@pytest.mark.parametrize(
    ("setting", "get"), [("COURSE_MODEL", get_model), ("COURSE_EMBEDDINGS", get_embeddings)]
)
def test_a_name_without_a_provider_never_falls_back(monkeypatch, setting, get, value):
    monkeypatch.setenv(setting, value)
    with pytest.raises(SetupError, match=f"{setting}.*ollama:") as caught:
        get()
    assert "hunter2" not in str(caught.value)


def test_an_unknown_role_is_refused():
    with pytest.raises(ValueError, match='"smart" or "fast"'):
        get_model("ollama:llama3")

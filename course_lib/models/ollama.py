"""Chat and embeddings from the Ollama server at OLLAMA_HOST, through langchain-ollama."""

import json
from typing import Any

import httpx
from langchain_core.embeddings import Embeddings
from langchain_ollama import ChatOllama, OllamaEmbeddings
from ollama import ResponseError

from course_lib import settings
from course_lib.models.faults import ExplainsFaults, without_secrets
from course_lib.models.ollama_host import connection
from course_lib.models.prefixes import with_prefixes
from course_lib.settings import SetupError, whole_number

CONTEXT_TOKENS = 8192
# English takes about 4 characters a token, so a prompt past this is refused without being sent.
_MOST_CHARACTERS_A_TOKEN = 8
_REASONING: dict[str, bool | str | None] = {
    "": None,
    **dict.fromkeys(("off", "false", "no", "0"), False),
    **dict.fromkeys(("on", "true", "yes", "1"), True),
    **{level: level for level in ("low", "medium", "high")},
}


def chat_model(name: str, context_tokens: str = "") -> ChatOllama:
    chosen = settings.current()
    if chosen.reasoning.lower() not in _REASONING:
        raise SetupError(
            "COURSE_REASONING takes off or on. A model such as gpt-oss takes low, medium or high."
        )
    return CourseChatOllama(
        model=name,
        temperature=0,
        num_ctx=whole_number("COURSE_CONTEXT_TOKENS", context_tokens, least=256) or CONTEXT_TOKENS,
        num_predict=whole_number("COURSE_REPLY_TOKENS", chosen.reply_tokens, least=1),
        reasoning=_REASONING[chosen.reasoning.lower()],
        **connection(),
    )


def embeddings(name: str) -> Embeddings:
    return with_prefixes(CourseOllamaEmbeddings(model=name, **connection()), name)


class CourseChatOllama(ExplainsFaults, ChatOllama):
    def _make_room(self) -> str:
        more = "COURSE_REPLY_TOKENS" if self.num_predict else "COURSE_CONTEXT_TOKENS or COURSE_REPLY_TOKENS"
        return f"Raise {more}. For a thinking model, set COURSE_REASONING=off, or low if it cannot stop."

    def _explain(self, error: Exception) -> Exception | None:
        return _explain(error, self.model, self.base_url, too_long=self._too_long())

    def _chat_params(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        request = super()._chat_params(*args, **kwargs)
        characters = sum(len(message["content"]) for message in request["messages"])
        if characters > _MOST_CHARACTERS_A_TOKEN * (self.num_ctx or CONTEXT_TOKENS):
            raise SetupError(self._too_long())
        if request["format"]:
            # A field often copies a word from the prompt, which Ollama's default penalty steers away from.
            request["options"] = {"repeat_penalty": 1.0, **request["options"]}
        return request

    def _too_long(self) -> str:
        return (
            f"The prompt is longer than the context window of {self.model} (at most {self.num_ctx} tokens). "
            "Shorten the prompt or the history, or raise COURSE_CONTEXT_TOKENS if the model allows more."
        )


class CourseOllamaEmbeddings(OllamaEmbeddings):
    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        try:
            return super().embed_documents(texts)
        except _FAULTS as error:
            raise self._explain(error) from None

    async def aembed_documents(self, texts: list[str]) -> list[list[float]]:
        try:
            return await super().aembed_documents(texts)
        except _FAULTS as error:
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> Exception:
        too_long = (
            f"A text is longer than the context window of {self.model}. "
            "Shorten it, or choose a model with a longer window in COURSE_EMBEDDINGS."
        )
        return _explain(error, self.model, self.base_url, too_long) or error


_FAULTS = (ConnectionError, httpx.HTTPError, ResponseError, json.JSONDecodeError)


def _explain(error: Exception, model: str, url: str | None, too_long: str) -> SetupError | None:
    if not isinstance(error, _FAULTS):
        return None
    if isinstance(error, ConnectionError | httpx.HTTPError):
        return SetupError(
            f"Ollama is not answering at {url}: start it with `ollama serve`, or correct OLLAMA_HOST."
        )
    status, said = (error.status_code, str(error.error)) if isinstance(error, ResponseError) else (200, "")
    if status in (401, 403):
        return SetupError(
            f"Ollama at {url} refused the login. Check the user and the password in OLLAMA_HOST."
        )
    if status == 404 and "model" in said:
        return SetupError(f"Ollama does not have the model {model}. Get it with `ollama pull {model}`.")
    if status in (200, 404, 405):
        return SetupError(f"The server at {url} does not answer as Ollama does. Correct OLLAMA_HOST.")
    if "context length" in said or "context size" in said:
        return SetupError(too_long)
    if "does not support tools" in said:
        return SetupError(
            f"{model} does not support tools. Choose a model that does, such as ollama:llama3.1:8b."
        )
    if "think" in said and "support" in said:
        return SetupError(f"{model} does not support that value of COURSE_REASONING. Leave it empty.")
    if "does not support" in said:
        return SetupError(
            f"{model} is the wrong kind of model for this. COURSE_MODEL takes a chat model, such as "
            "ollama:llama3.1:8b, and COURSE_EMBEDDINGS one such as ollama:nomic-embed-text."
        )
    said = without_secrets(said)
    return SetupError(f"Ollama could not run {model}: {said}. The output of `ollama serve` says more.")

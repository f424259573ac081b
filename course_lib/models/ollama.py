"""Chat and embeddings from the Ollama server at OLLAMA_HOST, through langchain-ollama."""

import base64
import json
from collections.abc import Generator
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx
from langchain_ollama import ChatOllama, OllamaEmbeddings
from ollama import ResponseError

from course_lib import settings
from course_lib.models.faults import ExplainsFaults, without_secrets
from course_lib.settings import SetupError

CONTEXT_TOKENS = 8192
# English takes about 4 characters a token, so a prompt past this is refused without being sent.
_MOST_CHARACTERS_A_TOKEN = 8


def chat_model(name: str, context_tokens: str = "") -> ChatOllama:
    digits = context_tokens.replace(",", "").replace("_", "") or str(CONTEXT_TOKENS)
    if not digits.isdecimal() or int(digits) < 256:
        raise SetupError(f"COURSE_CONTEXT_TOKENS takes a whole number from 256 up, such as {CONTEXT_TOKENS}.")
    return CourseChatOllama(model=name, temperature=0, num_ctx=int(digits), **_connection())


def embeddings(name: str) -> OllamaEmbeddings:
    return CourseOllamaEmbeddings(model=name, **_connection())


class CourseChatOllama(ExplainsFaults, ChatOllama):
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
    if "does not support" in said:
        return SetupError(
            f"{model} is the wrong kind of model for this. COURSE_MODEL takes a chat model, such as "
            "ollama:llama3.1:8b, and COURSE_EMBEDDINGS one such as ollama:nomic-embed-text."
        )
    said = without_secrets(said)
    return SetupError(f"Ollama could not run {model}: {said}. The output of `ollama serve` says more.")


class _Requests(httpx.Auth):
    """Adds to each request what the ollama client has no safe place for.

    The login is kept here because a model's fields show in its repr. `truncate` and `shift` stop the
    server from silently dropping the start of a prompt that does not fit.
    """

    def __init__(self, authorization: str) -> None:
        self._authorization = authorization

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        headers = httpx.Headers(request.headers)
        headers.pop("content-length", None)
        if self._authorization:
            headers["authorization"] = self._authorization
        body = {**json.loads(request.content), "truncate": False, "shift": False} if request.content else None
        yield httpx.Request(
            request.method, request.url, headers=headers, json=body, extensions=request.extensions
        )


def _connection() -> dict[str, Any]:
    """OLLAMA_HOST, read as Ollama's own command reads it, with any user:password@ taken out of the URL."""
    found = settings.variables()
    scheme, _, rest = found.get("OLLAMA_HOST", "").strip().rpartition("://")
    login, _, address = rest.rpartition("@")
    try:
        parts = urlsplit(f"//{address}")
        port = parts.port or {"": 11434, "http": 80, "https": 443}[scheme.lower()]
        host = parts.hostname or "127.0.0.1"
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)  # where a server listens, not an address
        path = parts.path.rstrip("/").removesuffix("/v1").removesuffix("/api")
        url = httpx.URL(scheme=scheme.lower() or "http", host=host, port=port, path=path)
    except (KeyError, ValueError, httpx.InvalidURL):
        raise SetupError(
            "OLLAMA_HOST should look like 127.0.0.1:11434 or https://USER:PASSWORD@HOST."
        ) from None

    key = found.get("OLLAMA_API_KEY", "").strip()
    authorization = f"Bearer {key}" if key else ""
    if login:
        user, _, password = unquote(login).partition(":")
        authorization = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    # A model on a CPU may take minutes to answer, but a server that is there accepts the call at once.
    options = {"auth": _Requests(authorization), "timeout": httpx.Timeout(None, connect=5)}
    return {"base_url": str(url), "client_kwargs": options}

"""Every other provider, through LangChain's own factories."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from langchain.chat_models import init_chat_model
from langchain.embeddings import init_embeddings
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel, ValidationError

from course_lib import settings
from course_lib.models.faults import ExplainsFaults, without_secrets
from course_lib.models.prefixes import with_prefixes
from course_lib.models.replies import malformed_reply
from course_lib.settings import SetupError, whole_number

_environment_lock = threading.Lock()


def chat_model(setting: str, provider: str, name: str) -> BaseChatModel:
    most = whole_number("COURSE_REPLY_TOKENS", settings.current().reply_tokens, least=1)
    options: dict[str, Any] = {"max_tokens": most} if most else {}
    with _building(setting, provider):
        model: BaseChatModel = init_chat_model(name, model_provider=provider, **options)
        for client in ("_client", "_async_client"):
            getattr(model, client, None)  # Anthropic's are made when first used, and read the environment
    # The factory picks the class, so the explanations can only be mixed in afterwards.
    model.__class__ = _explaining(type(model), provider)
    return model


def embeddings(provider: str, name: str) -> Embeddings:
    # Otherwise langchain-openai sends token numbers, which only OpenAI's own server understands.
    options = {"check_embedding_ctx_length": False} if provider == "openai" else {}
    with _building("COURSE_EMBEDDINGS", provider):
        model = init_embeddings(name, provider=provider, **options)
    return with_prefixes(_ExplainedEmbeddings(model, provider, name), name)


@contextmanager
def _building(setting: str, provider: str) -> Iterator[None]:
    """Lends the `.env` variables to the environment, which is the only place where providers look."""
    with _environment_lock:
        found = settings.variables()
        key, base_url = f"{provider.upper()}_API_KEY", found.get(f"{provider.upper()}_BASE_URL", "")
        if "@" in base_url:
            raise SetupError(f"Take the login out of {provider.upper()}_BASE_URL, and put the key in {key}.")
        lent = {name: value for name, value in found.items() if value and name not in os.environ}
        if provider in ("openai", "anthropic") and not found.get(key):
            if not find_spec(f"langchain_{provider}"):
                raise _not_installed(setting, f"langchain-{provider}")
            if not base_url:
                raise SetupError(
                    f"{setting} names {provider}, which needs a key. Put {key}=... in your .env file."
                )
            lent[key] = "none"  # a local server, such as LM Studio, wants no key, but the client insists
        if base_url and settings.is_this_machine(urlsplit(base_url.strip()).hostname or ""):
            lent["no_proxy"] = "*"  # the clients would send even this to the proxy in HTTP_PROXY
        before = {name: os.environ[name] for name in lent if name in os.environ}
        os.environ.update(lent)
        try:
            yield
        except ImportError as error:
            package = re.search(r"langchain[-_][\w-]+", str(error))
            raise _not_installed(setting, package[0] if package else error.name or provider) from None
        except Exception as error:
            if re.search("unsupported|not supported", str(error), re.IGNORECASE):
                raise SetupError(
                    f"{setting} does not start with a provider that LangChain knows. Put ollama:, anthropic: "
                    "or openai: before the model's name. For LM Studio, use openai: and set OPENAI_BASE_URL."
                ) from None
            # Pydantic's full message would quote the ends of its input, and so perhaps of a key.
            said = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
            raise SetupError(f"{provider} could not be set up: {without_secrets(said)}") from None
        finally:
            for name in lent:
                del os.environ[name]
            os.environ.update(before)


def _not_installed(setting: str, package: str) -> SetupError:
    return SetupError(
        f"{setting} needs a package that is not installed. Run `pip install {package.replace('_', '-')}`."
    )


class _Anthropic(ExplainsFaults):
    def _ask_for_structure(self, schema: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        # The default forces a tool call, which newer models and any that is thinking refuse.
        return schema, {"method": "json_schema", **options}


class _OpenAI(ExplainsFaults):
    def _ask_for_structure(self, schema: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Given a class, OpenAI's client validates the reply itself and raises, so the raw reply is lost."""
        from openai import pydantic_function_tool

        is_class = isinstance(schema, type) and issubclass(schema, BaseModel)
        if not is_class or options.get("method", "json_schema") != "json_schema":
            return schema, options
        strict_schema = pydantic_function_tool(schema)["function"]["parameters"]
        return {"name": schema.__name__, "schema": strict_schema, "strict": True}, {**options, "strict": None}


@cache
def _explaining(model_class: type[BaseChatModel], provider: str) -> type[BaseChatModel]:
    def explain(self: ExplainsFaults, error: Exception) -> Exception | None:
        return _explain(error, provider, self._model_name())

    mixin = {"anthropic": _Anthropic, "openai": _OpenAI, "azure_openai": _OpenAI}.get(
        provider, ExplainsFaults
    )
    return type(model_class.__name__, (mixin, model_class), {"_explain": explain, "__module__": __name__})


def _explain(error: Exception, provider: str, model: str) -> Exception | None:
    """Each provider has its own exception classes, but their names and HTTP statuses agree."""
    prefix, said = provider.upper(), str(error)
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    status = getattr(error, "status_code", None) or getattr(
        getattr(error, "response", None), "status_code", None
    )
    if re.search("ValidationError|LengthFinishReason", kinds):
        return malformed_reply(model)
    if re.search("Connect|Timeout", kinds):
        return SetupError(
            f"{provider} is not answering. Check your connection, or start the server in {prefix}_BASE_URL."
        )
    if status is None:
        return None
    if status in (401, 403):
        return SetupError(f"{provider} refused the key. Check {prefix}_API_KEY.")
    if status == 404:
        return SetupError(
            f"{provider} has no model called {model}. Check the name, and {prefix}_BASE_URL if it is set."
        )
    if status == 429:
        return SetupError(f"{provider} is rate-limiting you. Wait a minute, and check your account's quota.")
    if re.search("context.(length|window|size)|too long", said, re.IGNORECASE):
        return SetupError(
            f"The prompt is longer than the context window of {model}. Shorten the prompt or the history."
        )
    if re.search("support.*tool|tool.*support", said, re.IGNORECASE):
        return SetupError(f"{model} does not support tools. Choose a model that does in COURSE_MODEL.")
    return SetupError(f"{provider} could not run {model}: {without_secrets(said)}")


class _ExplainedEmbeddings(Embeddings):
    def __init__(self, inner: Embeddings, provider: str, model: str) -> None:
        self._inner, self._provider, self.model = inner, provider, model

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        with self._explained():
            return self._inner.embed_documents(texts)

    def embed_query(self, text: str) -> list[float]:
        with self._explained():
            return self._inner.embed_query(text)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise _explain(error, self._provider, self.model) or error from None

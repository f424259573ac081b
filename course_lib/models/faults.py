"""Turns a real chat model's failures into short messages, wherever in a call they arise."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable, RunnableLambda

from course_lib import settings
from course_lib.settings import SetupError


def without_secrets(said: str) -> str:
    """A server's own words, made short and safe to show. Some repeat the key that they were sent."""
    for name, value in settings.variables().items():
        if re.search("KEY|TOKEN$|SECRET|PASSWORD", name) and len(value.strip()) >= 4:
            said = said.replace(value.strip(), "***")
        elif name.endswith(("_HOST", "_URL", "_BASE")) and (
            login := re.match(r"(?:\w+://)?[^:]*:(.+)@", value)
        ):
            said = said.replace(login[1], "***").replace(unquote(login[1]), "***")
    return " ".join(re.sub(r"\b(Basic|Bearer) \S+", r"\1 ***", said).split())[:200]


def malformed_reply(model: str, reply: str | None = None) -> OutputParserException:
    error = OutputParserException("", llm_output=reply)
    # Set afterwards, because the constructor would append a link to LangChain's troubleshooting page.
    error.args = (
        f"The reply from {model} does not fit the structure that was asked for, or was cut off. "
        "Ask for fewer fields, add an example to the prompt, or choose a larger model in COURSE_MODEL.",
    )
    return error


class ExplainsFaults(BaseChatModel):
    """Goes before a LangChain chat model among a class's bases. The subclass supplies `_explain`."""

    def _explain(self, error: Exception) -> Exception | None:
        """What to raise in place of `error`, or None if it is not the back end's fault."""
        raise NotImplementedError

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (SetupError, OutputParserException):
            raise
        except Exception as error:
            if explanation := self._explain(error):
                raise explanation from None  # the original may quote a URL or a key
            raise

    def _generate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        with self._explained():
            return super()._generate(messages, stop=stop, run_manager=run_manager, **kwargs)  # type: ignore[safe-super]

    async def _agenerate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        with self._explained():
            return await super()._agenerate(messages, stop=stop, run_manager=run_manager, **kwargs)

    def _stream(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> Iterator[ChatGenerationChunk]:
        with self._explained():
            yield from super()._stream(messages, stop=stop, run_manager=run_manager, **kwargs)

    async def _astream(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        with self._explained():
            async for chunk in super()._astream(messages, stop=stop, run_manager=run_manager, **kwargs):
                yield chunk

    def with_structured_output(self, schema: Any, *, include_raw: bool = False, **kwargs: Any) -> Runnable:
        chain = super().with_structured_output(schema, include_raw=True, **kwargs)
        if include_raw:
            return chain

        def parsed(result: dict[str, Any]) -> Any:
            # LangChain's JSON parser closes a cut-off reply's brackets and passes the half as whole.
            ending = result["raw"].response_metadata
            if result["parsed"] is None or "length" in (
                ending.get("done_reason"),
                ending.get("finish_reason"),
            ):
                raise malformed_reply(
                    self._get_ls_params().get("ls_model_name", "the model"), result["raw"].text
                )
            return result["parsed"]

        return chain | RunnableLambda(parsed)

"""Turns a real chat model's failures into short messages, wherever in a call they arise."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable, RunnableLambda

from course_lib import settings
from course_lib.models.replies import check_ending, malformed_reply, structure_of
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


class ExplainsFaults(BaseChatModel):
    """Goes before a LangChain chat model among a class's bases. The subclass supplies `_explain`."""

    def _explain(self, error: Exception) -> Exception | None:
        """What to raise in place of `error`, or None if it is not the back end's fault."""
        raise NotImplementedError

    def _make_room(self) -> str:
        """How to give a reply more tokens."""
        return "Raise COURSE_REPLY_TOKENS."

    def _ask_for_structure(self, schema: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The schema and the options in the form that this provider needs."""
        return schema, options

    def _model_name(self) -> str:
        return self._get_ls_params().get("ls_model_name") or "the model"

    def _checked(self, result: ChatResult) -> ChatResult:
        for reply in result.generations:
            check_ending(reply, result.llm_output or {}, self._model_name(), self._make_room())
        return result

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
            result = super()._generate(messages, stop=stop, run_manager=run_manager, **kwargs)  # type: ignore[safe-super]
        return self._checked(result)

    async def _agenerate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        with self._explained():
            result = await super()._agenerate(messages, stop=stop, run_manager=run_manager, **kwargs)
        return self._checked(result)

    def _stream(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> Iterator[ChatGenerationChunk]:
        whole = ChatGenerationChunk(message=AIMessageChunk(content=""))
        with self._explained():
            for chunk in super()._stream(messages, stop=stop, run_manager=run_manager, **kwargs):
                whole += chunk
                yield chunk
        self._checked(ChatResult(generations=[whole]))

    async def _astream(
        self, messages: Any, stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        whole = ChatGenerationChunk(message=AIMessageChunk(content=""))
        with self._explained():
            async for chunk in super()._astream(messages, stop=stop, run_manager=run_manager, **kwargs):
                whole += chunk
                yield chunk
        self._checked(ChatResult(generations=[whole]))

    def with_structured_output(self, schema: Any, *, include_raw: bool = False, **kwargs: Any) -> Runnable:
        asked_for, options = self._ask_for_structure(schema, kwargs)
        chain: Runnable = super().with_structured_output(asked_for, include_raw=True, **options)
        # OpenAI's client raises on a reply that was cut off, and include_raw promises not to.
        no_reply: Runnable = RunnableLambda(lambda _: {"raw": AIMessage(""), "parsed": None})

        def parse(result: dict[str, Any]) -> Any:
            raw = result["raw"]
            parsed = structure_of(raw, result["parsed"], schema)
            error = malformed_reply(self._model_name(), raw.text) if parsed is None else None
            if error and not include_raw:
                raise error
            return {"raw": raw, "parsed": parsed, "parsing_error": error} if include_raw else parsed

        chain = chain.with_fallbacks([no_reply], exceptions_to_handle=(OutputParserException,))
        return chain | RunnableLambda(parse)

"""The fake as a LangChain chat model: tools, structured output, streaming and token counts."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LangSmithParams, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.messages.tool import tool_call, tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

from course_lib.models.fake import conversation, skills, tools
from course_lib.models.fake.extraction import Schema
from course_lib.models.fake.prompt import NO_RULE, Prompt, read
from course_lib.models.fake.structured import Form


class FakeChatModel(BaseChatModel):
    """A few general rules about words. It keeps no state, so the same messages get the same reply."""

    model_name: str = "fake-smart"
    fault: Literal["off_list_label", "broken_tool_call", "timeout"] | None = None

    @property
    def _llm_type(self) -> str:
        return "fake"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model_name": self.model_name, "fault": self.fault}

    def _get_ls_params(self, stop: list[str] | None = None, **kwargs: Any) -> LangSmithParams:
        return LangSmithParams(ls_provider="fake", ls_model_name=self.model_name, ls_model_type="chat")

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(
            tools=[convert_to_openai_tool(tool) for tool in tools], tool_choice=tool_choice, **kwargs
        )

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages, stop, kwargs))])

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        reply = self._reply(messages, stop, kwargs)
        chunks = [AIMessageChunk(content=word) for word in re.findall(r"\s*\S+|\s+", reply.text)]
        for index, call in enumerate(reply.tool_calls):
            piece = tool_call_chunk(
                name=call["name"], args=json.dumps(call["args"]), id=call["id"], index=index
            )
            chunks.append(AIMessageChunk(content="", tool_call_chunks=[piece]))
        last = chunks[-1] if chunks else AIMessageChunk(content="")
        last.usage_metadata, last.response_metadata = reply.usage_metadata, reply.response_metadata
        last.chunk_position = "last"
        yield from (ChatGenerationChunk(message=chunk) for chunk in [*chunks[:-1], last])

    def _reply(
        self, messages: list[BaseMessage], stop: list[str] | None, options: dict[str, Any]
    ) -> AIMessage:
        if self.fault == "timeout":
            raise TimeoutError(f"{self.model_name} did not answer in time (fault='timeout').")
        offered = [{"parameters": {}} | tool["function"] for tool in options.get("tools", [])]
        text, calls = self._decide(read(messages), offered, options.get("tool_choice"))
        for marker in stop or []:
            text = text.split(marker)[0]
        if self.fault == "broken_tool_call":
            calls = [(name, {}) for name, _ in calls]
        seen = " ".join(_as_text(message) for message in messages)
        ids = [
            hashlib.sha256(f"{seen}{calls}{i}".encode(errors="replace")).hexdigest()[:8]
            for i in range(len(calls))
        ]
        reply = AIMessage(
            text,
            tool_calls=[
                tool_call(name=n, args=args, id=f"call_{i}") for (n, args), i in zip(calls, ids, strict=True)
            ],
            response_metadata={"model_name": self.model_name},
        )
        sent, written = _count_tokens(f"{seen} {offered or ''}"), _count_tokens(_as_text(reply))
        reply.usage_metadata = UsageMetadata(
            input_tokens=sent, output_tokens=written, total_tokens=sent + written
        )
        return reply

    def _decide(self, prompt: Prompt, offered: list[Schema], choice: Any) -> tuple[str, list[tools.Call]]:
        off_list = self.fault == "off_list_label"
        offered = [] if choice == "none" else [tool for tool in offered if tool["name"] == choice] or offered
        # A forced call is how LangChain asks for structured output; its schema comes after any real tools.
        schema = offered.pop() if offered and choice not in (None, False, "auto") else None
        if calls := tools.next_calls(prompt, offered) if offered else []:
            return "", calls
        findings = tools.report(prompt, offered) if tools.results(prompt) else ""
        if schema:
            prompt = replace(prompt, context=findings) if findings else prompt
            form = Form(
                prompt, schema["parameters"] | {"description": schema.get("description", "")}, off_list
            )
            values = form.fill()
            return NO_RULE if form.reason == NO_RULE else "", [(schema["name"], values)]
        text = findings or skills.reply(prompt, off_list)
        if offered and not findings and text in (NO_RULE, conversation.NOT_TOLD):
            text = tools.ask_for_arguments(prompt, offered) or text
        return text, []


def _as_text(message: BaseMessage) -> str:
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    return " ".join([message.text, *(f"{call['name']} {call['args']}" for call in calls)])


def _count_tokens(text: str) -> int:
    return len(re.findall(r"\w+|[^\w\s]+", text))

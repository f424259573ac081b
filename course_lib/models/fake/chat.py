"""The fake as a LangChain chat model."""

from dataclasses import replace
from typing import Any, Literal

from langchain_core.messages import AIMessage, BaseMessage

from course_lib.models.fake import skills, tools
from course_lib.models.fake.prompt import NO_RULE, read
from course_lib.models.fake.structured import Form
from course_lib.models.offline import OfflineChatModel, Schema, call_tool


class FakeChatModel(OfflineChatModel):
    """A few general rules about words. It keeps no state, so the same messages get the same reply."""

    model_name: str = "fake-smart"
    fault: Literal["off_list_label", "broken_tool_call", "timeout"] | None = None

    @property
    def _llm_type(self) -> str:
        return "fake"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model_name": self.model_name, "fault": self.fault}

    def _decide(self, messages: list[BaseMessage], offered: list[Schema], form: Schema | None) -> AIMessage:
        if self.fault == "timeout":
            raise TimeoutError(f"{self.model_name} did not answer in time (fault='timeout').")
        prompt, off_list = read(messages), self.fault == "off_list_label"
        calls, text = tools.respond(prompt, offered)
        if form and not calls:
            schema = form["parameters"] | {"description": form.get("description", "")}
            filled = Form(replace(prompt, context=text) if prompt.turn and text else prompt, schema, off_list)
            calls = [(form["name"], filled.fill())]
            text = NO_RULE if filled.reason == NO_RULE else ""
        elif not calls and not text:
            text = skills.reply(prompt, off_list)
            text = tools.decline(text, prompt.question) if offered else text
        broken = self.fault == "broken_tool_call"
        return AIMessage(
            text, tool_calls=[call_tool(name, **({} if broken else args)) for name, args in calls]
        )

"""Call the tools that a message asks for, ask for what they lack, and answer from their results."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from course_lib.models.fake.answers import answer
from course_lib.models.fake.arithmetic import expression
from course_lib.models.fake.conversation import NOT_TOLD, chat, small_talk
from course_lib.models.fake.extraction import extract, takes_any_words
from course_lib.models.fake.prompt import NO_RULE, Prompt
from course_lib.models.fake.tool_requests import Call, Request, acts, is_handoff, requests
from course_lib.models.fake.vocabulary import mentioned
from course_lib.models.fake.words import as_sentence, is_question, words
from course_lib.models.offline import Schema

Results = list[tuple[Call, ToolMessage]]

_OPERATIONS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_LONG_RESULT = 60  # words


def respond(prompt: Prompt, tools: list[Schema]) -> tuple[list[Call], str]:
    """The calls to make now, or else what there is to say about tools, which may be nothing."""
    done = _results(prompt.turn)
    operations = {tool["name"].removesuffix("_numbers"): tool for tool in tools if _is_operation(tool)}
    others = [tool for tool in tools if tool not in operations.values()]
    calls: list[Call] = []
    wanted: list[Request] = []
    for request in _understood(prompt.question, prompt.history, others) if tools else []:
        if steps := _steps_of_a_sum(request.text, operations, done):
            calls += steps
        else:
            wanted.append(request)
            calls += request.calls()
    if (calls := _not_yet_made(calls, done)) and not any(_failed(result) for _, result in done):
        return calls, ""
    told = [
        (call, result) for call, result in done if result.text.strip() and not is_handoff({"name": call[0]})
    ]
    lines = [as_sentence(_tell(call, result, prompt)) for call, result in told or done]
    if not lines and (prompt.context is not None or chat(prompt) not in (None, NOT_TOLD)):
        wanted = [request for request in wanted if request.tool and acts(request.tool)]
    if lines or any(request.tool for request in wanted):
        lines += filter(None, (_unmet(request, prompt) for request in wanted))
    return [], " ".join(dict.fromkeys(lines))


def decline(reply: str, question: str) -> str:
    """With tools on offer, a reply that found no rule says that no tool fits."""
    no_tool = as_sentence(f'I have no tool for "{question.strip(" ,").removeprefix("and ")}"')
    return {NO_RULE: no_tool, NOT_TOLD: f"{NOT_TOLD} {no_tool}"}.get(reply, reply)


def _understood(message: str, history: Sequence[BaseMessage], tools: list[Schema]) -> list[Request]:
    """The message's requests. Earlier messages may supply an argument, and so may a reply when asked."""
    said = [(at, m.text) for at, m in enumerate(history) if isinstance(m, HumanMessage)]
    if said and re.search(r"To use \S+ I need", history[-1].text) and _is_a_value(message):
        earlier = _understood(said[-1][1], history[: said[-1][0]], tools)
        if waiting := next((request for request in earlier if request.missing), None):
            fields = {name: waiting.fields[name] for name in waiting.missing}
            given = extract(fields, message, in_order=False)
            if len(fields) == 1 and takes_any_words(*next(iter(fields.items()))):
                given = {name: values or [message.strip(" .!")] for name, values in given.items()}
            others = (r for r in requests(message, tools) if r.tool and r.tool is not waiting.tool)
            if any(given.values()) and not any(acts(request.tool or {}) for request in others):
                return [replace(waiting, found=waiting.found | given)]
    found = requests(message, tools)
    for request in found:
        for name in request.missing:
            only_looks = not acts(request.tool or {})
            about_it = (
                text
                for _, text in reversed(said)
                if mentioned(name) & mentioned(text) - {"number"} or only_looks
            )
            values = extract(request.fields, next(about_it, ""), in_order=False)[name]
            request.found[name] = values if len(values) == 1 and values[0] else []
    return found


def _is_a_value(reply: str) -> bool:
    backs_out = re.search(r"(?i)\b(?:no|not|never|nevermind|forget|cancel|stop|wait)\b|n['’]t\b", reply)
    return 0 < len(reply.split()) <= 8 and not (backs_out or is_question(reply) or small_talk(reply))


def _steps_of_a_sum(text: str, operations: dict[str, Schema], done: Results) -> list[Call]:
    """With a tool for each operation of a sum, the calls whose operands are known so far."""
    calls: list[Call] = []

    def value(node: ast.expr) -> Any:
        if not isinstance(node, ast.BinOp):
            return ast.literal_eval(node)
        tool, operands = operations[_OPERATIONS[type(node.op)]], [value(node.left), value(node.right)]
        if None in operands:
            return None
        calls.append(
            call := (tool["name"], dict(zip(tool["parameters"]["properties"], operands, strict=True)))
        )
        return next((ast.literal_eval(result.text) for made, result in done if made == call), None)

    try:
        value(ast.parse(expression(text) or "", mode="eval").body)
    except (
        KeyError,
        ValueError,
        SyntaxError,
    ):  # no sum, an operation without a tool, or a result that is no number
        return calls if done else []
    return calls


def _is_operation(tool: Schema) -> bool:
    types = [
        field.get("type") in ("integer", "number")
        for field in tool["parameters"].get("properties", {}).values()
    ]
    return types == [True, True] and tool["name"].removesuffix("_numbers") in _OPERATIONS.values()


def _not_yet_made(calls: list[Call], done: Results) -> list[Call]:
    """A call that a person edited before it ran counts as made, although its arguments differ."""
    made = [call for call, _ in done]
    left = [call for at, call in enumerate(calls) if call not in made and call not in calls[:at]]
    for edited, _ in (call for call in made if call not in calls):
        if original := next((call for call in left if call[0] == edited), None):
            left.remove(original)
    return left


def _results(turn: Sequence[BaseMessage]) -> Results:
    calls = {c["id"]: (c["name"], c["args"]) for m in turn if isinstance(m, AIMessage) for c in m.tool_calls}
    return [
        (calls.get(m.tool_call_id, (m.name or "tool", {})), m) for m in turn if isinstance(m, ToolMessage)
    ]


def _tell(call: Call, result: ToolMessage, prompt: Prompt) -> str:
    name, arguments = call
    text = result.text.strip()
    if _failed(result):
        return f"The {name} tool failed: " + re.sub(r"^Error: *", "", text).partition("\n")[0]
    if len(words(text)) > _LONG_RESULT:
        return answer(replace(prompt, context=text)) or text
    is_a_sentence = text.endswith(".") or (len(re.findall(r"\b[^\W\d]+ ", text)) >= 3 and text[0] not in "[{")
    given = ", ".join(map(str, arguments.values()))
    return text if is_a_sentence else f"The result of {name}({given}) is {text or 'empty'}"


def _unmet(request: Request, prompt: Prompt) -> str | None:
    if request.tool:
        needs = [f"the {name}" if len(name) > 1 else f"a value for {name}" for name in request.missing]
        return (
            f"To use {request.tool['name']} I need {' and '.join(needs).replace('_', ' ')}."
            if needs
            else None
        )
    if is_question(request.text) or re.search(r"(?i)^\W*(?:and |then |please )|\d", request.text):
        return decline(chat(replace(prompt, question=request.text)) or NO_RULE, request.text)
    return None


def _failed(result: ToolMessage) -> bool:
    return result.status == "error" or result.text.startswith("Error")

"""Decide which tools to call, and answer from their results."""

import re
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from course_lib.models.fake.answers import answer
from course_lib.models.fake.conversation import chat
from course_lib.models.fake.extraction import Schema, extract, takes_free_text
from course_lib.models.fake.labels import clues
from course_lib.models.fake.prompt import Prompt
from course_lib.models.fake.questions import clauses
from course_lib.models.fake.vocabulary import idea, mentioned
from course_lib.models.fake.words import as_sentence, is_question, without_denials, words

Call = tuple[str, dict[str, Any]]
Request = tuple[Schema | None, str]

# Every tool gets, checks or finds something, so these words tell none of them apart.
_ANY_TOOL = mentioned("check find fetch lookup given tool current result args specified two number name")
# A tool named for one of these is called only when the user uses that word, not because its subject came up.
_DEEDS = mentioned("delete remove cancel refund")
_LONG_RESULT = 60


def next_calls(prompt: Prompt, tools: list[Schema]) -> list[Call]:
    """The calls that the question needs, that can be made now, and that were not made yet."""
    done = results(prompt)
    if any(_failed(result) for _, result in done):
        return []
    earlier = [message.text for message in reversed(prompt.history) if isinstance(message, HumanMessage)]
    calls: list[Call] = []
    for tool, text in _requests(prompt.question, tools):
        if tool is None:
            continue
        previous = next((result.text for call, result in done if calls and call == calls[-1]), None)
        builds_on_it = calls and re.search(r"\bthen\b|\b(?:that|the result)\b|\bby \S+$", text)
        options = [text, f"{previous} {text}"] if previous else [text]
        options += [] if builds_on_it else [prompt.question, *earlier]
        # Loose words may be an argument only where the user asks for this tool.
        found = (_arguments(tool, option, loose=option in (text, prompt.question)) for option in options)
        calls += [(tool["name"], arguments) for arguments in next(filter(None, found), [])]
    made = [call for call, _ in done]
    return [call for i, call in enumerate(calls) if call not in made and call not in calls[:i]]


def results(prompt: Prompt) -> list[tuple[Call, ToolMessage]]:
    calls = {
        c["id"]: (c["name"], c["args"]) for m in prompt.turn if isinstance(m, AIMessage) for c in m.tool_calls
    }
    return [
        (calls.get(m.tool_call_id, (m.name or "tool", {})), m)
        for m in prompt.turn
        if isinstance(m, ToolMessage)
    ]


def report(prompt: Prompt, tools: list[Schema]) -> str:
    """Say what each tool returned, and which parts of the question no tool fits."""
    lines = [as_sentence(_tell(call, result, prompt)) for call, result in results(prompt)]
    for tool, text in _requests(prompt.question, tools) if tools else []:
        if tool is None and is_question(text):
            lines.append(chat(replace(prompt, question=text)) or f'I have no tool for "{text}"')
    return " ".join(lines)


def _tell(call: Call, result: ToolMessage, prompt: Prompt) -> str:
    name, arguments = call
    text = result.text.strip()
    if _failed(result):
        return f"The {name} tool failed: " + re.sub(r"^Error: *", "", text).partition("\n")[0]
    if len(words(text)) > _LONG_RESULT:
        return answer(replace(prompt, context=text)) or text
    is_a_sentence = len(re.findall(r"\b[^\W\d]+ ", text)) >= 3 and text[0] not in "[{"
    given = ", ".join(map(str, arguments.values()))
    return text if is_a_sentence else f"The result of {name}({given}) is {text or 'empty'}"


def ask_for_arguments(prompt: Prompt, tools: list[Schema]) -> str | None:
    """When a tool fits but the question lacks what it needs."""
    for tool, text in _requests(prompt.question, tools):
        if tool and (required := tool["parameters"].get("required")):
            found = extract(tool["parameters"]["properties"], text)
            names = (name.replace("_", " ") for name in required if not found[name])
            missing = " and ".join(
                f"the {name}" if len(name) > 1 else f"a value for {name}" for name in names
            )
            return f"To use {tool['name']} I need {missing}." if missing else None
    return None


def _requests(question: str, tools: list[Schema]) -> list[Request]:
    """Each thing that is asked, with its tool. A search tool takes the questions that fit no other."""
    search = next((tool for tool in tools if re.search("search|retriev", tool["name"], re.I)), None)
    requests = []
    for clause in clauses(question):
        for tool, text in _pieces(clause, tools):
            worth_a_search = is_question(text) and not chat(Prompt(question=text))
            requests.append((tool or (search if worth_a_search else None), text.strip(" ,.")))
    return requests


def _pieces(clause: str, tools: list[Schema]) -> list[Request]:
    """Cut at "and", "then" and commas. A piece that cannot be a call of its own stays with its neighbour."""
    first, *others = re.split(r"(?<=[.!,])(?= )|(?= and )|(?<!and)(?<!,)(?= then )", clause)
    pieces = [(_best_tool(first, tools), first)]
    for piece in others:
        tool, (last_tool, last_text) = _best_tool(piece, tools), pieces[-1]
        if tool and last_tool and (tool is not last_tool or "then" in piece or _arguments(tool, piece, True)):
            pieces.append((tool, piece))
        else:
            pieces[-1] = (last_tool or tool, last_text + piece)
    whole = _best_tool(clause, tools)
    if whole and takes_free_text(whole["parameters"]) and all(tool in (whole, None) for tool, _ in pieces):
        return [(whole, clause)]
    return pieces


def _best_tool(text: str, tools: list[Schema]) -> Schema | None:
    found = [clue for clue in clues(text) if clue.weight >= 1 and clue.name != "a call for explanation"]

    def fit(tool: Schema) -> float:
        named, described = mentioned(tool["name"]) - _ANY_TOOL, _vocabulary(tool) - _ANY_TOOL
        return sum(
            clue.weight * (2 if clue.terms & named else bool(clue.terms & described)) for clue in found
        )

    ordered = {word for term in mentioned(without_denials(text)) for word in idea(term)}
    fitting = [tool for tool in tools if fit(tool) and mentioned(tool["name"]) & _DEEDS <= ordered]
    return max(fitting, key=lambda tool: fit(tool) + 0.5 * bool(_arguments(tool, text, True)), default=None)


def _vocabulary(tool: Schema) -> frozenset[str]:
    fields = " ".join(tool["parameters"].get("properties", {}))
    return frozenset(mentioned(f"{tool['name']}. {tool.get('description', '')}. {fields}"))


def _arguments(tool: Schema, text: str, loose: bool) -> list[dict[str, Any]]:
    """One set of arguments a call: several when the only required one has several values."""
    required = tool["parameters"].get("required", [])
    fields = tool["parameters"].get("properties", {})
    found = extract(fields, text)
    if loose:
        guessed = extract(fields, text, _vocabulary(tool) | _ANY_TOOL)
        found |= {name: guessed[name] for name in required or list(fields)[:1]}
    if not all(found[name] for name in required):
        return []
    first = {name: values[0] for name, values in found.items() if values}
    return [first | {required[0]: value} for value in found[required[0]]] if len(required) == 1 else [first]


def _failed(result: ToolMessage) -> bool:
    return result.status == "error" or result.text.startswith("Error")

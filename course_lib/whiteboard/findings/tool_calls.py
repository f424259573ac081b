"""Tool calls that nothing carried out."""

import re
from collections.abc import Iterator

from ..codec import tag
from ..schema import Task, Value
from ..values import message_text
from .found import Found, Scene, code, codes

_JSON_CALL = re.compile(r"""["'](?:name|tool|function|action|tool_name)["']\s*:\s*["']([\w.-]+)["']""")
_JSON_ARGUMENTS = re.compile(r"""["'](?:arguments|args|parameters|input|action_input|tool_input)["']\s*:""")


def _messages(task: Task) -> Iterator[tuple[str, Value]]:
    for key, value in task.get("writes", ()):
        value = value.get("plus", []) if tag(value) == "old" else value
        for item in value if isinstance(value, list) else [value]:
            if tag(item) == "message":
                yield key, item


def tool_call_unanswered(scene: Scene) -> Iterator[Found]:
    if scene.run["ending"]["status"] not in ("finished", "failed"):
        return
    tasks = list(scene.steps_of_tasks())
    if any(task.get("to_parent") for _, task in tasks):  # a handoff is answered in the parent
        return
    for key, items in scene.passage.final_board().items():
        messages = [item for item in items if tag(item) == "message"] if isinstance(items, list) else []
        answered = {message.get("tool_call_id") for message in messages}
        answered |= {message.get("tool_call_id") for _, task in tasks for _, message in _messages(task)}
        answered |= (
            {item.get("tool_call_id") for item in items if isinstance(item, dict)} if messages else set()
        )
        for index, message in enumerate(messages):
            calls = message.get("tool_calls", [])
            if open_calls := [call for call in calls if call["id"] not in answered]:
                yield from _unanswered(scene, tasks, key, open_calls, messages[index + 1 :])


def _unanswered(
    scene: Scene, tasks: list[tuple[int, Task]], key: str, calls: list[Value], later: list[Value]
) -> Iterator[Found]:
    def writes(task: Task, role: str) -> list[Value]:
        return [message for _, message in _messages(task) if message["role"] == role]

    asked = [
        (n, task)
        for n, task in tasks
        if any(calls[0] in message.get("tool_calls", ()) for message in writes(task, "ai"))
    ]
    if not asked or "inner" in asked[0][1]:
        return
    number, asker = asked[0]
    names = codes(call["name"] for call in calls)
    following = [(n, task) for n, task in tasks if n > number]
    replied = [(n, task) for n, task in following if writes(task, "tool")]
    fix = "Every call needs one ToolMessage with its id as tool_call_id, as ToolNode gives it."
    if replied and later and later[0]["role"] == "tool":
        number, task = replied[0]
        text = f"{code(task['node'])} left a call to {names} in {code(key)} without an answer. {fix}"
        yield Found("mistake", number, text, task["node"])
    elif later:
        others = codes(task["node"] for _, task in following[:1])
        text = (
            f"{code(asker['node'])} asked for {names}, and {others or 'the run'} went on with {code(key)} though no "
            f"result had come. Real models refuse such a conversation. {fix}"
        )
        yield Found("mistake", number, text, asker["node"])
    elif scene.outer is None and scene.run["ending"]["status"] == "finished":
        text = (
            f"The run ended while {code(asker['node'])}'s call to {names} in {code(key)} had no answer. {fix}"
        )
        yield Found("note", number, text, asker["node"])


def tool_call_written_as_text(scene: Scene) -> Iterator[Found]:
    tools = {tool for node in scene.shape["nodes"] for tool in node.get("tools", ())}
    tasks = list(scene.steps_of_tasks())
    for index, (number, task) in enumerate(tasks):
        for _, message in [*_messages(task)][-1:] if "inner" not in task else ():
            if message["role"] != "ai" or "tool_calls" in message:
                continue
            text = message_text(message)[:5_000].strip()
            named = [
                name
                for name in _JSON_CALL.findall(text)
                if name in tools or not tools and _JSON_ARGUMENTS.search(text)
            ]
            named += [
                name
                for name in sorted(tools)
                if re.match(rf"(<function=|Action: *|[`\[]*){re.escape(name)}[(>\n]", text)
            ]
            carried_out = any(
                reply["role"] == "tool"
                for _, other in tasks[index + 1 : index + 3]
                for _, reply in _messages(other)
            )
            if named and not carried_out and (tools or "routes" in task and "ends" in task):
                yield Found(
                    "mistake",
                    number,
                    f"{code(task['node'])}'s reply spells out a call to {code(named[0])} as text, and its tool_calls is "
                    "empty, so no tool ran. The call must be in tool_calls: use bind_tools, with a model that supports tools.",
                    task["node"],
                )


KINDS = (tool_call_unanswered, tool_call_written_as_text)

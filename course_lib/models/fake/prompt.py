"""Read a list of messages as an instruction, labelled parts and a history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

NO_RULE = (
    "I am the course's fake model and have no rule for this. For a real answer, set COURSE_MODEL=ollama:NAME."
)

_LABELS = {
    "context": "context|sources|documents?|passages?|snippets|notes|findings|facts|(?:new |search )*results",
    "question": "question|query|request|message",
    "draft": "draft|text|joke|(?:previous )?answer",
    "summary": "(?:existing |current )?summary(?: so far)?",
    "topic": "(?:research )?topic",
    "criteria": "criteria",
    "feedback": "feedback|critique",
    "code": "code",
    "tried": "(?:already )?(?:tried|searched)",
}
_ANY_LABEL = "|".join(f"(?P<{part}>{labels})" for part, labels in _LABELS.items())
# A label is capitalised and opens a line or a sentence, or it ends a line such as "Use this context:".
_LABEL = re.compile(
    rf"(?:(?:^[ \t]*|(?<=[.?!] ))(?=[A-Z])|(?:(?<=this )|(?<=following ))(?=context))(?i:{_ANY_LABEL}):", re.M
)


@dataclass(frozen=True)
class Prompt:
    instruction: str = ""
    question: str = ""
    # None tells a part that is absent from one that is there but empty.
    context: str | None = None
    draft: str | None = None
    feedback: str | None = None
    summary: str = ""
    topic: str = ""
    criteria: str = ""
    tried: str = ""
    # The system message and the user's last message, whole.
    system: str = ""
    latest: str = ""
    history: Sequence[BaseMessage] = ()
    # Tool calls and their results since the user last spoke.
    turn: Sequence[BaseMessage] = ()

    def asks(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.instruction, re.I))

    @property
    def material(self) -> str:
        """The text to work on, under whichever label it came."""
        return self.question or self.draft or self.topic or self.context or ""

    def as_typed(self) -> "Prompt":
        """Read the user's own words as the instruction, as in "Summarise this: ..."."""
        cuts = list(re.finditer(r":\s+|\n", self.question))
        if not cuts:
            return replace(self, instruction=self.question)
        cut = cuts[-1] if re.search(r"\bor\b|one of", self.question[: cuts[-1].start()]) else cuts[0]
        return replace(self, instruction=self.question[: cut.start()], question=self.question[cut.end() :])


def read(messages: Sequence[BaseMessage]) -> Prompt:
    system = "\n".join(message.text for message in messages if isinstance(message, SystemMessage))
    chat = [message for message in messages if not isinstance(message, SystemMessage)]
    last = max((i for i, message in enumerate(chat) if isinstance(message, HumanMessage)), default=-1)
    instruction, system_parts = _split(system)
    latest = chat[last].text if last >= 0 else ""
    lead, user_parts = _split(latest)
    parts = system_parts | user_parts
    if user_parts.keys() - {"code"}:
        instruction = f"{instruction}\n{lead}".strip()
        lead = lead if "?" in lead and "draft" not in parts else ""
    question = user_parts.get("question") or lead or parts.get("question", "")
    if not question and parts.get("context", "").endswith("?"):
        parts["context"], _, question = parts["context"].rpartition("\n")
    parts["question"] = f"{question}\n{parts.pop('code', '')}".strip()
    return Prompt(
        instruction,
        system=system,
        latest=latest,
        history=chat[: max(last, 0)],
        turn=chat[last + 1 :],
        **parts,
    )


def _split(text: str) -> tuple[str, dict[str, str]]:
    """The text before the first label, and each labelled part."""
    marks: dict[str, re.Match[str]] = {}
    for mark in _LABEL.finditer(text):
        part = str(mark.lastgroup)
        if part == "question" and part in marks:
            marks.pop("draft", None)  # The earlier pair was an entry of an FAQ in the context.
        if part != "context" or part not in marks:
            marks[part] = mark
    ordered = sorted(marks.values(), key=re.Match.start)
    ends = [*(mark.start() for mark in ordered), len(text)]
    parts = {str(m.lastgroup): text[m.end() : end].strip() for m, end in zip(ordered, ends[1:], strict=True)}
    return text[: ends[0]].strip(), parts

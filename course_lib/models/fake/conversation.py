"""Small talk, and recalling what the user said. The messages are the only memory."""

import re

from langchain_core.messages import HumanMessage

from course_lib.models.fake.prompt import Prompt
from course_lib.models.fake.vocabulary import ideas, mentioned
from course_lib.models.fake.words import as_sentence, is_question, sentences

NOT_TOLD = "I do not know: nothing in this conversation tells me."

_YOU = {"i am": "you are", "i'm": "you are", "i was": "you were", "i": "you", "my": "your", "me": "you"}
_FIRST_PERSON = re.compile(rf"\b(?:{'|'.join(_YOU)})\b", re.I)
_CLAUSE_END = re.compile(r"(?<=[.!?])\s+|\n|(?:,|,? and|,? but| that) (?=(?:i|my|what|where)\b)", re.I)
_INTRODUCTION = re.compile(
    r"(?i:\b(?:my name is|my name's|call me|i'm called|i am called) )([^\W\d][\w-]*(?: [A-Z][\w-]+)*)"
    r"|(?i:\b(?:i am|i'm|this is) )([A-ZÀ-Þ][\w-]+(?: [A-Z][\w-]+)*)"
)
_ASKS_FOR_NAME = re.compile(r"who am i|what am i called|who i am", re.I)
_ASKS_FOR_ALL = re.compile(r"(?:know|remember) about me|\byou (?:know|remember) me\b", re.I)
_ASKS_FOR_MESSAGE = re.compile(
    r"what did i (?:just |first )?(?:say|ask)(?: you| first)?\W*$"
    r"|my (?:first|last|previous) (?:message|question)",
    re.I,
)
_ASKS_ABOUT_SELF = re.compile(
    r"\b(?:whats?|which|who|when|where|how old|how many)\b.{0,40}\b(?:my|(?:do|did|am|was) i(?! get| need| do))\b"
    r"|\b(?:remember|know|tell me|say) (?:my|where i|what i)\b|^do i (?:like|love|have|live)\b(?! to)",
    re.I,
)
_WANTS_HELP = re.compile(r"\bi(?: need| want|'d like| would like)\b|\b(?:help|tell|give|show|write) ", re.I)
_SMALL_TALK = {
    r"\b(?:thanks|thank you|cheers)\b[^?]*$": "You are welcome.",
    r"\b(?:bye|goodbye|see you)\b[^?]*$": "Goodbye!",
    r"\bhow are you(?: doing| today)?\W*$": "Very well, thank you. How can I help?",
    r"\b(?:who|what) are you\W*$": "I am the course's fake model: a few rules about words, and no knowledge.",
    r"^\W*(?:hi|hello|hey|good (?:morning|afternoon|evening))\b(?: \w+)?\W*$": "Hello! How can I help?",
}


def introduced_name(text: str) -> str | None:
    found = _INTRODUCTION.search(text.replace("’", "'"))
    return found and (found[1] or found[2])


def recall(prompt: Prompt) -> str | None:
    """The latest thing that the user said which answers their question about themselves."""
    said = [message.text for message in prompt.history if isinstance(message, HumanMessage)]
    question = _ASKS_FOR_NAME.sub("what is my name", prompt.question)
    if said and _ASKS_FOR_MESSAGE.search(question):
        return f'You said: "{said[0 if "first" in question else -1]}"'
    facts = [line for line in sentences(prompt.system) if re.match(r"(?i)(?:the )?(?:user|customer)\b", line)]
    facts += [fact for text in [*said, prompt.question] for fact in _facts(text)]
    if not _ASKS_FOR_ALL.search(question):
        asked = filter(_ASKS_ABOUT_SELF.search, re.split(r"[.?!,] | and ", question))
        facts = [next((fact for fact in reversed(facts) if _answers(fact, part)), "") for part in asked]
    return " ".join(dict.fromkeys(facts)).strip() or None


def chat(prompt: Prompt) -> str | None:
    text = prompt.question.replace("’", "'")
    if remembered := recall(prompt):
        return remembered
    if is_question(text):
        if any(asks.search(text) for asks in (_ASKS_ABOUT_SELF, _ASKS_FOR_ALL, _ASKS_FOR_MESSAGE)):
            return NOT_TOLD
    elif not _WANTS_HELP.search(text):
        if name := introduced_name(text):
            return f"Nice to meet you, {name}."
        if facts := _facts(text):
            return f"Noted. {' '.join(facts)}"
    replies = (reply for cue, reply in _SMALL_TALK.items() if re.search(cue, text, re.I))
    return next(replies, None) if len(text.split()) <= 8 else None


def _facts(text: str) -> list[str]:
    """What the user states about themselves, said back to them."""
    name = introduced_name(text)
    facts = [f"Your name is {name}."] if name else []
    for clause in _CLAUSE_END.split(text.replace("’", "'")):
        is_statement = re.match(r"(?i)\s*(?:i|my)\b", clause) and "?" not in clause
        if is_statement and not _INTRODUCTION.fullmatch(clause.strip(" .!")):
            facts.append(as_sentence(_FIRST_PERSON.sub(lambda me: _YOU.get(me[0].lower(), me[0]), clause)))
    return facts


def _answers(fact: str, question: str) -> bool:
    """A dog's name has every word of "What is my name?", so the fact's subject must be asked for too."""
    fact, question = (
        re.sub(r"(?i)\b(?:like|love|prefer|favou?rite)s?\b", "enjoy", t) for t in (fact, question)
    )
    fact = re.sub(r"\bare (\d+)\W*$", r"are \1 years old", fact)
    subject = re.match(r"Your (.+?) (?:is|are)\b", fact)
    asked, about = (
        ideas(re.sub(r"(?i)\b(?:remember|number|told)\b", "", text))
        for text in (question, subject[1] if subject else "")
    )
    stated, in_question = mentioned(fact), mentioned(question)
    return bool(asked) and all(idea & stated for idea in asked) and all(idea & in_question for idea in about)

"""Small talk, and recalling what the user said. The messages are the only memory."""

import re

from langchain_core.messages import HumanMessage

from course_lib.models.fake.prompt import Prompt
from course_lib.models.fake.vocabulary import ideas, mentioned
from course_lib.models.fake.words import as_sentence, is_question, sentences

NOT_TOLD = "I do not know: nothing in this conversation tells me."

_SECOND_PERSON = {
    "i am": "you are",
    "i'm": "you are",
    "i was": "you were",
    "i": "you",
    "my": "your",
    "me": "you",
}
_INTRODUCTION = re.compile(
    r"(?i:\b(?:my name is|my name's|call me|i'm called|i am called) )([^\W\d][\w-]*(?: [A-Z][\w-]+)*)"
    r"|(?i:\b(?:i am|i'm|this is) )([A-ZÀ-Þ][\w-]+(?: [A-Z][\w-]+)*)"
)
_SMALL_TALK = {
    r"\b(?:thanks|thank you|cheers)\b": "You are welcome.",
    r"\b(?:bye|goodbye|see you)\b": "Goodbye!",
    r"\bhow are you\b": "Very well, thank you. How can I help?",
    r"\b(?:who|what) are you\b": "I am the course's fake model: a few rules about words, and no knowledge.",
    r"^\W*(?:hi|hello|hey|good (?:morning|afternoon|evening))\b(?: \w+)?\W*$": "Hello! How can I help?",
}
_ASKS_ABOUT_SELF = r"\b(?:what|which|who|when|where|how old)\b.*\b(?:my|(?:do|did|am|was) i)\b|\b(?:remember|know|tell me|say) my\b"
_WANTS_HELP = r"\bi(?: need| want|'d like| would like)\b|\b(?:please|help|tell|give|show|write) "


def introduced_name(text: str) -> str | None:
    found = _INTRODUCTION.search(text.replace("’", "'"))
    return found and (found[1] or found[2])


def recall(prompt: Prompt) -> str | None:
    """The latest thing that the user said which answers their question about themselves."""
    said = [message.text for message in prompt.history if isinstance(message, HumanMessage)]
    question = re.sub(r"who am i|what am i called|who i am", "what is my name", prompt.question, flags=re.I)
    if re.search(
        r"what (?:did|have) i (?:just |first )?(?:say|ask)\w*(?! about)\b|my (?:first|last|previous) (?:message|question)",
        question,
        re.I,
    ):
        return f'You said: "{said[0 if "first" in question else -1]}"' if said else None
    facts = [fact for text in [*said, prompt.question] for fact in _facts(text)]
    facts = [
        line for line in sentences(prompt.system) if re.match(r"(?:the )?(?:user|customer)\b", line, re.I)
    ] + facts
    if re.search(r"(?:know|remember) about me", question, re.I):
        return " ".join(dict.fromkeys(facts)) or None
    asked = [part for part in re.split(r"[.?!,] | and ", question) if re.search(_ASKS_ABOUT_SELF, part, re.I)]
    found = [next((fact for fact in reversed(facts) if _answers(fact, part)), None) for part in asked]
    return " ".join(fact for fact in found if fact) or None


def chat(prompt: Prompt) -> str | None:
    text = prompt.question.replace("’", "'")
    if remembered := recall(prompt):
        return remembered
    if (
        is_question(text)
        and re.search(rf"{_ASKS_ABOUT_SELF}|about me\b", text, re.I)
        and not re.search(r"\b(?:can|should) i\b|do i (?:get|need|do)\b", text, re.I)
    ):
        return NOT_TOLD
    if not is_question(text) and not re.search(_WANTS_HELP, text, re.I):
        if name := introduced_name(text):
            return f"Nice to meet you, {name}."
        if facts := _facts(text):
            return f"Noted. {' '.join(facts)}"
    short = len(text.split()) <= 8 and ("?" not in text or re.search(r"are you\W*$", text, re.I))
    return next((reply for cue, reply in _SMALL_TALK.items() if short and re.search(cue, text, re.I)), None)


def _facts(text: str) -> list[str]:
    """What the user states about themselves, said back to them."""
    text = text.replace("’", "'")
    name = introduced_name(text)
    facts = [f"Your name is {name}."] if name else []
    for clause in re.split(
        r"(?<=[.!?])\s+|\n|(?:,|,? and|,? but| that) (?=(?:i|my|what)\b)", text, flags=re.I
    ):
        if (
            re.match(r"\s*(?:i|my)\b", clause, re.I)
            and "?" not in clause
            and not _INTRODUCTION.fullmatch(clause.strip(" .!"))
        ):
            turned = re.sub(
                r"\b(?:i am|i'm|i was|i|my|me)\b",
                lambda word: _SECOND_PERSON[word[0].lower()],
                clause,
                flags=re.I,
            )
            facts.append(as_sentence(turned))
    return facts


def _answers(fact: str, question: str) -> bool:
    """ "Your dog's name is Rex" has every word of "What is my name?", but is about something else."""
    plain = r"\b(?:remember|number|favou?rite|again|told)\b"
    asked = ideas(
        re.sub(plain, "", re.sub(r"\b(?:like|love|prefer)\b", "enjoy", question, flags=re.I), flags=re.I)
    )
    subject = re.match(r"Your (.+?) (?:is|are)\b", fact)
    about = ideas(re.sub(plain, "", subject[1])) if subject else []
    stated = mentioned(re.sub(r"\b(?:like|love|prefer|favou?rite)\b", "enjoy", fact))
    return (
        bool(asked)
        and all(idea & stated for idea in asked)
        and all(idea & mentioned(question) for idea in about)
    )

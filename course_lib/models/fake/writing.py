"""Write a joke or a draft from a template, revise it to follow feedback, and polish it."""

import re
import zlib
from dataclasses import replace

from course_lib.models.fake.answers import answer, evidence, sentence_limit
from course_lib.models.fake.criteria import understand
from course_lib.models.fake.passages import parse, rank, repeats
from course_lib.models.fake.prompt import NO_RULE, Prompt
from course_lib.models.fake.words import as_sentence, is_question, keywords, sentences

_JOKES = [
    ("Why did the graph keep talking about {}?", "It was stuck in a loop."),
    ("What did the node say about {}?", "Nothing new: it only returns what changed."),
    ("Why is there no room for {} on the whiteboard?", "Somebody forgot the reducer."),
    ("How does a router feel about {}?", "It could go either way."),
]
_DRAFT = "Here is a short note on {0}. There is more to {0} than meets the eye."
_BEYOND_TEMPLATES = r"\b(?:poem|haiku|limerick|song|story|function|script|program|funnier|formal)\b"
_FILLER = r"\b(?:basically|actually|really|very|um+|you know|kind of|sort of),? "


def topic_of(prompt: Prompt) -> str:
    if prompt.topic:
        return prompt.topic
    for text in (prompt.question, prompt.instruction):
        about = re.search(
            r"\b(?:about|on|for) (?!the (?:given |following |user's )?topic)([^\n.?!:]+)", text, re.I
        )
        if about and (text == prompt.question or not prompt.question):
            return re.sub(r",? (?:please|in \w+ (?:sentence|word|line)s?)\b.*", "", about[1]).strip()
    # A few bare words are a topic. A sentence or a question is not.
    is_sentence = is_question(prompt.question) or re.search(r"(?i)\b(?:i|my|is|are)\b", prompt.question)
    return "" if is_sentence or prompt.question == prompt.instruction else prompt.question.strip(" .!")


def joke(prompt: Prompt) -> str:
    """A question, which is the setup, and its punchline."""
    topic = topic_of(prompt) or "jokes"
    setup, punchline = _JOKES[zlib.crc32(topic.lower().encode(errors="replace")) % len(_JOKES)]
    return f"{setup.format(topic)} {punchline}"


def draft(prompt: Prompt) -> str | None:
    if prompt.asks(_BEYOND_TEMPLATES):
        return NO_RULE
    if prompt.context is None:
        return _DRAFT.format(topic) if (topic := topic_of(prompt)) else None
    if prompt.question and not prompt.topic:
        return answer(prompt)
    context = parse(prompt.context)
    ranked = rank(prompt.topic, context)
    opening = [sentence.text for sentence in context if sentence.passage >= ranked[0][1].passage]
    return " ".join(map(as_sentence, opening[: sentence_limit(prompt, 2)])) or answer(prompt)


def revise(prompt: Prompt) -> str | None:
    """Supply what the feedback asks for, and change nothing else."""
    text = prompt.draft or (answer(prompt) if prompt.question else None) or draft(prompt)
    if not text:
        return None
    ranked = [sentence for _, sentence in rank(f"{prompt.question} {text}", parse(prompt.context or ""))]
    requests = re.split(
        r"(?<=[.!?;])\s+|\n|,? and (?=\w+ (?:an?|the|it) )", re.sub(r"\(.*?\)", "", prompt.feedback or "")
    )
    criteria = [criterion for request in requests if (criterion := understand(request))]
    # Citations go in last, so that they cover the sentences that were just added.
    for criterion in sorted(criteria, key=lambda criterion: "cit" in criterion.text.lower()):
        if not criterion.is_met(text):
            text = criterion.supply(text, ranked, prompt.topic or "it")
    return text


def polish(prompt: Prompt) -> str | None:
    """Drop filler and repeats. Asked to shorten, keep the sentences that best answer the question."""
    text = prompt.question if prompt.draft is None else prompt.draft
    if not keywords(text) or text == prompt.instruction:
        return None
    if prompt.asks(_BEYOND_TEMPLATES):
        return NO_RULE
    kept: list[str] = []
    for sentence in sentences(re.sub(_FILLER, "", text, flags=re.I)):
        if not repeats(sentence, "\n\n".join(kept[-20:])):
            kept.append(as_sentence(" ".join(sentence.split())))
    if prompt.asks(r"shorten|condense|trim|\bsentences?\b"):
        best = [sentence.text for sentence in evidence(replace(prompt, context=" ".join(kept)))]
        kept = best or kept[: sentence_limit(prompt, 2)]
    return " ".join(kept)

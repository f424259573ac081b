"""The criteria that the fake can check in a draft, and how it supplies each."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from course_lib.models.fake.numbers import to_digits
from course_lib.models.fake.passages import Sentence, rank, repeats
from course_lib.models.fake.vocabulary import ideas, kinds, mentioned
from course_lib.models.fake.words import as_sentence, sentences

_TAG = r" ?\[[^\]\n]+\]"
_VERBS = "mention|name|include|add|state|cover|say|give|list|describe|contain|explain|talk|tell|use"

# What a criterion asks for, how to spot it in a draft, and a sentence that supplies it but states no fact.
_FEATURES = [
    (r"example", r"for example|for instance|such as|e\.g\.", "For example, picture {topic} on a busy day."),
    (r"\b(?:a|one|some) (?:\w+ )?(?:number|figure|statistic)|numbers", r"\d", "Give it 10 minutes."),
    (r"reason|\bwhy\b", r"because|so that|which is why", "It matters because small things add up."),
    (r"next step|call to action", r"\b(?:try|start|next|order|visit)\b", "Try it today."),
    (r"(?:asks?|with|has|add|includes?) a question", r"\?", "What would you do first?"),
    (r"greet", r"\b(?:hello|hi|dear)\b", "Hello!"),
    (r"thank|polite", r"\bthank", "Thank you for reading."),
    (r"apolog|sorry", r"sorry|apolog", "We are sorry for the trouble."),
    (r"(?:the|a) (?:\w+ )?(?:setting|parameter)|backticks", r"`[^`]+`|\b[a-z]+_[a-z]+", ""),
]


@dataclass(frozen=True)
class Criterion:
    text: str
    is_met: Callable[[str], bool]
    # Takes the draft, the context with its most useful sentences first, and the topic.
    supply: Callable[[str, list[Sentence], str], str]


def understand(text: str) -> Criterion | None:
    """None for what no rule can check, such as "is funny"."""
    plain = text.lower()
    if size := re.search(r"(\d+) (word|sentence|character)", to_digits(plain)):
        return _length(text, int(size[1]), size[2])
    if re.search(r"shorte[nr]|too long|more concise", plain):
        return Criterion(text, lambda draft: len(sentences(draft)) < 2, lambda draft, *_: _drop_last(draft))
    if re.search(r"\b(?:short|brief|concise)\b", plain):
        return _length(text, 60, "word")
    if re.search(r"\bcit(?:e|es|ing|ation)|\b(?:the|a|its) (?:source|page)|square brackets", plain):
        return Criterion(text, lambda draft: bool(re.search(_TAG, draft)), _cite)
    for asked, sign, stock in _FEATURES:
        if re.search(asked, plain):
            return _feature(text, sign, stock)
    if wanted := re.search(rf"\b(?:{_VERBS})(?:s|es)?\b(?: more| something)?(?: about)? (.+)", text, re.I):
        forbidden = re.search(r"\b(?:no|not|never|don't)\b", plain[: wanted.start()])
        return _mention(text, wanted[1].rstrip(".?!"), bool(forbidden)) if ideas(wanted[1]) else None
    return None


def _feature(text: str, sign: str, stock: str) -> Criterion:
    def is_met(draft: str) -> bool:
        return bool(re.search(sign, re.sub(_TAG, "", draft), re.I))

    def supply(draft: str, context: list[Sentence], topic: str) -> str:
        added = next(
            (sentence.text for sentence in context if is_met(sentence.text)), stock.format(topic=topic)
        )
        return f"{added} {draft}" if "greet" in text.lower() else f"{draft} {added}".strip()

    return Criterion(text, is_met, supply)


def _mention(text: str, subject: str, forbidden: bool) -> Criterion:
    wanted = ideas(subject)

    def has_it(draft: str) -> bool:
        found = mentioned(re.sub(r"[$€£](?=\d)", "price ", draft))
        found |= {kind for a_term in found for kind in kinds(a_term)}
        return sum(bool(idea & found) for idea in wanted) > len(wanted) / 2

    def add(draft: str, context: list[Sentence], topic: str) -> str:
        if not context:
            return f"{draft} {as_sentence(f'remember {subject}')}"
        new = (s.text for _, s in rank(subject, context) if has_it(s.text) and not repeats(s.text, draft))
        return f"{draft} {as_sentence(next(new, ''))}".strip()

    def remove(draft: str, context: list[Sentence], topic: str) -> str:
        return " ".join(sentence for sentence in sentences(draft) if not has_it(sentence))

    return Criterion(text, lambda draft: has_it(draft) != forbidden, remove if forbidden else add)


def _length(text: str, limit: int, unit: str) -> Criterion:
    measures: dict[str, Callable[[str], int]] = {
        "word": lambda draft: len(draft.split()),
        "sentence": lambda draft: len(sentences(draft)),
        "character": len,
    }
    size = measures[unit]
    if re.search(r"at least|(?<!no )(?<!not )(?:more than|longer than|over)|or more", text, re.I):
        return Criterion(text, lambda draft: size(draft) >= limit, _lengthen)
    limit -= bool(re.search(r"under|fewer than|less than", text, re.I))

    def shorten(draft: str, context: list[Sentence], topic: str) -> str:
        kept = sentences(draft)
        while len(kept) > 1 and size(" ".join(kept)) > limit:
            kept.pop()
        return " ".join(kept)

    return Criterion(text, lambda draft: size(draft) <= limit, shorten)


def _drop_last(draft: str) -> str:
    return " ".join(sentences(draft)[:-1]) or draft


def _lengthen(draft: str, context: list[Sentence], topic: str) -> str:
    return f"{draft} {next((s.text for s in context if not repeats(s.text, draft)), '')}".strip()


def _cite(draft: str, context: list[Sentence], topic: str) -> str:
    """Tag each sentence with the passage that it came from."""
    return " ".join(
        sentence + next((source.citation for source in context if repeats(source.text, sentence)), "")
        for sentence in sentences(draft)
    )

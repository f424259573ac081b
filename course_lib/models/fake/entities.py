"""Spot people, places, dates and other things by how they are written."""

import re
from typing import Any

from course_lib.models.fake.conversation import introduced_name
from course_lib.models.fake.vocabulary import idea, ideas, kinds, term
from course_lib.models.fake.words import is_question, names, sentences, words

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(?i)\b(?:\d{{4}}-\d\d-\d\d|\d+\w* {_MONTH}(?: \d{{4}})?|{_MONTH} \d+(?:, \d{{4}})?"
    r"|today|tomorrow|(?:yester|mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_NAME = r"[A-Z]\w+(?: [A-Z]\w+)*"
# Words in a field's name, and what its values look like.
LOOKS = {
    "email": r"\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "url link website": r"https?://\S*[\w/]",
    "phone": r"\+?\d[\d -]{5,}\d",
    "date day when deadline": _DATE,
    "id number sku reference order ticket": r"\b(?:[A-Za-z]+-?)?\d[\w-]*",
    "origin source from": rf"(?:(?<=\bfrom )|(?<=\d )){_NAME}",
    "destination target to": rf"(?:(?<=\bto )|(?<=\binto )){_NAME}",
}
_INTRODUCERS = {"the", "a", "an", "any", "my", "of", "for", "in", "about", "many", "and", "or", "are", "is"}


def quoted(text: str) -> list[str]:
    return re.findall(r"""(?<!\w)["“'`]([^"”'`]+)["”'`](?!\w)""", text) or re.findall(
        r"\bthe word (\w+)", text
    )


def stated(field_name: str, text: str) -> list[str]:
    """What follows a field's name, as in "my colour is red"."""
    name = re.escape(" ".join(words(field_name)))
    return re.findall(rf"(?i)\b{name}(?: is|:| =) (?!in\b)([^,.;?!\n]+?)(?= and |[,.;?!\n]|$)", text)


def people(text: str) -> list[str]:
    if introduced := introduced_name(text):
        return [introduced]
    subject = re.match(rf"({_NAME})(?:,| is| was| has| lives)", text)
    if subject and ideas(subject[1]):
        return [subject[1]]
    located = re.findall(rf"\b(?:in|at|from) ({_NAME})", text)
    return [name for name in names(text) if name not in located and not re.fullmatch(_DATE, name)]


def places(text: str) -> list[str]:
    start = re.search(r"\b(?:in|at|from|to|for|near|of) (?=[A-ZÀ-Þ])", text)
    found = names(text[start.start() :]) if start else []
    return [name for name in found if not re.fullmatch(_DATE, name)]


def choices(offered: list[Any], text: str, meaning: str) -> list[Any]:
    """Those that the text names: first one that follows a word of `meaning`, then those asked about."""
    cues = frozenset().union(*ideas(meaning))
    own_terms = {choice: term(str(choice)) for choice in offered}
    ranks: dict[Any, tuple[bool, bool, int]] = {}
    for sentence in sentences(text):
        said = f" {term(sentence)} "
        for choice, own in own_terms.items():
            # A synonym stands for a choice only if it is not a choice itself.
            for spelling in idea(own) - set(own_terms.values()) | {own}:
                if (at := said.find(f" {spelling} ")) >= 0:
                    rank = (not cues & set(said[:at].split()[-2:]), not is_question(sentence), at)
                    ranks[choice] = min(rank, ranks.get(choice, rank))
    return sorted(ranks, key=ranks.__getitem__)


def unexplained(text: str, known: frozenset[str]) -> list[str]:
    """Runs of words outside `known`. If some follow a word such as "the" or "of", only those."""
    runs: list[list[str]] = [[]]
    introduced = []
    previous = ""
    # A verb that is put to the listener, as in "do you sell", is not what the question is about.
    for word in re.findall(r"[\w-]+|[^\w\s]", re.sub(r"(?i)\b(?:do|can|could) you \w+", "", text)):
        is_new = ideas(word) and not idea(term(word)) & known and "greet" not in kinds(term(word))
        if is_new and not word.isdigit():
            if not runs[-1] and previous in _INTRODUCERS:
                introduced.append(runs[-1])
            runs[-1].append(word)
        elif runs[-1]:
            runs.append([])
        previous = word.lower()
    return [" ".join(run) for run in introduced or runs if run]

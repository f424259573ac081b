"""Find the values of a schema's fields in a text."""

import re
from typing import Any

from course_lib.models.fake.arithmetic import expression
from course_lib.models.fake.conversation import introduced_name
from course_lib.models.fake.numbers import NUMBER, to_digits
from course_lib.models.fake.vocabulary import idea, ideas, kinds, mentioned, term
from course_lib.models.fake.words import is_question, keywords, listed, names, sentences, stems, words

Schema = dict[str, Any]

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# A word in a field's name, and what its values look like.
_LOOKS = {
    "email": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "url|link|website": r"https?://\S*[\w/]",
    "phone": r"\+?\d[\d -]{5,}\d",
    "date|day|when|deadline": rf"(?i:\d{{4}}-\d\d-\d\d|\d+\w* {_MONTH}(?: \d{{4}})?|{_MONTH} \d+(?:, \d{{4}})?|today|tomorrow|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day)",
    "id|number|sku|reference|order|ticket": r"\b(?:[A-Za-z]+-?)?\d[\w-]*",
    "origin|source|from": r"(?<=\bfrom )[A-Z]\w+(?: [A-Z]\w+)*",
    "destination|target|to": r"(?<=\bto )[A-Z]\w+(?: [A-Z]\w+)*",
}
_PLACE = {"city", "location", "place", "country", "town", "region", "address"}
_WHOLE_TEXT = {
    "query",
    "question",
    "text",
    "message",
    "request",
    "input",
    "description",
    "issue",
    "problem",
    "content",
}
_SIGNED = rf"(?<![\w.])-?{NUMBER}"
_INTRODUCERS = {"the", "a", "an", "any", "my", "of", "for", "in", "about", "many", "and", "or", "are", "is"}


def plain(field: Schema) -> Schema:
    """The schema of `X | None` as that of X."""
    options = [
        option for option in field.get("anyOf", field.get("allOf", [])) if option.get("type") != "null"
    ]
    field = {**options[0], **field} if options else field
    return {**field, "enum": [field["const"]]} if "const" in field else field


def extract(
    fields: dict[str, Schema], text: str, known: frozenset[str] | None = None
) -> dict[str, list[Any]]:
    """Each field's candidates. With `known`, words outside it may fill a field that nothing else does."""
    fields = {name: plain(field) for name, field in fields.items()}
    singles = {
        name: plain(field.get("items", field)) | {"description": field.get("description", "")}
        for name, field in fields.items()
    }
    numeric = {n: f for n, f in singles.items() if f.get("type") in ("integer", "number") and "enum" not in f}
    found = _numbers(numeric, text)
    for name, field in singles.items():
        if name not in numeric:
            taken = [value for values in found.values() for value in values[:1]]
            found[name] = [value for value in _values(name, field, text, known) if value not in taken]
    return {
        name: [found[name]] if found[name] and fields[name].get("type") == "array" else found[name]
        for name in fields
    }


def _numbers(fields: dict[str, Schema], text: str) -> dict[str, list[Any]]:
    """A number goes to the field whose word stands next to it. The others are dealt out in order."""
    text = (
        re.sub(rf"({_SIGNED}) from ({_SIGNED})", r"\2 \1", to_digits(text))
        if len(fields) == 2
        else to_digits(text)
    )
    text = re.sub(rf"[$€£]({NUMBER})", r"price \1", text)
    runs = list(re.finditer(rf"{_SIGNED}(?:(?:,? and |, | or )#?{_SIGNED})*", text))
    found: dict[str, list[str]] = {name: [] for name in fields}
    spare: list[str] = []
    for run in runs:
        before, after = (
            stems(text[max(0, run.start() - 20) : run.start()]),
            stems(text[run.end() : run.end() + 12]),
        )
        near = {*[word for word in before if word != "number"][-1:], *after[:1]}
        owner = next((name for name in fields if any(idea(word) & near for word in stems(name))), None)
        (found[owner] if owner else spare).extend(re.findall(_SIGNED, run[0]))
    empty = [name for name in fields if not found[name]]
    if len(empty) == 1 and (len(fields) == 1 or spare):
        found[empty[0]] = spare
    elif len(spare) <= len(empty):
        found |= {name: [number] for name, number in zip(empty, spare, strict=False)}
    return {
        name: [
            int(n) if n.lstrip("-").isdigit() else float(n)
            for n in numbers
            if fields[name]["type"] == "number" or n.lstrip("-").isdigit()
        ]
        for name, numbers in found.items()
    }


def _values(name: str, field: Schema, text: str, known: frozenset[str] | None) -> list[Any]:
    called = set(words(name))
    offered = re.search(r"one of:? ([^.;]+)", field["description"], re.I)
    if choices := field.get("enum") or (offered and listed(offered[1])):
        return _named_choices(choices, text, field["description"].partition("one of")[0])
    if field.get("type") == "boolean":
        return [True] if set(stems(name)) <= mentioned(text) else []
    if field.get("type", "string") != "string":
        return []
    if called & {"expression", "formula", "expr", "equation"} or re.search(
        r"arithmetic|math", field["description"]
    ):
        return [formula] if (formula := expression(text)) else []
    for cue, looks in _LOOKS.items():
        if called & set(cue.split("|")):
            return re.findall(looks, text)
    if quoted := re.findall(r"""(?<!\w)["“'`]([^"”'`]+)["”'`](?!\w)""", text):
        return quoted
    if called & _WHOLE_TEXT:
        return [text.strip()]
    if called <= {"name", "first", "full", "customer", "user", "person"}:
        opening = re.match(r"([A-Z]\w+(?: [A-Z]\w+)*)(?:,| is| was| has| lives)", text)
        people = [
            introduced_name(text),
            opening and stems(opening[1]) and not kinds(term(opening[1])) and opening[1],
        ]
        return [person for person in people if person][:1] or [
            n for n in names(text) if n not in _places(text)
        ]
    if stated := re.search(
        rf"\b{re.escape(' '.join(words(name)))}(?: is|:| =) (?!in\b)([^,.;?!\n]+?)(?= and |[,.;?!\n]|$)",
        text,
        re.I,
    ):
        return [stated[1]]
    of_this_kind = [word for word in keywords(text) if kinds(term(word)) & set(stems(name))]
    found = (_places(text) if called & _PLACE else []) or (of_this_kind if known is None else [])
    if found or (known is None and not called & {"product", "item"}):
        return found
    return _leftovers(text, known or frozenset())[: None if known else 1]


def _named_choices(choices: list[Any], text: str, description: str) -> list[Any]:
    """Those that the text names: first one that follows a word of the description, then those asked about."""
    cues = frozenset().union(*ideas(description))
    ranks: dict[Any, tuple[bool, bool, int]] = {}
    for sentence in reversed(sentences(text)):
        said = f" {term(sentence)} "
        for choice in choices:
            own = term(str(choice))
            # A synonym stands for a choice only if it is not a choice itself.
            for spelling in idea(own) - {term(str(other)) for other in choices} | {own}:
                if (at := said.find(f" {spelling} ")) >= 0:
                    rank = (not cues & set(stems(said[:at])[-1:]), not is_question(sentence), at)
                    ranks[choice] = min(rank, ranks.get(choice, rank))
    return sorted(ranks, key=ranks.__getitem__)


def _places(text: str) -> list[str]:
    start = re.search(r"\b(?:in|at|from|to|for|near|of) (?=[A-ZÀ-Þ])", text)
    return (
        [
            name
            for name in names(text[start.start() :])
            if not re.fullmatch(_LOOKS["date|day|when|deadline"], name)
        ]
        if start
        else []
    )


def _leftovers(text: str, known: frozenset[str]) -> list[str]:
    """Runs of words that the tool's own description does not explain, those after "the" or "of" first."""
    runs: list[list[str]] = [[]]
    introduced = []
    previous = ""
    for word in re.findall(r"[\w-]+|[^\w\s]", text):
        if (
            ideas(word)
            and not word.isdigit()
            and not idea(term(word)) & known
            and "greet" not in kinds(term(word))
        ):
            if not runs[-1] and previous in _INTRODUCERS:
                introduced.append(runs[-1])
            runs[-1].append(word)
        elif runs[-1]:
            runs.append([])
        previous = word.lower()
    return [" ".join(run) for run in introduced or runs if run]

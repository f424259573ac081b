"""Find the values of a schema's fields in a text, by how they are written."""

import re
from math import isfinite
from typing import Any

from course_lib.models.fake.arithmetic import expression
from course_lib.models.fake.conversation import introduced_name
from course_lib.models.fake.numbers import NUMBER, to_digits
from course_lib.models.fake.vocabulary import idea, ideas, kinds, mentioned, term
from course_lib.models.fake.words import is_question, keywords, listed, names, sentences, stems, words
from course_lib.models.offline import Schema

FORMULA = {"expression", "formula", "expr", "equation"}
FREE_TEXT = set(words("query question text message request task input description issue problem fact note"))

_SIGNED = rf"(?<![\w.-])-?{NUMBER}"
_MONEY = {"price", "cost", "amount", "total", "dollars"}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(?i)\b(?:\d{{4}}-\d\d-\d\d|\d+\w* {_MONTH}(?: \d{{4}})?|{_MONTH} \d+(?:, \d{{4}})?"
    r"|today|tomorrow|(?:yester|mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_EMAIL = r"\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_NAME = r"[A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ]\w+)*"
# Words in a field's name, and what its values look like.
_LOOKS = {
    "email": _EMAIL,
    "url link website": r"https?://\S*[\w/]",
    "phone": r"\+?\d[\d -]{5,}\d",
    "date day when deadline": _DATE,
    "id number sku reference order ticket": r"(?<![$€£.,])\b(?:[A-Za-z]+-?)?\d[\w-]*",
    "origin source from": rf"(?:(?<=\bfrom )|(?<=\d )){_NAME}",
    "destination target to recipient": rf"{_EMAIL}|(?:(?<=\bto )|(?<=\binto )){_NAME}",
}


def plain(field: Schema) -> Schema:
    """The schema of `X | None` as that of X, and a choice among constants as an enum."""
    options = [o for o in field.get("anyOf") or field.get("allOf") or [field] if o.get("type") != "null"]
    if options and all("const" in option for option in options):
        described = "\n".join(f"{o['const']}: {' '.join(o.get('description', '').split())}" for o in options)
        return {"description": described} | field | {"enum": [option["const"] for option in options]}
    return next(iter(options), {}) | field


def extract(fields: dict[str, Schema], text: str, in_order: bool = True) -> dict[str, list]:
    """Each field's candidates. `in_order` lets several numbers go to several fields by position alone."""
    fields = {name: plain(field) for name, field in fields.items()}
    items = {name: plain(field.get("items", field)) for name, field in fields.items()}
    numeric = {
        name: item["type"] for name, item in items.items() if item.get("type") in ("integer", "number")
    }
    found: dict[str, list] = {}
    for name in (name for name in items if name not in numeric):
        taken = [values[0] for values in found.values() if values]
        values = _values(name, items[name], fields[name].get("description", ""), text)
        found[name] = [value for value in values if value not in taken]
    for value in (values[0] for values in found.values() if values and values[0] != text.strip()):
        text = re.sub(rf"\b{re.escape(str(value))}\b", "_", text, count=1)  # an id's digits are no amount
    found |= _numbers(numeric, text, in_order)
    return {
        name: [found[name]] if found[name] and "items" in fields[name] else found[name] for name in fields
    }


def takes_any_words(name: str, field: Schema) -> bool:
    """Whether a field is text with no form of its own, as a product is and an email address is not."""
    has_a_form = set(words(name)) & {*FORMULA, *" ".join(_LOOKS).split()} or "enum" in field
    return plain(field).get("type", "string") == "string" and not has_a_form


def unexplained(text: str, known: frozenset[str]) -> list[str]:
    """The runs of words that say something outside `known`."""
    pieces = re.findall(r"\w+(?:[-.@]\w+)*|[^\w\s]", text)
    marked = ("|" if all(meaning & known for meaning in ideas(word)) else word for word in pieces)
    return [run.strip() for run in " ".join(marked).split("|") if run.strip()]


def _numbers(types: dict[str, str], text: str, in_order: bool) -> dict[str, list]:
    """A number goes to the field whose word stands next to it, and a sum of money to a field for money."""
    text = to_digits(text)
    if not any("year" in name for name in types):
        text = re.sub(r"\b(?:in|since) (?:19|20)\d\d\b(?! \w)", "", text)
    found: dict[str, list[str]] = {name: [] for name in types}
    spare: list[str] = []
    for run in re.finditer(rf"([$€£])?{_SIGNED}(?:(?:,? and |, | or )#?{_SIGNED})*", text):
        before = stems(text[max(0, run.start() - 20) : run.start()].replace("number", ""))
        near = {*before[-1:], *stems(" ".join(text[run.end() : run.end() + 20].split()[:1]))}
        near = set(map(term, _MONEY)) if run[1] else near
        owner = next((name for name in types if any(idea(word) & near for word in stems(name))), None)
        numbers = [number for number in re.findall(_SIGNED, run[0]) if isfinite(float(number))]
        (found[owner] if owner else [] if run[1] else spare).extend(numbers)
    empty = [name for name in types if not found[name]]
    if len(empty) == 1:
        found[empty[0]] = spare
    elif in_order and len(spare) == len(empty):
        found |= {name: [number] for name, number in zip(empty, spare, strict=True)}
    values = {name: [int(n) if n.lstrip("-").isdigit() else float(n) for n in found[name]] for name in types}
    return {name: [n for n in values[name] if types[name] == "number" or n == int(n)] for name in types}


def _values(name: str, field: Schema, description: str, text: str) -> list:
    called = set(words(name))
    meaning, _, offered = description.partition("one of")
    if choices := field.get("enum") or listed(re.split(r"[.;]", offered.lstrip(":"))[0]):
        return _choices(choices, text, meaning)
    if field.get("type", "string") != "string":
        return [True] if field["type"] == "boolean" and set(stems(name)) <= mentioned(text) else []
    if called & FORMULA or re.search(r"arithmetic|math", description):
        return [formula] if (formula := expression(text)) else []
    if looks := next((looks for fields, looks in _LOOKS.items() if called & set(fields.split())), None):
        return re.findall(looks, text)
    quoted = re.findall(
        r"""(?<!\w)["“'`]([^"”'`]+)["”'`](?!\w)""", re.sub(r"\bthe word (\w+)", r"'\1'", text)
    )
    if called & FREE_TEXT:
        return (
            quoted if quoted and called & {"text", "message", "query"} else [text.strip()] * bool(words(text))
        )
    located = re.search(r"\b(?:in|at|from|to|for|near|of) [A-ZÀ-Þ].*", text)
    places = [place for place in names(located[0] if located else "") if not re.fullmatch(_DATE, place)]
    if called <= {"name", "first", "full", "customer", "user", "person"}:
        subject = re.findall(rf"^({_NAME}) (?:is|was|has|lives)", text.strip())
        others = (n for n in names(text) if not re.search(rf"\b(?:in|at|from|on) {re.escape(n)}", text))
        return [person for person in (introduced_name(text), *subject, *others) if person and ideas(person)]
    if places and called & {"city", "location", "place", "country", "town", "region"}:
        return places
    stated = rf"(?i)\b{re.escape(' '.join(words(name)))}(?: is|:| =) (?!in\b)(.+?)(?= and |[,.;?!\n]|$)"
    of_its_kind = [word for word in keywords(text) if kinds(term(word)) & set(stems(name))]
    return quoted or re.findall(stated, text) or of_its_kind


def _choices(offered: list[Any], text: str, meaning: str) -> list[Any]:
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

"""Find the values of a schema's fields in a text."""

import re
from math import isfinite
from typing import Any

from course_lib.models.fake import entities
from course_lib.models.fake.arithmetic import expression
from course_lib.models.fake.numbers import NUMBER, to_digits
from course_lib.models.fake.vocabulary import idea, kinds, mentioned, term
from course_lib.models.fake.words import keywords, listed, stems, words

Schema = dict[str, Any]

_SIGNED = rf"(?<![\w.])-?{NUMBER}"
_FORMULA = {"expression", "formula", "expr", "equation"}
_PERSON = {"name", "first", "full", "customer", "user", "person"}
_PLACE = {"city", "location", "place", "country", "town", "region", "address"}
_WHOLE_TEXT = {"query", "question", "text", "message", "request", "input", "description", "issue", "problem"}


def plain(field: Schema) -> Schema:
    """The schema of `X | None` as that of X."""
    options = field.get("anyOf") or field.get("allOf") or []
    field = next((option for option in options if option.get("type") != "null"), {}) | field
    return field | {"enum": [field["const"]]} if "const" in field else field


def takes_free_text(schema: Schema) -> bool:
    return any(set(words(name)) & (_FORMULA | _WHOLE_TEXT) for name in schema.get("properties", {}))


def extract(fields: dict[str, Schema], text: str, known: frozenset[str] | None = None) -> dict[str, list]:
    """Each field's candidates. With `known`, words outside it may fill a field that nothing else does."""
    fields = {name: plain(field) for name, field in fields.items()}
    items = {name: plain(field.get("items", field)) for name, field in fields.items()}
    numeric = {
        name: item["type"] for name, item in items.items() if item.get("type") in ("integer", "number")
    }
    found = _numbers(numeric, text)
    for name, item in items.items():
        if name not in numeric:
            taken = [values[0] for values in found.values() if values]
            values = _values(name, item, fields[name].get("description", ""), text, known)
            found[name] = [value for value in values if value not in taken]
    return found | {name: [found[name]] for name in fields if found[name] and "items" in fields[name]}


def _numbers(types: dict[str, str], text: str) -> dict[str, list]:
    """A number goes to the field whose word stands next to it. The others are dealt out in order."""
    text = re.sub(rf"[$€£]({NUMBER})", r"price \1", to_digits(text))
    text = re.sub(rf"(?i)subtract ({_SIGNED}) from ({_SIGNED})", r"\2 minus \1", text)
    if not any("year" in name for name in types):
        text = re.sub(r"\b(?:in|since) (?:19|20)\d\d\b(?! \w)", "", text)
    found: dict[str, list[str]] = {name: [] for name in types}
    spare: list[str] = []
    for run in re.finditer(rf"{_SIGNED}(?:(?:,? and |, | or )#?{_SIGNED})*", text):
        before = stems(text[max(0, run.start() - 20) : run.start()].replace("number", ""))
        near = {*before[-1:], *stems(" ".join(text[run.end() : run.end() + 20].split()[:1]))}
        owner = next((name for name in types if any(idea(word) & near for word in stems(name))), None)
        (found[owner] if owner else spare).extend(
            n for n in re.findall(_SIGNED, run[0]) if isfinite(float(n))
        )
    empty = [name for name in types if not found[name]]
    if len(empty) == 1:
        found[empty[0]] = spare
    elif len(spare) <= len(empty):
        found |= {name: [number] for name, number in zip(empty, spare, strict=False)}
    values = {name: [int(n) if n.lstrip("-").isdigit() else float(n) for n in found[name]] for name in types}
    return {name: [n for n in values[name] if types[name] == "number" or n == int(n)] for name in types}


def _values(name: str, field: Schema, description: str, text: str, known: frozenset[str] | None) -> list:
    meaning, _, offered = description.partition("one of")
    if choices := field.get("enum") or listed(re.split(r"[.;]", offered.lstrip(":"))[0]):
        return entities.choices(choices, text, meaning)
    if field.get("type") == "boolean":
        return [True] if set(stems(name)) <= mentioned(text) else []
    if field.get("type", "string") != "string":
        return []
    called = set(words(name))
    if called & _FORMULA or re.search(r"arithmetic|math", description):
        return [formula] if (formula := expression(text)) else []
    for field_names, looks in entities.LOOKS.items():
        if called & set(field_names.split()):
            return re.findall(looks, text)
    if called & _WHOLE_TEXT:
        return [text.strip()] if "question" in called else entities.quoted(text) or [text.strip()]
    if called <= _PERSON:
        return entities.people(text)
    found = entities.quoted(text) or entities.stated(name, text)
    found = found or (entities.places(text) if called & _PLACE else [])
    if known is not None:
        return found or entities.unexplained(text, known)
    found = found or [word for word in keywords(text) if kinds(term(word)) & set(stems(name))]
    return found or (entities.unexplained(text, frozenset()) if called & {"product", "item"} else [])

"""Fill a schema: each field's type and name choose a skill."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any

from course_lib.models.fake import answers, conversation, judging, labels, questions, skills, writing
from course_lib.models.fake.extraction import extract, plain, unexplained
from course_lib.models.fake.numbers import to_digits
from course_lib.models.fake.prompt import NO_RULE, Prompt
from course_lib.models.fake.words import as_sentence, keywords, words
from course_lib.models.offline import Schema

_SCORE = {"score", "rating", "grade", "quality", "points", "mark"}
_REASON = {"feedback", "complaint", "critique", "reason", "reasoning", "explanation", "justification"}
_PARTS = {"questions", "subquestions", "parts", "steps", "queries", "tasks", "subtasks", "plan", "sections"}


class Form:
    """One object of a schema being filled. Its reason and confidence are those of its decision."""

    def __init__(self, prompt: Prompt, schema: Schema, off_list: bool = False) -> None:
        self.prompt, self.schema, self.off_list = prompt, schema, off_list
        self.fields: dict[str, Schema] = schema.get("properties", {})
        self.extracted = extract(self.fields, prompt.material)
        self.reason: str | None = None
        self.confidence: float | None = None
        self.passed = False

    def fill(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name in sorted(self.fields, key=lambda name: bool(set(words(name)) & {*_REASON, "confidence"})):
            field = plain(self.fields[name])
            value = self._value(name, field)
            value = value if _allows(field, value) else None
            if value is None and name in self.schema.get("required", []) and not _nullable(field):
                values[name] = _nothing(name, field)
            elif value is not None or name in self.schema.get("required", []):
                values[name] = value
        return {name: values[name] for name in self.fields if name in values}

    def _value(self, name: str, field: Schema) -> Any:
        called, kind = set(words(name)), field.get("type")
        found = next(iter(self.extracted[name]), None)
        if "enum" in field:
            return self._label(name, field, found)
        if kind == "boolean":
            return self._verdict(name, field)
        if kind == "object":
            return Form(self.prompt, field).fill()
        if kind == "array":
            items = self._list(called, plain(field.get("items", {}))) or found or []
            return (
                items[: field.get("maxItems")] if items or name in self.schema.get("required", []) else None
            )
        if kind in ("integer", "number"):
            return self._number(name, field, found)
        if kind == "string" and re.search(r"\byes\b.{1,6}\bno\b", field.get("description", ""), re.I):
            return "yes" if self._verdict(name, field) else "no"
        return self._text(called, field, found) if kind == "string" else found

    def _number(self, name: str, field: Schema, found: float | None) -> float | None:
        called = set(words(name))
        digits = 2 if field["type"] == "number" else None
        if called & {"confidence", "probability"}:
            return self.confidence and round(self.confidence * field.get("maximum", 1), digits)
        is_stated = re.search(rf"(?i){re.escape(name)}(?: of| is|:) \d", self.prompt.question)
        if called & {"rating", "stars"} and (stars := _stars(self.prompt, field)) is not None:
            return stars
        if not called & _SCORE or is_stated:
            return found
        points, _, self.reason = judging.score(self._about(field), field.get("minimum"), field.get("maximum"))
        return round(points, digits)

    def _about(self, field: Schema) -> Prompt:
        """A field's description is part of the instruction."""
        return replace(self.prompt, instruction=f"{self.prompt.instruction}\n{field.get('description', '')}")

    def _label(self, name: str, field: Schema, named: Any) -> Any:
        options = {str(option): option for option in field["enum"]}
        yes = [label for label in options if label.lower() in judging.YES]
        if self.off_list:
            return skills.OFF_LIST_LABEL
        if len(options) == 2 and len(yes) == 1:
            passed = self._verdict(name, field)
            return next(option for label, option in options.items() if (label in yes) == passed)
        if _nullable(field) or (named is not None and self.prompt.asks("extract")):
            return named
        descriptions = f"{field.get('description', '')}\n{self.schema.get('description', '')}"
        choice = labels.pick(self.prompt, list(options), descriptions)
        if choice.reason == NO_RULE and (named is not None or name not in self.schema.get("required", [])):
            return named
        self.reason, self.confidence = self.reason or choice.reason, choice.confidence
        return options[choice.label]

    def _verdict(self, name: str, field: Schema) -> bool:
        verdict = judging.judge(self._about(field), name, field.get("description", ""))
        self.passed = verdict.passed
        self.reason, self.confidence = self.reason or verdict.reason, self.confidence or float(verdict.passed)
        return verdict.passed

    def _list(self, called: set[str], item: Schema) -> list[Any] | None:
        prompt = self.prompt
        if "enum" in item and all(f"{choice}: " in item.get("description", "") for choice in item["enum"]):
            return labels.fitting(prompt, item["enum"], item["description"])
        if called & _PARTS:
            parts = questions.split(prompt.material)
            if item.get("type") == "object":
                return [Form(replace(prompt, question=part, topic=""), item).fill() for part in parts]
            return parts
        if item.get("type") == "object":
            return list(_each_of(prompt, item))
        if called & {"sources", "citations", "pages"}:
            return list(dict.fromkeys(sentence.tag for sentence in answers.evidence(prompt) if sentence.tag))
        return keywords(prompt.material) if called & {"keywords", "tags", "topics", "terms"} else None

    def _text(self, called: set[str], field: Schema, found: str | None) -> str | None:
        prompt = self.prompt
        if called & _REASON:
            unscored = judging.score(prompt)[2] if called & {"feedback", "critique"} else None
            return "" if "complaint" in called and self.passed else self.reason or unscored
        if called & {"gap", "missing"}:
            return questions.gap(prompt)[0]
        if "query" in called:
            follows_up = "follow" in called or any("gap" in name for name in self.fields)
            query = questions.gap(prompt)[1] if follows_up else questions.search_query(prompt)
            while query and len(query) > field.get("maxLength", inf):
                query = query.partition(" ")[2]  # a follow-up's new word is its last
            return query
        if called & {"setup", "punchline", "joke"}:
            parts = dict(
                zip(["setup", "punchline"], re.split(r"(?<=\?) (?!.*\? )", writing.joke(prompt)), strict=True)
            )
            return " ".join(parts[part] for part in parts if called & {part, "joke"})
        if "summary" in called:
            return conversation.summarise(prompt) or answers.summarise(prompt)
        if called & {"answer", "reply", "response", "draft", "advice"}:
            # After tool calls, the context is the report of their results.
            return prompt.context if prompt.turn and prompt.context else skills.reply(prompt)
        if called & {"topic", "title", "subject"}:
            topic = found or writing.topic_of(prompt) or " ".join(keywords(prompt.material)[:4])
            return as_sentence(topic, "") if "title" in called else topic
        things = unexplained(prompt.material, frozenset()) if called & {"product", "item"} else []
        return found or next((thing for thing in things if f"the {thing}" in prompt.material.lower()), None)


def _each_of(prompt: Prompt, item: Schema) -> Iterator[dict[str, Any]]:
    """An object for each clause that gives all its required fields."""
    for clause in re.split(r"(?<=[.;!?])\s+|\n|,? and ", prompt.material):
        with suppress(ValueError):
            values = Form(Prompt(question=clause), item).fill()
            if any(values.values()) and NO_RULE not in values.values():
                yield values


def _stars(prompt: Prompt, field: Schema) -> float | None:
    """A review's rating: the one that it states, or an end of the scale if it praises or complains."""
    if prompt.draft is not None or prompt.context is not None:
        return None
    if stated := re.search(r"(\d+)(?: stars?|/\d| out of)", to_digits(prompt.question)):
        return int(stated[1])
    ends = {"positive": field.get("maximum"), "negative": field.get("minimum")}
    return ends.get(labels.pick(Prompt(question=prompt.question), [*ends, "neutral"]).label)


def _allows(field: Schema, value: Any) -> bool:
    """Whether a value is within the field's bounds, length and format."""
    if isinstance(value, str):
        pattern = field.get("pattern", r"^\d{4}-\d\d-\d\d$" if "date" in field.get("format", "") else "")
        fits = field.get("minLength", 0) <= len(value) <= field.get("maxLength", inf)
        return fits and bool(re.search(pattern, value))
    if isinstance(value, list):
        return len(value) >= field.get("minItems", 0)
    is_number = type(value) in (int, float)
    return not is_number or field.get("minimum", -inf) <= value <= field.get("maximum", inf)


def _nullable(field: Schema) -> bool:
    return any(option.get("type") == "null" for option in field.get("anyOf", []))


def _nothing(name: str, field: Schema) -> str:
    """What a required field holds when no rule fills it."""
    if field.get("type") != "string" or not _allows(field, NO_RULE):
        raise ValueError(f"I found no value for the field {name!r}. {NO_RULE}")
    return "" if re.search(r"empty|blank", field.get("description", ""), re.I) else NO_RULE

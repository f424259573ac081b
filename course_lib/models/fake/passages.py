"""Find the sentences of a context that answer a question."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

from course_lib.models.fake.vocabulary import ideas, kinds, mentioned, term, terms
from course_lib.models.fake.words import STOP_WORDS, keywords, names, sentences, stems

# A long question is answered by a passage that has this many of its ideas.
_ENOUGH_IDEAS = 3
_WANTS_A_FIGURE = r"\bhow (?:long|much|many|often|old|soon|big)\b|\bwhen\b|\bprice|\bcost|\bdefault"
_MARKER = r"[ \t]*(?:[-*+•]|(\d+)[.)]) +"
_LIST = re.compile(
    rf"(?m)^(?!{_MARKER})(?P<lead>.*\w.*)\n\n?(?P<items>(?:\n?^{_MARKER}.+(?:\n[ \t]+\S.*)*\n?)+)"
)
_TABLE = re.compile(
    r"(?m)(?P<header>\|.+|^[^|\n\[]+\|.+)\n[ :|-]*-[ :|-]*\|[ :|-]*\n(?P<rows>(?:.*\|.*\n?)+)"
)
_ONLY_ASKING = {
    *map(term, STOP_WORDS),
    *terms("advise advice recommend choose compare difference value across"),
}


@dataclass(frozen=True)
class Sentence:
    position: int
    text: str
    tag: str
    passage: int
    heading: str

    @property
    def citation(self) -> str:
        return f" [{self.tag}]" if self.tag else ""


def parse(context: str) -> list[Sentence]:
    """Headings, addresses and an FAQ's questions describe a passage, and are never quoted from it."""
    found: list[Sentence] = []
    tag = heading = ""
    inline = re.sub(
        r"\s*```\w*\n(.*?)```", lambda code: f" `{' '.join(code[1].split())}`", context, flags=re.S
    )
    whole = _LIST.sub(_list_as_sentence, _TABLE.sub(_rows_as_sentences, inline.replace("\r\n", "\n")))
    for passage, block in enumerate(re.split(r"\n\s*\n|\n(?=\[[^\]\n]+\][ :\n])", whole)):
        if tagged := re.match(r"\s*\[([^\]\n]+)\](?!\():?\s*", block):
            tag, heading, block = tagged[1], "", block[tagged.end() :]
        elif not tag and found and found[-1].passage == passage - 1:
            heading = ""
        lines = sentences(block)
        for number, text in enumerate(lines):
            is_title = (
                number == 0 and len(lines) > 1 and not re.search(r"[.!:`]", text) and lines[1][-1] == "."
            )
            if is_title or re.match(r"#|(?:URL|Source|Title):", text) or text.endswith("?"):
                heading = f"{heading} {text}" if not found or found[-1].passage != passage else text
            else:
                found.append(Sentence(len(found), re.sub(r"^A(?:nswer)?: ", "", text), tag, passage, heading))
    return found


def _list_as_sentence(found: re.Match[str]) -> str:
    """A list is quoted whole, after its lead-in: either half alone can say the opposite."""
    marked = re.sub(rf"(?m)^{_MARKER}", lambda item: f"\0({item[1]}) " if item[1] else "\0", found["items"])
    items = (
        re.sub(r"[.!?] (?=[A-Z])", "; ", " ".join(item.split())).rstrip(".;,")
        for item in marked.split("\0")[1:]
    )
    return f"{re.sub(r'(?<![^ ])#+ ', '', found['lead']).rstrip(' .:?')}: {'; '.join(items)}.\n"


def _rows_as_sentences(found: re.Match[str]) -> str:
    """Each cell of a row is named by its column."""
    header, *rows = (line.strip(" |").split("|") for line in [found["header"], *found["rows"].splitlines()])
    named = (zip(header, row, strict=False) for row in rows)
    return "".join(
        "; ".join(f"{h.strip()}: {c.strip(' .')}".lstrip(": ") for h, c in row) + ".\n" for row in named
    )


def rank(question: str, context: list[Sentence]) -> list[tuple[float, Sentence]]:
    """Every sentence with its score, best first. Rare ideas and the question's own words count most."""
    said = {sentence: mentioned(sentence.text) for sentence in context}
    headings = {heading: mentioned(heading) for heading in {sentence.heading for sentence in context}}
    scores = dict.fromkeys(context, 0.0)
    own_words = set(terms(question))
    wanted = ideas(question)
    for idea in wanted:
        rarity = math.log(2 + len(context) / (1 + sum(bool(idea & found) for found in said.values())))
        for sentence, found in said.items():
            if idea & found:
                scores[sentence] += rarity * (1 if idea & found & own_words else 0.8)
            elif idea & headings[sentence.heading]:
                scores[sentence] += rarity * 0.4
    for sentence in (sentence for sentence in context if scores[sentence]):
        # A sentence that opens with the subject is more likely to be about it.
        opening = set(terms(sentence.text)[: len(wanted)])
        scores[sentence] *= 1 + 0.5 * sum(bool(idea & opening) for idea in wanted) / len(wanted)
    if re.search(_WANTS_A_FIGURE, question, re.I):
        scores = {s: score * (1.4 if re.search(r"\d", s.text) else 1) for s, score in scores.items()}
    return sorted(((score, sentence) for sentence, score in scores.items()), key=lambda pair: -pair[0])


def answering(question: str, context: list[Sentence]) -> list[tuple[float, Sentence]]:
    """The ranked sentences of those sources that have the question's names and most of its ideas."""
    wanted = ideas(question)
    if not re.search(r"[^\W\d]", question):
        return []
    # In a question that is shouted or in title case, capitals mark no names.
    named = [] if question in (question.title(), question.upper()) else names(question)
    required = [idea for name in named for idea in ideas(name) or [frozenset({name})]]
    sources: dict[str | int, set[str]] = defaultdict(set)
    for sentence in context:
        text = f"{sentence.heading}. {sentence.text}"
        sources[sentence.tag or sentence.passage] |= {*mentioned(text), *names(text)}
    fitting = {
        source
        for source, found in sources.items()
        if sum(bool(idea & found) for idea in wanted) >= min(len(wanted) // 2 + 1, _ENOUGH_IDEAS)
        and all(idea & found for idea in required)
    }
    return [(score, s) for score, s in rank(question, context) if (s.tag or s.passage) in fitting]


def unmentioned(question: str, source: list[Sentence]) -> list[str]:
    """The question's words, outside its code, for which a source has no word, no synonym and no instance."""
    found = mentioned(" ".join(f"{sentence.heading}. {sentence.text}" for sentence in source))
    found |= {kind for a_term in found for kind in kinds(a_term)} | _ONLY_ASKING
    lacking = frozenset().union(*(i for i in ideas(re.sub(r"`.*?`", "", question)) if not i & found))
    return [word for word in keywords(question) if term(word) in lacking]


def repeats(text: str, earlier: str) -> bool:
    """Whether one sentence of `earlier` already says nearly all of this."""
    new = set(stems(re.sub(r"\[[^\]]*\]", "", text)))
    return any(len(new & set(stems(old))) > 0.85 * len(new) for old in sentences(earlier))

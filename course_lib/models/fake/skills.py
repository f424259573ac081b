"""Choose the skill that an instruction asks for."""

import re
from collections.abc import Callable

from course_lib.models.fake import answers, arithmetic, conversation, judging, labels, questions, writing
from course_lib.models.fake.prompt import NO_RULE, Prompt
from course_lib.models.fake.words import sentences

OFF_LIST_LABEL = "unsure"

# A verb is an order only where it opens a sentence: "Rate the draft", but not "the exchange rate".
_ORDER = r"(?:^|[:,]\s+|please |(?:can|could) you |and |then |is to |you )"


def reply(prompt: Prompt, off_list: bool = False) -> str:
    """Follow the instruction; failing that, the user's own words; failing that, answer or chat."""
    for reading in (prompt, prompt.as_typed()):
        if text := _label(reading, off_list) or _follow(reading):
            return text
        if prompt.context is not None:
            break
    return conversation.recall(prompt) or answers.answer(prompt) or conversation.chat(prompt) or NO_RULE


def _follow(prompt: Prompt) -> str | None:
    if prompt.feedback is not None:
        return writing.revise(prompt)
    # The first sentence that gives an order is the task; later ones only add to it.
    for sentence in sentences(prompt.instruction):
        for cue, skill in _SKILLS:
            if re.search(cue, sentence, re.I) and (text := skill(prompt)):
                return text
    return None


def _label(prompt: Prompt, off_list: bool) -> str | None:
    if not prompt.asks(
        r"classif|categori[sz]e|\broute\b|\blabel|one word|one of|choose|\bpick\b|decide|sentiment|(?:reply|answer|respond) (?:with|only)|yes or no"
    ):
        return None
    offered = (
        ["yes", "no"]
        if prompt.asks(r"\byes\W+or\W+no\b") and not labels.offered(prompt)
        else labels.offered(prompt)
    )
    if not offered:
        return None
    if off_list:
        return OFF_LIST_LABEL
    if len(offered) == 2 and offered[0].lower() in judging.YES:
        if prompt.question == prompt.instruction and prompt.context is None:
            return None
        return offered[not judging.judge(prompt).passed]
    choice = labels.pick(prompt, offered)
    return NO_RULE if choice.reason == NO_RULE else choice.label


def _score(prompt: Prompt) -> str | None:
    if prompt.material == prompt.instruction:
        return None
    points, top, feedback = judging.score(prompt)
    only_number = prompt.asks(
        r"only (?:with )?(?:the|a) (?:number|score)|(?:number|score) only|(?:just|with) (?:the|a)(?: single)? number\."
    )
    return str(round(points)) if only_number else f"Score: {round(points)}/{top:g}. {feedback}"


_SKILLS: list[tuple[str, Callable[[Prompt], str | None]]] = [
    (r"\bexpression\b", lambda prompt: arithmetic.expression(prompt.material) or NO_RULE),
    (r"line at fault|\b(?:explain|debug)\b[^.]*\b(?:code|bug|snippet)\b", answers.explain_code),
    (r"\bgaps?\b|what is missing|follow-up quer", lambda prompt: "{}\nFollow-up query: {}".format(*questions.gap(prompt))),
    (rf"{_ORDER}(?:score|rate|grade|evaluate|critique|review)\b", _score),
    (rf"{_ORDER}(?:split|break|decompose)\b|sub-?questions", lambda prompt: "\n".join(questions.split(prompt.material))),
    (rf"{_ORDER}(?:re)?(?:write|phrase|word|turn|generate|create|give)\b[^.]*\b(?:query|keywords|synonyms)\b|{_ORDER}re(?:write|phrase|word) (?:the|this) question", questions.search_query),
    (rf"{_ORDER}(?:summari[sz]e|combine|merge|synthesi[sz]e|(?:extend|update|write|create|give)\b[^.]*\bsummary)\b", answers.summarise),
    (rf"{_ORDER}(?:polish|proofread|tidy|shorten|condense|edit|improve|revise|rewrite)\b", writing.polish),
    (rf"{_ORDER}answer\b", answers.answer),
    (r"\b(?:jokes?|pun|comedian)\b", lambda prompt: " ".join(writing.joke(prompt))),
    (rf"{_ORDER}(?:write|draft|compose)\b", writing.draft),
]  # fmt: skip

"""Score a draft against criteria, or give a yes or no."""

import re
from dataclasses import dataclass

from course_lib.models.fake.answers import evidence
from course_lib.models.fake.criteria import Criterion, understand
from course_lib.models.fake.labels import clues
from course_lib.models.fake.numbers import to_digits
from course_lib.models.fake.prompt import Prompt
from course_lib.models.fake.vocabulary import ideas, mentioned
from course_lib.models.fake.words import as_sentence, sentences, without_denials, words

YES = {"yes", "true", "pass", "passed", "relevant", "approve", "approved", "accept", "accepted", "good", "ok"}
_USUAL_CRITERIA = "Give an example. Include a number. Give a reason. End with a next step."
# Meeting no criterion earns 4 of 10 and meeting all earns 8: the rest is for style, which no rule can judge.
_WORST, _BEST = 0.4, 0.8
_NO_ANSWER = re.compile(
    r"\b(?:do|does|did|could|can) ?n[o']?t (?:tell|know|say|answer|find|calculate|work)\b"
    r"|have no (?:rule|tool)|^error\b",
    re.I,
)
_ASKING = r"(?i)^(?:does|is|whether|true if) (?:it|the \w+) |\?$"
_JUDGING_WORDS = mentioned("true false whether message text question user customer request asks contains")


@dataclass(frozen=True)
class Verdict:
    passed: bool
    reason: str


def score(prompt: Prompt, low: float | None = None, high: float | None = None) -> tuple[float, float, str]:
    """The score, the top of its scale, and feedback on the first criterion that is not met."""
    instruction = to_digits(prompt.instruction.lower())
    scale = re.search(r"(\d+) ?(?:to|-|and) ?(\d+)|out of (\d+)", instruction)
    low = low if low is not None else int(scale[1] or 0) if scale else 0
    high = high if high is not None else int(scale[2] or scale[3]) if scale else 10
    if prompt.draft is None and prompt.context is not None:
        verdict = judge(prompt)
        return high if verdict.passed else low, high, verdict.reason
    checkable, others = _criteria(prompt)
    criteria = checkable or _criteria(Prompt(criteria=_USUAL_CRITERIA))[0]
    draft = prompt.question if prompt.draft is None else prompt.draft
    unmet = [criterion for criterion in criteria if not criterion.is_met(draft)]
    met = len(criteria) - len(unmet)
    points = high * (_WORST + (_BEST - _WORST) * met / len(criteria)) if words(draft) else low
    if each := re.search(r"(\d+) points? (?:for each|per|for every)", instruction):
        points = met * int(each[1])
    feedback = _advice(unmet[0]) if unmet else "It meets every criterion that I can check."
    return min(max(points, low), high), high, feedback + _unchecked(others)


def judge(prompt: Prompt, name: str = "", description: str = "") -> Verdict:
    """A field is judged by the criterion that its name or description states, or else by the prompt's."""
    if prompt.draft is not None:
        checkable, others = _criteria(prompt)
        if name and not set(words(name)) & YES and "the question" not in description:
            named = [criterion for criterion in checkable if mentioned(name) <= mentioned(criterion.text)]
            stated = (re.sub(_ASKING, "", text) for text in (description, " ".join(words(name))))
            if own := named or [criterion for text in stated if (criterion := understand(text))]:
                checkable, others = own[:1], []
        if checkable:
            advice = " ".join(
                _advice(criterion) for criterion in checkable if not criterion.is_met(prompt.draft)
            )
            return Verdict(
                not advice, (advice or "It meets every criterion that I can check.") + _unchecked(others)
            )
        if prompt.context is not None or prompt.question:
            return _judge_answer(prompt, prompt.draft)
    elif prompt.context is not None:
        found = bool(evidence(prompt))
        return Verdict(found, f"The context {'answers' if found else 'does not answer'} the question.")
    wanted = mentioned(f"{name} {description}".strip() or prompt.instruction) - _JUDGING_WORDS
    signs = [clue for clue in clues(without_denials(prompt.material)) if clue.terms & wanted]
    return Verdict(bool(signs), f"The text has {'words' if signs else 'no words'} that point to it.")


def _judge_answer(prompt: Prompt, answer: str) -> Verdict:
    if not words(answer) or _NO_ANSWER.search(sentences(answer)[0]):
        return Verdict(False, "It does not answer the question.")
    if prompt.context is not None:
        known = mentioned(prompt.context)
        for sentence in sentences(answer):
            missing = [idea for idea in ideas(sentence) if not idea & known]
            if len(missing) > len(ideas(sentence)) / 3 or any(min(idea).isdigit() for idea in missing):
                return Verdict(False, f"The context does not support this: {sentence}")
    said = frozenset().union(mentioned(answer), *(clue.terms for clue in clues(answer) if clue.weight >= 1))
    asked = [clue for clue in clues(prompt.question) if clue.weight >= 1]
    is_a_result = any("math" in clue.terms for clue in asked) and re.search(r"\d", answer)
    if asked and not is_a_result and not any(clue.terms & said for clue in asked):
        return Verdict(False, "It is about something else.")
    return Verdict(True, "It answers the question.")


def _criteria(prompt: Prompt) -> tuple[list[Criterion], list[str]]:
    """Those that can be checked, and the other ones."""
    bullets = re.findall(r"^\s*(?:[-*•]|\d+[.)]) (.+)", prompt.instruction, re.M)
    inline = re.findall(
        r"\b(?:must|should|whether it|only if it|if it|that it|does it) ([^.?\n]+)", prompt.instruction, re.I
    )
    stated = sentences(prompt.criteria) or bullets
    if len(stated) < 2:
        stated = [
            item
            for text in stated or inline
            for item in re.split(r"[,;] (?:and )?| and (?=\w+ (?:an?|the) )", text)
        ]
    understood = {text: understand(text) for text in stated}
    others = [
        text for text, criterion in understood.items() if not criterion and (prompt.criteria or bullets)
    ]
    return [criterion for criterion in understood.values() if criterion], others


def _advice(criterion: Criterion) -> str:
    """A criterion as an order: "mentions the price" gives "Mention the price"."""
    verb, _, rest = re.sub(r"^(?:it|the \w+) (?:must |should )?", "", criterion.text, flags=re.I).partition(
        " "
    )
    verb = {"is": "keep it", "has": "include", "does": "do"}.get(verb.lower(), re.sub(r"(?<!s)s$", "", verb))
    return as_sentence(f"{verb} {rest}")


def _unchecked(criteria: list[str]) -> str:
    return (
        f" (The fake model cannot judge: {'; '.join(text.rstrip('.') for text in criteria)}.)"
        if criteria
        else ""
    )

"""Turn a question into an arithmetic expression. Working it out is a calculator's job."""

import ast
import re

from course_lib.models.fake.numbers import NUMBER, to_digits
from course_lib.models.fake.phrases import OPERAND, reduce_phrases
from course_lib.models.fake.units import UNIT, convert
from course_lib.models.fake.vocabulary import ideas

_LONGEST_QUESTION = 400
_SYMBOLS = str.maketrans(
    {
        "×": "*",
        "·": "*",
        "÷": "/",
        "−": "-",
        "–": "-",
        "^": "**",
        "²": " squared",
        "³": " cubed",
        "√": " sqrt ",
    }
    | {"π": " pi ", "½": " 1/2", "¼": " 1/4", "¾": " 3/4", "%": " % ", "°": " ", "’": "'"}
    | dict.fromkeys("$€£¥`[]", "")
)
_MORE = "bigger|biggest|larger|largest|greater|greatest|higher|highest|longer|heavier|faster|more|maximum|max"
_LESS = "smaller|smallest|lower|lowest|shorter|lighter|slower|less|least|fewer|minimum|min"
_AMOUNT = rf"(?:{OPERAND} ?|\ban? )(?:degrees? )?({UNIT})"
_AMOUNTS = rf"(?:{_AMOUNT}(?:,? (?:and )?(?=\d))?)+"


def expression(question: str) -> str | None:
    """None unless every number in the question finds its place: no answer is better than a wrong one."""
    if len(question) > _LONGEST_QUESTION:
        return None
    text = to_digits(" ".join(question.lower().translate(_SYMBOLS).split()))
    text = re.sub(r"\b(which|this|that|each) 1\b", r"\1", text).rstrip("?.= ")
    found = _comparison(text) or _steps(text)
    if not found or re.fullmatch(rf"-?{NUMBER}|pi", found) or _is_a_name(question):
        return None
    return found


def _is_a_name(question: str) -> bool:
    """In a sentence about something else, 2023-24, 24/7 and 3-1 are not sums."""
    joined = re.search(r"\d[-/]\d", question) and not re.search(r"[+*×÷^%]|\d [-/] \d", question)
    other_words = re.sub(r"[\d\W]+", " ", question)
    about_sums = re.search(r"calculat|comput|evaluat|work out|decimal|percent|fraction", other_words, re.I)
    return bool(
        joined
        and not about_sums
        and len(re.findall(r"\d+", question)) <= 3
        and ideas(other_words)[1:]
        or joined
        and re.search(r"\b(?:happened|who|when|where)\b", question, re.I)
    )


def _comparison(text: str) -> str | None:
    if asked := re.search(rf"\b(?:is|are) (.+?) (?:({_MORE})|({_LESS})) than (.+)", text):
        sides = _sides([asked[1], asked[4]])
        if sides and re.search(r"\bhow (?:much|many)\b", text):
            return _tidy("({}) - ({})".format(*(sides if asked[2] else sides[::-1])))
        return sides and f" {'>' if asked[2] else '<'} ".join(sides) or None
    if asked := re.search(r"^(?:is|does) (.+?) (?:equal to|equals?|the same as|==?) (.+)", text):
        sides = _sides([asked[1], asked[2]])
        return " == ".join(sides) if sides else None
    if word := re.search(rf"\b(?:{_MORE}|compare|({_LESS}))\b(?!\()", text):
        options = re.split(r", (?:or |and )?|:| (?:or|and|vs\.?|versus|with) ", text.replace(word[0], ""))
        sides = _sides([option for option in options if re.search(r"\d|\bpi\b|half|third|quarter", option)])
        if sides and len(sides) > 1 and re.search(r"\b(?:which|what|compare|find)\b|^is ", text):
            if re.search(r"\b(?:or|of|between|compare|among)\b|:", text) and "left" not in text:
                return f"{'min' if word[1] else 'max'}({', '.join(sides)})"
    return None


def _sides(texts: list[str]) -> list[str] | None:
    """The things to compare, all in the first one's unit."""
    unit = re.search(_AMOUNT, texts[0]) if texts else None
    sides = [(unit and _conversion(f"{text} in {unit[2]}")) or _steps(text) for text in texts]
    return None if None in sides else [str(side) for side in sides]


def _steps(text: str) -> str | None:
    """In "add 3 and 4, then double it", each step works on the result so far."""
    result: str | None = ""
    for step in re.split(
        r",? (?:and )?then |,? and (?=(?:multiply|divide|subtract|add|double|halve)\b)", text
    ):
        step = f"[{result}] {step}" if result else step
        if not (result := _conversion(step) or _tidy(reduce_phrases(step))):
            return None
    return result


def _conversion(text: str) -> str | None:
    text = re.sub(r"\bhalf an? ", "0.5 ", re.sub(r"(\d+) and a half\b", r"\1.5", text))
    text = re.sub(r"\b(\d+/\d+)(?: of an?)? ", r"[\1] ", text)
    asked = re.search(
        rf"how many (?:degrees )?(?P<to>{UNIT})\D*?(?P<amounts>{_AMOUNTS}|(?<=per ){UNIT})", text
    )
    asked = asked or re.search(
        rf"(?P<amounts>{_AMOUNTS})\D*?\b(?:to|into|in|as|how many) (?:degrees )?(?P<to>{UNIT})", text
    )
    asked = asked or re.search(rf"\b(?P<to>{UNIT}) (?:in|for|from) (?P<amounts>{_AMOUNTS})", text)
    if not asked or re.search(r"\d", text.replace(asked["amounts"], "")):
        return None
    amounts = re.findall(_AMOUNT, asked["amounts"]) or [("", asked["amounts"])]
    parts = [convert(amount or "1", unit, asked["to"]) for amount, unit in amounts]
    return None if None in parts else _tidy(" + ".join(map(str, parts)))


def _tidy(formula: str) -> str | None:
    """The formula with only the parentheses that it needs, or None if it is not one."""
    formula = re.sub(r"(?<![\d.])0+(?=\d)", "", formula.replace("[", "(").replace("]", ")")).strip()
    try:
        tree = ast.parse(formula, mode="eval")
    except SyntaxError:
        return None
    return None if isinstance(tree.body, ast.Tuple) else ast.unparse(tree)

"""Turn a question into an arithmetic expression. Working it out is a calculator's job."""

import ast
import re

from course_lib.models.fake.numbers import NUMBER, to_digits
from course_lib.models.fake.phrases import OPERAND, reduce_phrases
from course_lib.models.fake.units import UNIT, convert
from course_lib.models.fake.vocabulary import ideas

_LONGEST_QUESTION = 400
_SYMBOLS = str.maketrans(
    {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "%": " % ", "°": " ", "’": "'"}
    | {"²": " squared", "³": " cubed", "√": " sqrt ", "π": " pi ", "½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
    | dict.fromkeys("$€£¥`[]", "")
)
_MORE = "(?:bigg|larg|great|high|long|heavi|fast)(?:er|est)|more|maximum|max"
_LESS = "(?:small|low|short|light|slow|few)(?:er|est)|less|least|minimum|min"
_AMOUNT = rf"(?:{OPERAND} ?|\ban? )(?:degrees? )?({UNIT})"
_AMOUNTS = rf"(?P<amounts>(?:{_AMOUNT}(?:,? (?:and |plus |\+ )?(?=\d))?)+|(?<=per ){UNIT})"
_TARGET = rf"(?:degrees )?(?P<target>{UNIT})"
_CONVERSIONS = [
    rf"how many {_TARGET}\D*?{_AMOUNTS}",
    rf"{_AMOUNTS}\D*?\b(?:to|into|in|as|how many) {_TARGET}",
    rf"\b{_TARGET} (?:in|for|from|equivalent of) {_AMOUNTS}",
]
_NEXT_STEP = (
    r",? (?:and )?then |, (?:all )?(?=times|divided|multiplied)"
    r"|(?:, and|,| and) (?=(?:multiply|divide|subtract|add|double|halve)\b)"
)
_ASKS_FOR_A_SUM = (
    r"[+*×÷^]|\d [-/] \d|calculat|comput|evaluat|work out|decimal| of \d|\b(?:plus|minus|times|divided)\b"
)
_ABOUT_EVENTS = r"(?:^|, )(?:who|why|where|(?:how |when )?(?:did|will|has|have|was|were))\b|happened"
_NUMBERED_NAMES = r"\b(\w*[A-Z][a-z]+) \d.*\b\1 \d"  # Python 3.12 or Python 3.13
_LONE_SHARE = rf"{NUMBER} / \d+"


def expression(question: str) -> str | None:
    """None unless every number in the question finds its place: no answer is better than a wrong one."""
    if len(question) > _LONGEST_QUESTION or _only_looks_like_one(question):
        return None
    text = question.lower().translate(_SYMBOLS)
    text = re.sub(r"\b(which|this|that|each|quick|another|easy) one\b", r"\1", " ".join(text.split()))
    text = re.sub(r"(?<=\d)k\b(?! (?:to|in)\b)", " thousand", text).rstrip("?.= ")
    text = to_digits(re.sub(r"\b\d{1,3}(?: \d{3})+\b(?!/)", lambda number: number[0].replace(" ", ""), text))
    found = _comparison(text) or _steps(text)
    if not found or re.fullmatch(rf"-?{NUMBER}|pi", found):
        return None
    only_mentioned = re.fullmatch(_LONE_SHARE, found) and len(re.findall(NUMBER, text)) < 2
    return None if only_mentioned and not re.search(r"decimal|fraction|\b" + UNIT + r"\b", text) else found


def _only_looks_like_one(question: str) -> bool:
    """In a sentence about something else, 2023-24, a rise of 3% and "the first half" are not sums."""
    if re.search(_ASKS_FOR_A_SUM, question, re.I):
        return False
    if re.search(_ABOUT_EVENTS, question, re.I) or re.search(_NUMBERED_NAMES, question):
        return True
    if re.search(rf"\b(?:{_MORE}|{_LESS}|percent|{UNIT})\b|%", question, re.I):
        return False
    if len(re.findall(r"\d+", question)) > 3 or not re.search(r"\d[-/]\d", question):
        return False
    return len(ideas(re.sub(r"[\d\W]+", " ", question))) > 1


def _comparison(text: str) -> str | None:
    if asked := re.search(rf"(?:^|[,:] )(?:is|are) (.+?) (?:({_MORE})|{_LESS}) than (.+)", text):
        return f" {'>' if asked[2] else '<'} ".join(_sides([asked[1], asked[3]]))
    if asked := re.search(r"^(?:is|does) (.+?) (?:equal to|equals?|the same as|==?) (.+)", text):
        return " == ".join(_sides([asked[1], asked[2]]))
    word = re.search(rf"\b(?:{_MORE}|compare|({_LESS}))\b(?![(]| than)", text)
    if word and re.search(
        r"\bwhich\b| or |compare|(?:est|er|max|min|mum) (?:number )?(?:of|among|in)\b", text
    ):
        options = re.split(r", (?:or |and )?|:| (?:or|and|vs\.?|versus|with) ", text.replace(word[0], ""))
        sides = _sides([option for option in options if re.search(r"\d|\bpi\b|half|third|quarter", option)])
        if len(sides) > 1:
            return f"{'min' if word[1] else 'max'}({', '.join(sides)})"
    return None


def _sides(texts: list[str]) -> list[str]:
    """The things to compare, all in the first one's unit. Empty if one of them is no quantity."""
    unit = re.search(_AMOUNT, texts[0]) if texts else None
    sides = [(unit and _conversion(f"{text} in {unit[2]}")) or _steps(text) or "" for text in texts]
    return sides if all(sides) else []


def _steps(text: str) -> str | None:
    """In "add 3 and 4, then double it", each step works on the result so far."""
    result = None
    for step in re.split(_NEXT_STEP, text):
        if result is None and not re.search(r"\d", step) and step != text:
            continue
        step = f"[{result}] {step}" if result else step
        if not (result := _conversion(step) or _tidy(reduce_phrases(_in_one_unit(step)))):
            return None
    return result


def _in_one_unit(text: str) -> str:
    """In "5 km + 300 m", the metres become kilometres."""

    def converted(pair: re.Match[str]) -> str:
        second = convert(pair[4], pair[5], pair[2])
        return f"{pair[1]} {pair[3]} [{second.replace('[', '(').replace(']', ')')}]" if second else pair[0]

    return re.sub(rf"{OPERAND} ?({UNIT}) (\+|-|plus|minus) {OPERAND} ?({UNIT})", converted, text)


def _conversion(text: str) -> str | None:
    text = re.sub(r"\bhalf an? ", "0.5 ", re.sub(r"(\d+) and a half\b", r"\1.5", text))
    text = re.sub(r"\b(\d+/\d+)(?: of an?)? ", r"[\1] ", text)
    asked = next(filter(None, (re.search(pattern, text) for pattern in _CONVERSIONS)), None)
    if not asked or re.search(r"\d", text.replace(asked["amounts"], "")):
        return None
    amounts = re.findall(_AMOUNT, asked["amounts"]) or [("", asked["amounts"])]
    parts = [convert(amount or "1", unit, asked["target"]) or "" for amount, unit in amounts]
    return _tidy(" + ".join(parts)) if all(parts) else None


def _tidy(formula: str) -> str | None:
    """The formula with only the parentheses that it needs, or None if it is not one."""
    formula = re.sub(r"(?<![\d.])0+(?=\d)", "", formula.replace("[", "(").replace("]", ")")).strip()
    try:
        tree = ast.parse(formula, mode="eval").body
    except SyntaxError:
        return None
    # Two operands with nothing between them can read as a call, "(1 + 2) (3)".
    calls = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    is_formula = not isinstance(tree, ast.Tuple) and all(isinstance(name, ast.Name) for name in calls)
    return ast.unparse(tree) if is_formula else None

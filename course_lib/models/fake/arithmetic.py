"""Write a question as an arithmetic expression, if every word of it is part of one."""

import ast
import re
import tomllib
from functools import lru_cache

from course_lib.models.fake.numbers import NUMBER, to_digits
from course_lib.settings import DATA

_LONGEST_QUESTION = 400
_SYMBOLS = str.maketrans(
    {"×": "*", "÷": "/", "−": "-", "^": "**", "°": " ", "’": "'", "²": " squared", "³": " cubed", "π": "pi"}
    | {"√": "square root of "}
    | dict.fromkeys("$€£`", "")
)
# The words around a sum, which add nothing to it.
_FRAME = (
    r"^(?:(?:please|hi|hello|and|now|(?:can|could) you|tell me|what is|what's|whats|what|how much is|find"
    r"|calculate|compute|evaluate|work out|convert)\b[ ,:!]*)+|(?:,? (?:please|for me|is|as a decimal))+$"
)
_FUNCTIONS = r"sqrt|abs|round|floor|ceil|exp|log10|log|factorial|gcd|lcm|min|max"
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_OPERATORS = {"+": "plus", "-": "minus|negative", "*": "times|multiplied by|x", "/": "divided by|over"}

# Phrases within a formula, those that bind most tightly first. N is a number or a phrase already read.
_N = rf"((?:^-)?(?<![\w.]){NUMBER}|\[[^\[\]]*\]|(?<!\w)\([^()\[\]]*\)|\bpi\b)"
_PHRASES = {
    r"(?<![\w/*.])(\d+/\d+)(?![\d/.]| ?\*\*)": "{}",
    "negative N": "-{}",
    "N squared": "{} ** 2",
    "N cubed": "{} ** 3",
    "N (?:raised )?to (?:power (?:of )?N|N(?:st|nd|rd|th)(?: power)?)": "{} ** {}",
    "N factorial|factorial of N|^N!$": "factorial({})",
    "square root of N": "sqrt({})",
    "cube root of N": "{} ** (1 / 3)",
    "N ?% of N(?! ?%)": "{} / 100 * {}",
    r"(\[[^\[\]/]*/[^\[\]]*\]) of N(?! ?%)": "{} * {}",
    "(?:double|twice) N": "2 * {}",
    "N mod(?:ulo)? N": "{} % {}",
}
# Whole requests. X is any formula.
_REQUESTS = {
    "add X to X": "{0} + {1}",
    "subtract X from X": "{1} - {0}",
    "multiply X (?:by|and) X": "{0} * {1}",
    "divide X by X": "{0} / {1}",
    "round X to X decimal places?": "round({0}, {1})",
    "difference between X and X": "abs({0} - {1})",
    "remainder (?:of|when) X (?:is )?divided by X": "{0} % {1}",
    "(?:increase X|X increased) by X ?%": "{0} * (1 + {1} / 100)",
    "(?:(?:decrease|reduce) X|X (?:decreased|reduced)) by X ?%": "{0} * (1 - {1} / 100)",
    "X ?% off X": "{1} * (1 - {0} / 100)",
    "% of X is X": "{1} / {0} * 100",
    "X (?:is what|as a) % of X|X out of X as a %": "{0} / {1} * 100",
    "% (?:change|increase) from X to X": "({1} - {0}) / {0} * 100",
    "is X (?:bigger|larger|greater|more) than X": "{0} > {1}",
    "is X (?:smaller|less) than X": "{0} < {1}",
    "is X equal to X": "{0} == {1}",
}
_LISTS = {
    "sum of|total of|add(?: up)?": (" + ", "{items}"),
    "product of": (" * ", "{items}"),
    "average of|mean of": (" + ", "({items}) / {count}"),
    "(?:which (?:number )?is )?(?:bigg|larg|great)(?:er|est)(?: of)?[,:]?": (", ", "max({items})"),
    "(?:which (?:number )?is )?small(?:er|est)(?: of)?[,:]?": (", ", "min({items})"),
}

# Each name of a unit gives what it measures and its size.
_UNITS = {
    name + plural: (measure, size)
    for plural in ("es", "s", "")
    for measure, sizes in tomllib.loads((DATA / "units.toml").read_text(encoding="utf-8")).items()
    for spellings, size in sizes.items()
    for name in spellings.split(", ")
}
_AMOUNT = rf"(?P<amount>-?{NUMBER}|an?) ?(?P<source>[a-z/ ]+)"
_CONVERSIONS = [
    rf"{_AMOUNT} (?:to|in|into) (?P<target>[a-z/ ]+)",
    rf"how many (?P<target>[a-z/ ]+?) (?:(?:are|is|there|in) )+{_AMOUNT}",
]
_TO_CELSIUS = {"C": "{}", "F": "({} - 32) * 5 / 9", "K": "({} - 273.15)"}
_FROM_CELSIUS = {"C": "{}", "F": "{} * 9 / 5 + 32", "K": "{} + 273.15"}


@lru_cache(maxsize=256)
def expression(question: str) -> str | None:
    """None if a word is left over. A story about numbers is not a sum: no rule can know what it means."""
    if len(question) > _LONGEST_QUESTION or len(set(question) & set("$€£")) > 1 or "[" in question:
        return None
    text = to_digits(" ".join(question.lower().translate(_SYMBOLS).split()).rstrip("?.= "))
    text = re.sub(r"\bper ?cent(?:age)?\b", "%", re.sub(r"\b(?:the|degrees?) ", "", text))
    text = re.sub(
        rf"\b(?:(\d+)[ -]|a |(?=half))({'|'.join(_PARTS)})s?(?= of)",
        lambda part: f"{part[1] or 1}/{_PARTS[part[2]]}",
        text,
    )
    first, *steps = re.split(r",? (?:and )?then ", re.sub(_FRAME, "", text))
    found = _conversion(first) or _request(first)
    for step in steps:  # "then multiply by 2" works on the result so far
        step = re.sub(r"^(multiply|divide)(?: it| that| result)? by", rf"\1 ({found}) by", step)
        step = {"add": f"{step} to ({found})", "subtract": f"{step} from ({found})"}.get(
            step.split(" ")[0], step
        )
        found = _request(step) if found and f"({found})" in step else None
    return found if found and not re.fullmatch(rf"-?{NUMBER}|pi", found) else None


def _request(text: str) -> str | None:
    for pattern, template in _REQUESTS.items():
        if found := re.fullmatch(pattern.replace("X", "(.+?)"), text):
            sides = [_formula(side) for side in found.groups() if side]
            if all(sides):
                return _tidy(template.format(*(f"({side})" for side in sides)))
    for opening, (joint, template) in _LISTS.items():
        if found := re.fullmatch(f"(?:{opening}) (.+)", text):
            items = [_formula(item) for item in re.split(r",? (?:and|or) |, ", found[1])]
            if len(items) > 1 and all(items):
                return _tidy(template.format(items=joint.join(f"({i})" for i in items), count=len(items)))
    return _formula(text)


def _formula(text: str) -> str | None:
    before = None
    while text != before:
        before = text
        for pattern, template in _PHRASES.items():
            # Square brackets mark what has been read, and no phrase looks inside them again.
            if found := re.search(rf"(?![^\[]*\])(?:{pattern.replace('N', _N)})", text):
                operands = (f"({operand.strip('[]')})" for operand in found.groups() if operand)
                text = f"{text[: found.start()]}[{template.format(*operands)}]{text[found.end() :]}"
                break
    for symbol, spoken in _OPERATORS.items():
        text = re.sub(rf"(?<![a-z])(?:{spoken})(?![a-z])", symbol, text)
    left_over = re.search(
        r"[^-+*/%<>=!()\[\], ]|% ?[-+]", re.sub(rf"(?:{_FUNCTIONS})\(|{NUMBER}|pi", "", text)
    )
    return None if left_over else _tidy(text.replace("[", "(").replace("]", ")"))


def _conversion(text: str) -> str | None:
    asked = next(filter(None, (re.fullmatch(pattern, text) for pattern in _CONVERSIONS)), None)
    if not asked or not {asked["source"], asked["target"]} <= _UNITS.keys():
        return None
    amount = "1" if asked["amount"].isalpha() else asked["amount"]
    (measure, size), (target_measure, target_size) = _UNITS[asked["source"]], _UNITS[asked["target"]]
    if measure != target_measure:
        return None
    if measure == "temperature":
        return _FROM_CELSIUS[target_size].format(_TO_CELSIUS[size].format(amount))
    for operator, ratio in (("*", size / target_size), ("/", target_size / size)):
        if ratio >= 1 and float(f"{ratio:.10g}") == float(f"{ratio:.14g}"):
            return f"{amount} {operator} {ratio:.10g}"
    return f"{amount} * {size} / {target_size}"


def _tidy(formula: str) -> str | None:
    """The formula with only the parentheses that it needs, or None if it is not one."""
    if re.search(r"(?<!log1)[\d)] *\(", formula):  # Python would read "2 (3)" as a call
        return None
    try:
        tree = ast.parse(formula.strip(), mode="eval").body
    except SyntaxError:
        return None
    return None if any(isinstance(node, ast.Tuple) for node in ast.walk(tree)) else ast.unparse(tree)

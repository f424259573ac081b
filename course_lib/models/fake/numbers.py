"""Turn numbers as people write them into plain digits."""

import re
from decimal import Decimal

NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"

_BELOW_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_BELOW_TWENTY.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}

_SMALL, _SCALE = "|".join(_VALUES), "|".join(_SCALES)
_DIGIT = "|".join(_BELOW_TWENTY.split()[:10])
_UNDER_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_DIGIT})|{_SMALL})\b"
_SCALED = rf"(?:{_UNDER_100}|{NUMBER}|an?)(?: (?:{_SCALE})\b)+"
_SPOKEN = re.compile(
    rf"\b(?:{_SCALED}(?:,? (?:and )?(?!an? |\d){_SCALED})*(?: (?:and )?{_UNDER_100})?|{_UNDER_100})"
    rf"(?P<decimals> point(?: (?:{_DIGIT})\b)+)?",
    re.I,
)


def to_digits(text: str) -> str:
    """Write "two hundred and five" as 205, "1,250" as 1250 and "1.5 million" as 1500000."""
    text = re.sub(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)", lambda number: number[0].replace(",", ""), text)
    text = re.sub(r"(?<![\w.)])\.(?=\d)", "0.", text)
    text = re.sub(r"(?<=\d) point (?=\d)", ".", text)
    return _SPOKEN.sub(_value, text)


def _value(spoken: re.Match[str]) -> str:
    whole, _, decimals = spoken[0].lower().partition(" point ")
    total = group = Decimal(0)
    for word in re.findall(rf"{NUMBER}|[a-z]+", whole):
        if word not in _SCALES:
            group += Decimal(word) if word[0].isdigit() else _VALUES.get(word, word in ("a", "an"))
        elif _SCALES[word] < 1000:
            group *= _SCALES[word]
        else:
            total, group = total + group * _SCALES[word], Decimal(0)
    digits = "".join(str(_VALUES[word]) for word in decimals.split())
    return f"{(total + group).normalize():f}" + (f".{digits}" if digits else "")

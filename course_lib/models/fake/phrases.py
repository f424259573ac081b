"""The English phrases of arithmetic, and the formula that each stands for."""

import re

from course_lib.models.fake.numbers import NUMBER

# A number, or a formula that an earlier rule has put in square brackets.
OPERAND = rf"((?:(?<![\w)\]] )(?<![\w)\]])-|(?<=[a-z] )-)?(?<![\w.]){NUMBER}(?!\.?\d)|\[[^\[\]]*\]|\bpi\b)"
_ORDINALS = "half third quarter fifth sixth seventh eighth ninth tenth"
_NTH = {word: n for n, word in enumerate(_ORDINALS.split(), 2)} | {"halve": 2, "fourth": 4}
_DOWN = r"(?:decreas|reduc|discount|lower|drop|fall|fell|cut|down|off|less|sale)\w*"
_UP = r"(?:increas|rais|rise|rose|grow|grew|up|plus|add|markup|more|with|including|after)\w*"

# In a phrase, N is an operand and ~ is any words without one. The first rule that fits is applied first.
_PHRASES = [
    (r"\b(?:negative) N|(?:^|(?<=\bis )|(?<=\bof )|(?<=\bby )|(?<=times )|(?<=plus ))minus N", "-{0}{1}"),
    (r"\b(sqrt|abs|round|log|log10|log2|ln|factorial|exp|floor|ceil|gcd|lcm|max|min|sin|cos|tan)\(([^()a-z]+)\)", "{0}({1})"),
    (r"\(((?:[-+*/\d. ]|\[[^\[\]]*\])+)\)", "{0}"),
    (r"N and (?=\[1/|\[\d/)(\[\d/\d+\])|\b(\d+) (\d/\d+)", "{0}{2} + {1}{3}"),
    (r"(?<![/*\d.])(\d+/\d+)(?= of\b| as\b| to a\b| divided| over)", "{0}"),
    (r"N ?!(?!=)|N factorial|factorial of N", "factorial({0}{1}{2})"),
    (r"(?:square root|sqrt)(?: of)? N", "sqrt({0})"),
    (r"(?:cube|cubic|cubed) root of N", "{0} ** (1/3)"),
    (r"N(?:st|nd|rd|th) root of N", "{1} ** (1/{0})"),
    (r"N(?:st|nd|rd|th) power of N", "{1} ** {0}"),
    (r"N,? (?:squared|square (?:it|that|the result))|square (?:of )?N", "({0}{1}) ** 2"),
    (r"N,? (?:cubed|cube (?:it|that|the result))|cube (?:of )?N", "({0}{1}) ** 3"),
    (r"N (?:raised )?to (?:the )?(?:power (?:of )?)N|N (?:raised to(?: the)?|to the) N(?:st|nd|rd|th)?", "({0}{2}) ** {1}{3}"),
    (r"log(?:arithm)?(?: to)?(?: the)? base N of N", "log({1}, {0})"),
    (r"(?:natural log(?:arithm)?|ln)(?: of)? N", "log({0})"),
    (r"\blog(?:arithm|10)?(?: of)? N", "log10({0})"),
    (r"absolute value of N", "abs({0})"),
    (r"(?:gcd|hcf|(?:greatest|highest) common \w+) of N and N", "gcd({0}, {1})"),
    (r"(?:lcm|(?:least|lowest) common multiple) of N and N", "lcm({0}, {1})"),
    (r"remainder ~N ~(?:divided by|by|/) N|N ?(?:mod|modulo|%) ?N", "{0}{2} % {1}{3}"),
    (r"N is (?:divisible by|a multiple of) N|is N (?:divisible by|a multiple of) N", "{0}{2} % {1}{3} == 0"),
    (r"(?:%|percentage) ~from N ~to N|from N ~to N(?=~(?:%|percentage))", "({1}{3} - {0}{2}) / {0}{2} * 100"),
    (r"what (?:%|percentage) of N ~(?:is|are) N", "{1} / {0} * 100"),
    (r"N ~(?:what|as a) (?:%|percentage) of N", "{0} / {1} * 100"),
    (r"(?:%|percentage) ~N ~out of N|N ~out of N(?=~(?:%|percentage))", "{0}{2} / {1}{3} * 100"),
    (r"N (?:as|to|into|in) (?:a )?(?:%|percentage)", "{0} * 100"),
    (r"N is N % of what", "{0} / ({1} / 100)"),
    (r"N % of (?:what|a number)~is N", "{1} / ({0} / 100)"),
    (r"(?=.*compound)~N ~N % ~N years", "{0} * (1 + {1} / 100) ** {2}"),
    (r"interest ~N ~N % ~N years", "{0} * {1} / 100 * {2}"),
    (r"N % of (?:an? |the |my )?N", "{0} / 100 * {1}"),
    (r"(?=.*(?:save|saving|is the (?:tip|tax|discount)))~(?:N % ~N|N ~N %)", "{0}{3} / 100 * {1}{2}"),
    (rf"N ~(?:\b{_DOWN}|\bminus|-) ~N %|\b{_DOWN} ~N ~by N %|N ~N % {_DOWN}", "{0}{2}{4} * (1 - {1}{3}{5} / 100)"),
    (rf"N % {_DOWN} ~N", "{1} * (1 - {0} / 100)"),
    (rf"N ~(?:\b{_UP}|\+) ~N %|\b{_UP} ~N ~by N %|N ~N % (?:increase|raise|rise)", "{0}{2}{4} * (1 + {1}{3}{5} / 100)"),
    (r"add ~N % ~to ~N|N % (?:more|higher|increase) ~N", "{1}{3} * (1 + {0}{2} / 100)"),
    (r"N % ~\b(?:on|of|for) ~N|\b(?:tip|tax|vat) ~N ~N %", "{0}{3} / 100 * {1}{2}"),
    (r"N %", "{0} / 100"),
    (r"(\[[^\[\]]*/[^\[\]]*\]) (?:of )?N", "{0} * {1}"),
    (r"(?:double|twice) N|N,? (?:doubled|double (?:it|that|the result))", "2 * {0}{1}"),
    (r"(?:triple|thrice) N|N,? (?:tripled|triple (?:it|that|the result))", "3 * {0}{1}"),
    (r"halve N|N,? (?:halved|halve (?:it|that|the result))", "{0}{1} / 2"),
    (r"difference (?:between|of) N ~and N", "abs({0} - {1})"),
    (r"(?:subtract|take|deduct)(?: away)? N (?:away )?from N|N (?:less than|fewer than|subtracted from) N", "{1}{3} - {0}{2}"),
    (r"(?:add N to|N more than) N|(?:increase|raise) N by N", "{0}{1}{3} + {2}{4}"),
    (r"(?:decrease|reduce) N by N", "{0} - {1}"),
    (r"multiply N (?:by|with) N", "{0} * {1}"),
    (r"times (?:does|can|will) N (?:go|fit) in(?:to)? N", "{1} / {0}"),
    (r"(?:divide|split|share|quotient of|ratio of) ~N ~\b(?:by|between|among|amongst|into|and|to|across) N", "{0} / {1}"),
    (r"N ~\b(?:split|shared?|divided?)\b~N|(?:divide|split|share) ~N N(?= ways)", "{0}{2} / {1}{3}"),
    (r"N ~(?:split|share)\w* ~N", "{1} / {0}"),
    (r"round N to N (?:decimal|place|dp)", "round({0}, {1})"),
    (r"round N(?= to the nearest (?:whole|integer)|$)", "round({0})"),
    (r"area of a circle ~radius ~N", "pi * {0} ** 2"),
    (r"circumference ~radius ~N", "2 * pi * {0}"),
    (r"area of a (?:rectangle|room|field|garden|floor)~N ~N|area ~N ~by N", "{0}{2} * {1}{3}"),
    (r"N ~\bin N (?:hours?|minutes?|seconds?)(?=~speed)|speed ~N ~\bin N", "{0}{2} / {1}{3}"),
    (r"N ~\b(?:at|for|of|cost|costing|with) N ~\b(?:each|apiece|per)\b|N ~\b(?:each|per|mph|km/h|an? (?:hour|day|week|month))\b~N", "{0}{2} * {1}{3}"),
    (r"\b(?:each|1) \w+ (?:costs?|holds?|has|weighs?) N~N|N (?:boxes|packs|bags|rows|groups|lots|sets) of N", "{0}{2} * {1}{3}"),
]  # fmt: skip
_LISTS = {"sum|total|add(?: up| together)?": " + ", "product|multiply": " * ", "average|mean": " + "}
_OPERATORS = {
    r"times|multipl(?:y|ied)(?: it| that| the result)? by|x": "*",
    r"divided?(?: it| that| the result)? by|over|out of": "/",
    r"plus|add(?:ed to)?|increased by|(?:buy|buys|bought|gets?|got|gains?|finds?|found|earns?)(?: another)?": "+",
    r"minus|subtract|less|take away|decreased by|reduced by|eats?|ate|loses?|lost|spends?|spent|sells?|sold"
    r"|(?:gives?|gave)(?: away)?": "-",
}
_OUTSIDE_BRACKETS = r"(?![^\[]*\])(?:{})"
_RULES = [
    (re.compile(_OUTSIDE_BRACKETS.format(phrase.replace("N", OPERAND).replace("~", r"[^\d\[\]]*?"))), formula)
    for phrase, formula in _PHRASES
]


def reduce_phrases(text: str) -> str:
    """Replace each phrase by its formula, and drop the words that are left."""
    text = _fractions(re.sub(r"\bper ?cent\b", "%", text))
    text = re.sub(r"(?<=\d)x(?=\d)|(?<=[\d)])(?=\()(?<!log10)(?<!log2)", " * ", text)
    while (shorter := _apply_one(text)) != text:
        text = shorter
    for phrase, symbol in _OPERATORS.items():
        text = re.sub(
            rf"([\d\]][^\d\[\]]*?)\b(?:{phrase}) (?=(?:the )?(?:[-\d\[(]|pi\b))", rf"\1 {symbol} ", text
        )
    kept = re.findall(
        rf"\[[^\[\]]*\]|\bpi\b|{NUMBER}|(?<![a-z])-|-(?![a-z])(?<![a-z]-)|[<>=!]=|\*\*|//|[+*/()<>]", text
    )
    return " ".join(kept)


def _fractions(text: str) -> str:
    def fraction(spoken: re.Match[str]) -> str:
        return f"[{spoken[1] or 1}/{_NTH[spoken[2]]}]"

    nth = "|".join(_NTH)
    text = re.sub(
        rf"\b({nth})(?= root| power)|(?<=to the )({nth})\b", lambda word: f"{_NTH[word[0]]}th", text
    )
    return re.sub(rf"\b(?:(\d+)[ -]|an? |(?=half))({nth})s?\b", fraction, text)


def _apply_one(text: str) -> str:
    for pattern, formula in _RULES:
        if found := pattern.search(text):
            return _replace(found, formula.format(*found.groups("")))
    for words, operator in _LISTS.items():
        if found := re.search(rf"\b(?:{words})(?: of)?:? ({OPERAND}(?:(?:,? and |, ?| ){OPERAND})+)", text):
            items = re.findall(OPERAND, found[1])
            formula = operator.join(items)
            return _replace(found, f"({formula}) / {len(items)}" if "mean" in words else formula)
    return text


def _replace(found: re.Match[str], formula: str) -> str:
    inner = formula.replace("[", "(").replace("]", ")")
    return f"{found.string[: found.start()]}[{inner}]{found.string[found.end() :]}"

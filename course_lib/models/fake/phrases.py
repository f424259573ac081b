"""The English phrases of arithmetic, and the formula that each stands for."""

import re

from course_lib.models.fake.numbers import NUMBER

# A minus belongs to a number unless something stands before it to subtract from.
_SIGN = r"(?:(?<![\w)\]%] )(?<![\w)\]%])-|(?<=[a-z] )-)?"
# A number, or a formula that an earlier rule has put in square brackets.
OPERAND = rf"({_SIGN}(?<![\w.]){NUMBER}(?!\.?\d)|\[[^\[\]]*\]|\bpi\b)"
_ORDINALS = "half third quarter fifth sixth seventh eighth ninth tenth"
_NTH = {word: n for n, word in enumerate(_ORDINALS.split(), 2)} | {"fourth": 4}

# The shorthand of the phrases below.
_SHORTHAND = {
    "DOWN": r"\b(?:(?:decreas|reduc|discount|lower|drop|fall)\w*|fell|cuts?|down|off|less|sale|minus)\b",
    "UP": r"\b(?:increas|rais|rise|rose|grow|grew|up|plus|add|markup|more|higher|with|including|after)\w*",
    # The earlier amount is what is asked for, not what is given.
    "BEFORE": r"^(?=.*\b(?:after|including|includes)\b)(?=.*\b(?:what|how much|find)\b[^\d.?]*"
    r"\b(?:original|before|without|excluding)\b(?!(?: \w+)? (?:is|was|of) \d))",
    "SHARE": r"(\[\d/\d+\])",
    "IT": r"(?:it|that|the result)",
    "TH": r"(?:st|nd|rd|th)",
    "RATE": r"\b(?:each|apiece|per|mph|km/h|an? (?:hour|day|week|month|year))\b",
    "N": OPERAND,
    "~": r"[^\d\[\]]*?",  # any words without an operand
}
# The first formula with a phrase that fits is applied first. {0} is that phrase's first operand.
_PHRASES: list[tuple[str, ...]] = [
    ("-{0}", "negative N", r"(?:^|(?<=\b(?:is|of|by) )|(?<=times )|(?<=plus ))minus N"),
    ("{0}({1})", r"\b(sqrt|abs|round|log|log10|factorial|exp|floor|ceil|gcd|lcm|max|min)\(([^()a-z]+)\)"),
    ("{0}", r"\(((?:[-+*/\d. ]|\[[^\[\]]*\])+)\)"),
    ("{0} + {1}", r"(?<!of )(?<!add )\b(\d+) and (\[\d/\d+\])", r"\b(\d+) (\d/\d+)"),
    ("{0}", r"(?<![/*\d.])(\d+/\d+)(?= (?:of|as|to a|divided|over|squared)\b)", r"(?<=by )(\d+/\d+)"),
    # Powers and functions
    (
        "factorial({0})",
        r"(?:^|(?<=is )|(?<=[-+*/(] )|(?<=[-+*/(])|(?<=calculate ))N!(?![=!])",
        "N factorial",
        "factorial of N",
    ),
    ("sqrt({0})", r"(?:square root|sqrt)(?: of)? N"),
    ("{0} ** (1/3)", r"(?:cube|cubic|cubed) root of N"),
    ("{1} ** (1/{0})", "NTH root of N"),
    ("{1} ** {0}", "NTH power of N"),
    ("({0}) ** 2", "N,? (?:squared|square IT)", r"\bsquare (?:of )?N", "area of a square ~N"),
    ("({0}) ** 3", "N,? (?:cubed|cube IT)", r"\bcube (?:of )?N"),
    (
        "({0}) ** {1}",
        "N (?:raised )?to (?:the )?power (?:of )?N",
        "N (?:raised to|raised to the|to the) N(?:TH power|TH)?",
    ),
    ("log({1}, {0})", r"log(?:arithm)?(?: to)?(?: the)? base N of N"),
    ("log({0})", r"(?:natural log(?:arithm)?|\bln)(?: of)? ?N"),
    ("log10({0})", r"\blog(?:arithm|10)?(?: of)? N"),
    ("abs({0})", "absolute value of N"),
    ("gcd({0}, {1})", r"(?:gcd|hcf|(?:greatest|highest) common \w+) of N and N"),
    ("lcm({0}, {1})", "(?:lcm|(?:least|lowest) common multiple) of N and N"),
    (
        "{0} % {1}",
        "remainder ~N ~(?:by|/) ?N",
        "N ~remainder (?:when|if|on) ~divi~by N",
        r"(?:divide |(?=[\d.]+ (?:is )?(?:divided|/)))N ~(?:by|/) ?N~\b(?:give|find|what(?: is|'s)) the remainder\W*$",
        "N ?(?:mod|modulo|%) ?(?!-)N",
    ),
    ("{0} % {1} == 0", "N (?:is )?(?:divisible by|a multiple of) N"),
    # Percentages
    ("({0} - {1}) / {0} * 100", r"^(?!.*change)(?=.*DOWN)(?=.*(?<!\d )%)~from ~N ~to N~$"),
    ("({1} - {0}) / {0} * 100", r"(?<!\d )% ~from ~N ~to N", r"from N ~to N~(?<!\d )%"),
    ("{1} / {0} * 100", "what % of N ~(?:is|are) N"),
    ("{0} / {1} * 100", "N ~(?:what|as a) % of N", r"(?<!\d )% ~N ~of N", r"N ~out of N~(?<!\d )%"),
    ("{0} * 100", "N (?:as|to|into|in) (?:a )?%"),
    ("{0} / ({1} / 100)", "N is N % of what"),
    ("{1} / ({0} / 100)", "N % of (?:what|a number)~is N"),
    ("{0} / (1 - {1} / 100)", "BEFORE(?=.*DOWN)~N(?! %)~N %"),
    ("{1} / (1 - {0} / 100)", "BEFORE(?=.*DOWN)~N % ~N"),
    ("{0} / (1 + {1} / 100)", "BEFORE~N(?! %)~N %"),
    ("{1} / (1 + {0} / 100)", "BEFORE~N % ~N"),
    ("{0} * (1 + {1} / 100) ** {2}", "^(?=.*compound)~N ~N % ~N years"),
    ("{0} * {1} / 100 * {2}", "interest ~N ~N % ~N years"),
    (
        "{0} / 100 * {1}",
        "N % of (?:an? |the |my )?N",
        "^(?=.*(?:sav[ei]|is the (?:tip|tax|discount)\\b))~N % ~N",
    ),
    ("{1} / 100 * {0}", "^(?=.*(?:sav[ei]|is the (?:tip|tax|discount)\\b))~N ~N %"),
    ("{0} * (1 - {1} / 100)", "N~(?:DOWN|-) ?~N %", "DOWN ~N ~by N %", "N[.,]? ~N % DOWN"),
    ("{1} * (1 - {0} / 100)", "N % DOWN ~N", r"^(?=.*\b(?:subtract|deduct|take))~N % ~(?:from|off) ~N"),
    ("{0} * (1 + {1} / 100)", r"N~(?:UP|\+) ?~N %", "UP ~N ~by N %", "N ~N % UP"),
    ("{1} * (1 + {0} / 100)", "add ~N % ~to ~N", "N % UP ~N", "N % ~added to ~N", "^(?=.*total)~N % ~N"),
    ("{1} * (1 + {0} / 100)", "UP (?:by )?N % from N"),
    ("{1} * (1 - {0} / 100)", "DOWN (?:by )?N % from N"),
    ("{0} / 100 * {1}", r"N % ~\b(?:on|of|for) ~N"),
    ("{1} / 100 * {0}", r"\b(?:tip|tax|vat) ~N ~N %"),
    ("{0} / 100", "N %"),
    ("{0} * (1 - {1})", "DOWN ~N ~by SHARE", "N ~DOWN by SHARE"),
    ("{0} * (1 + {1})", "UP ~N ~by SHARE", "N ~UP by SHARE"),
    # The four operations
    ("{0} * {1}", r"(\[[^\[\]]*/[^\[\]]*\]) (?:of )?N", "multiply N (?:by|with) N", "N times as \\w+ as N"),
    ("2 * {0}", "(?:double|twice) N", "N,? (?:doubled|double IT)"),
    ("3 * {0}", "(?:triple|thrice) N", "N,? (?:tripled|triple IT)"),
    ("{0} / 2", "halve N", "N,? (?:halved|halve IT)"),
    ("abs({0} - {1})", "difference (?:between|of) N ~and N", r"how (?:much|many) \w+ is N ~than N"),
    (
        "{1} - {0}",
        "(?:subtract|take|deduct)(?: away)? N (?:away )?from N",
        "N (?:less than|fewer than|subtracted from) N",
    ),
    (
        "{0} + {1}",
        "add N to N",
        "N more than N",
        "(?:increase|raise) N by N",
        "N and N (?:added|add up|together|make)",
    ),
    ("{0} - {1}", "(?:decrease|reduce) N by N"),
    (
        "{1} / {0}",
        "times (?:does|can|will) N (?:go|fit) in(?:to)? N",
        r"N (?:people|friends)~(?:split|share)~N",
    ),
    (
        "{0} / {1}",
        r"(?:divide|split|share|quotient of|ratio of) ~N ~\b(?:by|between|among|into|and|to|across) N",
        r"N ~\b(?:split|shared?|divided?)\b~\b(?:between|among|amongst|into|across) N",
        r"(?:divide|split|share) ~N N(?= ways)",
    ),
    ("round({0}, {1})", "round N to N (?:decimal|place|dp)"),
    ("round({0})", "round N(?= to the nearest (?:whole|integer)|$)"),
    # Small stories
    ("pi * {0} ** 2", "area of a circle ~radius ~N"),
    ("2 * pi * {0}", "circumference ~radius ~N"),
    ("{0} * {1}", "area of a (?:rectangle|room|field|garden|floor)~N ~N", "area ~N ~by N"),
    ("{0} / {1}", r"N ~\bin N(?= (?:hour|minute|second)~(?:speed|fast))", r"speed ~N ~\bin N"),
    ("{1} / {0} * {2}", r"N \w+ costs? N~how much ~N"),
    ("{1} / {0}", r"N \w+ costs? N~how much ~each"),
    ("{0} / 12", r"N (?:\w+ )?(?:a|per) year~(?:a|per|each) month"),
    ("{0} * 12", r"N (?:\w+ )?(?:a|per) month~(?:a|per|each) year"),
    ("{0} / {1}", r"^(?=.*how long)~N ~\bat N(?= ?~RATE)"),
    (
        "{0} * {1}",
        r"N ~\b(?:at|for|of|cost|costing|with) N(?= ~RATE)",
        r"N ~RATE~\b(?:for|in|are|is|do|of|over|after|buy) N",
        r"\b(?:each|an?) \w+ (?:costs?|holds?|has|weighs?) N~how (?:much|many) ~N",
        "N (?:boxes|packs|bags|rows|groups|lots|sets) (?:of|with) N",
    ),
]
_LISTS = {"sum|total|add(?: up| together)?": " + ", "product|multiply": " * ", "average|mean": " + "}
_OPERATORS = {
    "*": "times|multipl(?:y|ied)(?: IT)? by|x",
    "/": "divided?(?: IT)? by|over|out of",
    "+": "plus|add|added to|increased by|(?:buys?|bought|gets?|got|gains?|finds?|found|earns?)(?: another)?",
    "-": "minus|subtract|less|take away|(?:decreased|reduced) by|eats?|ate|loses?|lost"
    "|spends?|spent|sells?|sold|(?:gives?|gave)(?: away)?",
}
# If one of these is left over, the question holds mathematics that no phrase understood.
_NOT_UNDERSTOOD = (
    r"%|\d[xyn]\b|\b(?:sine?|cos|cosine|tan|tangent|root|power|prime|log2?|average|mean|median|derivative"
    r"|integral|solve|binary|hex|digits?|reciprocal|remainder|nearest(?! whole| integer)|twice|double)\b"
)


def _spelt_out(phrase: str) -> str:
    for short, pattern in _SHORTHAND.items():
        phrase = phrase.replace(short, pattern)
    return phrase


_OUTSIDE_BRACKETS = r"(?![^\[]*\])"
_RULES = [
    (re.compile(f"{_OUTSIDE_BRACKETS}(?:{_spelt_out(phrase)})"), formula)
    for formula, *phrases in _PHRASES
    for phrase in phrases
]


def reduce_phrases(text: str) -> str:
    """Replace each phrase by its formula, and drop the words that are left."""
    text = _fractions(re.sub(r"\bper ?cent(?:age)?\b", "%", text))
    text = re.sub(r"(?<=\d)x(?=\d)|(?<=[\d)])(?<!log10)(?<!log2)(?=\()", " * ", text)
    while (shorter := _apply_one(text)) != text:
        text = shorter
    if re.search(_NOT_UNDERSTOOD, re.sub(r"\[.*?\]|average speed", "", text)):
        return ""
    for symbol, phrase in _OPERATORS.items():
        between_operands = rf"([\d\])]~)\b(?:{phrase}) (?=(?:the )?(?:[-\d\[(]|pi\b))"
        text = re.sub(_spelt_out(between_operands), rf"\1 {symbol} ", text)
    symbols = r"(?<![a-z])[-/]|[<>=!]=|\*\*|[+*()<>]"
    return " ".join(re.findall(rf"\[.*?\]|\bpi\b|{NUMBER}|//|{symbols}", text))


def _fractions(text: str) -> str:
    nth = "|".join(_NTH)
    text = re.sub(
        rf"\b({nth})(?= root| power)|(?<=to the )({nth})\b", lambda word: f"{_NTH[word[0]]}th", text
    )
    spoken = rf"\b(?:(\d+)[ -]|an? |(?=half))({nth})s?\b"
    return re.sub(spoken, lambda fraction: f"[{fraction[1] or 1}/{_NTH[fraction[2]]}]", text)


def _apply_one(text: str) -> str:
    for pattern, formula in _RULES:
        if found := pattern.search(text):
            return _replace(found, formula.format(*found.groups()))
    for words, operator in _LISTS.items():
        if found := re.search(
            _spelt_out(
                rf"\b(?:{words})(?: of)?(?: the| these)?(?: numbers)?:? (N(?:(?:,? and |, ?| )(?:the )?N)+)"
            ),
            text,
        ):
            items = re.findall(OPERAND, found[1])
            formula = operator.join(items)
            return _replace(found, f"({formula}) / {len(items)}" if "mean" in words else formula)
    return text


def _replace(found: re.Match[str], formula: str) -> str:
    inner = formula.replace("[", "(").replace("]", ")")
    before = found.string[: found.start()].removesuffix("the ")  # so that "twice the sum of" reads on
    return f"{before}[{inner}]{found.string[found.end() :]}"

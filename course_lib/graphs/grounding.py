"""Check in plain code that a text is about what was asked. Three of the projects use this.

A search returns its nearest miss, and a model will answer "What is the guest wifi password?" from a page
about the staff wifi. Comparing words cannot prove an answer right, but it can show that gap.
"""

import re
from functools import lru_cache

import snowballstemmer

# Words that ask a question without being its subject.
FILLER = """a about across after again all also am an and any anyone anything are as at be been before best
between both but by can cannot could current currently did difference do does doing during each explain far for
from get give go going good had happen has have hello here hi how i if in information into is it its just kind
know last lately latest like long make many me mean more most much must my need new news no not now of often on
one or other our out over please possible really recent right same should so some still take tell than thanks
that the their them then there these they thing this those time to today too up us use value very versus vs want
was way we were what when where whether which while who whom whose why will with without work worth would yes
you your aren didn doesn don isn won ll re ve cost price allowed cause control define
bad better buy choose cons guide idea learn overview pros research review summary tip"""
# Such a word is a verb or an adjective, which a page may well put differently: "How do I halt a graph?"
VERB = r"\b(?:i|we|you|they|it|who|how(?! to)|to(?= \w+ \w)) (?:not |still |also )?[a-z]+\b|\b[a-z]{3,}(?:ed|ly)\b"


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return snowballstemmer.stemmer("english").stemWord(word)  # parallel nodes cannot share a stemmer


def stems(text: str) -> list[str]:
    words = re.findall(r"\d+(?:\.\d+)*|[^\W\d_]+", re.sub(r"(?<=\d),(?=\d{3})", "", text.casefold()))
    return [stem(word) for word in words]


def absent(words: list[str], text: str) -> list[str]:
    known = {*stems(text), *stems(FILLER)}
    return [word for word in dict.fromkeys(words) if not known.issuperset(stems(word))]


def unmentioned(question: str, text: str) -> list[str]:
    """The things that the question asks about and the text does not mention."""
    asked = " ".join(re.findall(r"[^.!?\n]+(?:\.\w[^.!?\n]*)*\?", question)) or question
    asked = re.sub(VERB, "", re.sub(r"`.*?`|['’]\w*", "", asked), flags=re.IGNORECASE)
    return absent(re.findall(r"\w+(?:[.,-]\w+)*", asked), text)


def names_and_figures(text: str) -> list[str]:
    """Numbers, and capitalised words that do not open a sentence."""
    names = [] if text.istitle() or text.isupper() else re.findall(r"(?<=[\w,] )[A-Z]\w+", text)
    return names + re.findall(r"\d+(?:[.,]\d+)*", text)


def with_warning(answer: str, question: str, source: str) -> str:
    """The answer, after a warning if its source leaves out part of the question and it does not say so."""
    missing = unmentioned(question, source)
    if not missing or "does not mention" in answer:
        return answer
    quoted = " or ".join(f'"{word}"' for word in missing)
    return f"The source does not mention {quoted}, so this may not be the answer. {answer}"

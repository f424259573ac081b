"""Read a message as requests: for each thing that it asks, the tool that fits and its arguments."""

import re
from dataclasses import dataclass, field
from typing import Any

from course_lib.models.fake.conversation import small_talk
from course_lib.models.fake.extraction import FORMULA, FREE_TEXT, extract, takes_any_words, unexplained
from course_lib.models.fake.labels import clues
from course_lib.models.fake.numbers import to_digits
from course_lib.models.fake.questions import clauses
from course_lib.models.fake.vocabulary import mentioned, synonyms, term
from course_lib.models.fake.words import is_question, words
from course_lib.models.offline import Schema

# A tool whose description or name opens with one of these only looks or calculates. Any other may act.
_LOOKS = re.compile(
    r"(?:get|look|lookup|find|search|check(?! in| out)|list|read|fetch|retrieve|query|count|tell|show|say|give"
    r"|report|track|ask|answer|explain|calculate|compute|evaluate|work|convert|the|an?|how|what|where|when"
    r"|whether|current|weather|\w+ of)s?\b"
)
# Every tool gets, checks or finds something, so these words tell none of them apart.
_ANY_TOOL = mentioned("check find fetch lookup given tool current result args specified two number name ask")
_POLITE = (
    r"(?:(?:and|then|also|now|so|yes|ok|please|kindly|just|go ahead and|(?:can|could|would|will) you"
    r"|i(?: want| need|'d like| would like)(?: you)? to)\b[ ,]*)*"
)
_WANTS_A = r"(?:i(?: want| need|'d like| would like)|give me|issue|process) an? "
_SECOND_THOUGHTS = (
    r"\b(?:if|unless|until|once|after|before|when|except|but|or|wait|never ?mind|do not|don't)\b"
)


Call = tuple[str, dict[str, Any]]


@dataclass
class Request:
    text: str
    tool: Schema | None = None
    found: dict[str, list] = field(default_factory=dict)  # each argument's candidates

    @property
    def fields(self) -> dict[str, Schema]:
        return self.tool["parameters"].get("properties", {}) if self.tool else {}

    @property
    def required(self) -> list[str]:
        return self.tool["parameters"].get("required", []) if self.tool else []

    @property
    def missing(self) -> list[str]:
        return [name for name in self.required if not self.found[name]]

    def calls(self) -> list[Call]:
        """Several where the only required argument has several values, as in "Paris and Rome"."""
        if not self.tool or self.missing:
            return []
        first = {name: values[0] for name, values in self.found.items() if values}
        if len(self.required) != 1:
            return [(self.tool["name"], first)]
        return [
            (self.tool["name"], first | {self.required[0]: value}) for value in self.found[self.required[0]]
        ]


def requests(message: str, tools: list[Schema]) -> list[Request]:
    """A search tool takes the questions that fit no other. Second thoughts rule out a tool that acts."""
    message = message.replace("’", "'")
    search = next((tool for tool in tools if re.search("search|retriev", tool["name"], re.I)), None)
    if re.search(_SECOND_THOUGHTS, re.sub(r"(?i)\bremember\b.*|\bwhen (?:is|will|does)", "", message), re.I):
        tools = [tool for tool in tools if not acts(tool)]
    found = [request for clause in clauses(message) for request in _pieces(clause, tools)]
    for request in found:
        if search and not request.tool and is_question(request.text) and not small_talk(request.text):
            request.tool, request.found = search, _look_up(search, request.text).found
    return found


def acts(tool: Schema) -> bool:
    name, described = " ".join(words(tool["name"])), _description(tool)
    if is_handoff(tool) or (re.match(r"returns?\b", described) and not name.startswith("return")):
        return False
    verb_is_in_name = described.partition(" ")[0] in name.split()
    return not (_LOOKS.match(described) or (_LOOKS.match(name) and not verb_is_in_name))


def is_handoff(tool: Schema) -> bool:
    takes = tool.get("parameters", {}).get("required", [])
    return bool(re.match("transfer_(?:back_)?to|hand_?o", tool["name"])) and set(takes) <= FREE_TEXT | {
        "reason"
    }


def _pieces(clause: str, tools: list[Schema]) -> list[Request]:
    """Cut at "and", commas and full stops. A piece that is no request of its own stays with its neighbour."""
    found: list[Request] = []
    for piece in re.split(r"(?<=[.!,])(?= )|(?= and )", clause):
        request, last = _best(piece, tools), found[-1] if found else None
        if last and last.tool and acts(last.tool) and not request.tool:
            # "... and $5 for order 8" asks for the same again, and "... and 8" may be one more value.
            again = _order(last.tool, f"{_verbs(last.tool)[0]} {piece.strip().removeprefix('and ')}")
            longer = _order(last.tool, last.text + piece)
            if longer and (longer.found != last.found or not again or again.missing):
                found[-1] = longer
            else:
                found.append(again if again and not again.missing else request)
        elif last and not _stand_apart(last, request):
            found[-1] = _best(last.text + piece, [tool for tool in tools if not acts(tool)])
        else:
            found.append(request)
    return found


def _stand_apart(first: Request, second: Request) -> bool:
    if not (first.tool and second.tool):
        return any(tool and acts(tool) for tool in (first.tool, second.tool))
    takes_text = any(set(words(name)) & (FORMULA | FREE_TEXT) for name in second.found)
    return first.tool is not second.tool or acts(first.tool) or not (takes_text or second.missing)


def _best(text: str, tools: list[Schema]) -> Request:
    found = [clue for clue in clues(text) if clue.weight >= 1 and clue.name != "a call for explanation"]

    def fit(tool: Schema) -> float:
        named, described = mentioned(tool["name"]) - _ANY_TOOL, _vocabulary(tool) - _ANY_TOOL
        return sum(
            clue.weight * (2 if clue.terms & named else bool(clue.terms & described)) for clue in found
        )

    orders = [order for tool in tools if acts(tool) and (order := _order(tool, text))]
    fitting = orders or [_look_up(tool, text) for tool in tools if not acts(tool) and fit(tool)]
    return max(fitting, key=lambda r: fit(r.tool or {}) - 0.5 * bool(r.missing), default=Request(text))


def _look_up(tool: Schema, text: str) -> Request:
    """An argument that nothing else fills takes the words that the tool's description does not explain."""
    fields = tool["parameters"].get("properties", {})
    request = Request(text, tool, extract(fields, text.strip(" ,.").removeprefix("and ")))
    if name := _open_argument(request):
        runs = unexplained(re.sub(r"(?i)\b(?:do|can|could) you \w+", "", text), _vocabulary(tool) | _ANY_TOOL)
        after = r"(?i)\b(?:the|an?|any|my|of|for|in|about|many|and|or|are|is) "
        request.found[name] = [run for run in runs if re.search(after + re.escape(run), text)] or runs
    return request


def _order(tool: Schema, text: str) -> Request | None:
    """A request to act opens with the tool's verb, and has no word that the call would leave out."""
    verbs = "|".join(map(re.escape, _verbs(tool)))
    asked = re.match(rf"\s*({_POLITE}(?:{_WANTS_A})?)(?:{verbs})\b(?: that\b|:)?(.*)", text, re.I | re.S)
    if not asked or ("?" in text and not re.search("(?i)you|please", asked[1])):
        return None
    rest = asked[2].strip(" ,.!?")
    request = Request(text, tool, extract(tool["parameters"].get("properties", {}), rest, in_order=False))
    used = [arguments.values() for _, arguments in request.calls()] or [v[:1] for v in request.found.values()]
    given = " ".join(
        f"{v} {v:.2f} {v:g}" if type(v) in (int, float) else str(v) for values in used for v in values
    )
    rest = "" if rest in given else to_digits(rest.partition(" because ")[0])
    left = unexplained(rest, _vocabulary(tool) | mentioned(f"{given} number word dollars"))
    subject = mentioned(" ".join(words(tool["name"])[1:]))
    if len(left) == 1 and (name := _open_argument(request)) and subject <= mentioned(text):
        request.found[name], left = left, []
    return None if left or re.search(r"\b(?:not|no|all|is|was|has)\b", rest) else request


def _open_argument(request: Request) -> str | None:
    """The one argument that is still missing, if any words could be its value."""
    name, *others = request.missing or [""]
    return name if name and not others and takes_any_words(name, request.fields[name]) else None


def _verbs(tool: Schema) -> list[str]:
    own = [*words(tool["name"])[:1], *_description(tool).split()[:1]]
    # In `issue_refund`, the deed is the second word.
    own += words(tool["name"])[1:2] if own[0] in ("issue", "process", "make", "do", "send") else []
    return [*own, *(synonym for verb in own for synonym in synonyms(term(verb)))]


def _description(tool: Schema) -> str:
    return re.sub(
        r"^(?:use|call) this(?: tool)? to |^this tool ", "", " ".join(words(tool.get("description", "")))
    )


def _vocabulary(tool: Schema) -> frozenset[str]:
    fields = " ".join(tool["parameters"].get("properties", {}))
    return frozenset(mentioned(f"{tool['name']}. {tool.get('description', '')}. {fields}"))

"""Read the question: which crop, and which farm?"""

import re
from difflib import get_close_matches
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.runtime import Runtime
from langgraph.types import Overwrite
from pydantic import Field, create_model

from .area import MAX_HECTARES, area_is_unclear, read_area
from .state import AdvisorState, Farmer, FarmTables

MAX_QUESTION = 1000  # characters
MAX_ATTEMPTS = 3
PROMPT = "Extract the crop that the farmer wants to sow. If the question names no crop, answer none."
OTHER_PLANTS = re.compile(r"\b(sweet (potato|pea)|chick pea|(coffee|cocoa|soya?|vanilla) bean)\b")


def classify(
    state: AdvisorState, runtime: Runtime[Farmer], *, model: BaseChatModel, farm: FarmTables
) -> dict[str, Any]:
    # A thread keeps its state, so a new question wipes the last one's answer.
    fresh: dict[str, Any] = {"turn": state.get("turn", 0) + 1, "crop": None, "attempts": 0}
    if "turn" in state:
        fresh["findings"] = Overwrite([])
        fresh |= {"confidence": 0.0, "verdict": None, "advice": "", "order": None, "receipt": ""}
    question = state.get("question") or ""
    if not question.strip() or len(question) > MAX_QUESTION or area_is_unclear(question):
        return fresh

    stations = farm.stations()
    facts = remember(runtime, stated_facts(question, stations))
    home = facts["station"] if facts.get("station") in stations else None
    return fresh | {
        "crop": extract_crop(question, model, farm),
        "hectares": facts.get("hectares", 1.0),
        "stations": farm.stations(near=home)[:MAX_ATTEMPTS],
    }


def clarify(state: AdvisorState, *, farm: FarmTables) -> dict[str, Any]:
    if len(state.get("question") or "") > MAX_QUESTION:
        return {"advice": f"That is too long for me. Please ask in {MAX_QUESTION:,} characters or fewer."}
    if area_is_unclear(state.get("question") or ""):
        how = f"Please ask again with one area of up to {MAX_HECTARES:,} hectares, such as 2.5 ha."
        return {"advice": f"I could not read the area. {how}"}
    return {"advice": f"Which crop do you want to sow? I have tables only for {', '.join(farm.crops())}."}


def remember(runtime: Runtime[Farmer], stated: dict[str, Any]) -> dict[str, Any]:
    """Add what was just stated to what is known of this farm."""
    user_id = runtime.context.user_id if runtime.context else ""
    if runtime.store is None or not user_id:
        return stated
    known = runtime.store.get(("farms",), user_id)
    facts = (known.value if known else {}) | stated
    if stated:
        runtime.store.put(("farms",), user_id, facts)
    return facts


def stated_facts(question: str, stations: list[str]) -> dict[str, Any]:
    """The station and the area that the question names, if it does."""
    text = question.lower()
    facts: dict[str, Any] = {}
    if named := [name for name in stations if re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", text)]:
        facts["station"] = max(named, key=len)
    if hectares := read_area(text):
        facts["hectares"] = hectares
    return facts


def extract_crop(question: str, model: BaseChatModel, farm: FarmTables) -> str | None:
    """The model picks the crop. It counts only if the question names it and the table has it."""
    names = {name: crop for crop, row in farm.crops().items() for name in [crop, *row["other_names"]]}
    # Given a free text field, a small model often leaves it empty. A list of choices has no empty one.
    field = Field(description="The crop to sow", json_schema_extra={"enum": [*names, "none"]})
    reader = model.with_structured_output(create_model("Request", crop=(str, field)))
    reply: Any = reader.invoke(
        [
            ("system", PROMPT),
            ("human", "What should I do this week?"),
            ("ai", '{"crop": "none"}'),
            ("human", "The rye is in. Can I plant lentils now?"),
            ("ai", '{"crop": "lentils"}'),
            ("human", "Is this the time to sow flax near Ashby?"),
            ("ai", '{"crop": "flax"}'),
            ("human", "Is the soil too cold for turnips?"),
            ("ai", '{"crop": "turnips"}'),
            ("human", question),
        ]
    )
    asked = {crop for name, crop in names.items() if mentions(question, name)}
    picked = [name for name, crop in names.items() if crop in asked and mentions(reply.crop, name)]
    return names[max(picked, key=len)] if picked else None


def stem(text: str) -> str:
    """Lower case without plurals, so that "Potato" meets "potatoes"."""
    return " ".join(re.sub(r"(?<=o)es$|s$", "", word) for word in re.findall(r"\w+", text.lower()))


def mentions(text: str, name: str) -> bool:
    """Whether the name is in the text, give or take a slip of the keyboard."""
    words = OTHER_PLANTS.sub(lambda plant: plant[0] if plant[0] == stem(name) else "", stem(text))
    return f" {stem(name)} " in f" {words} " or bool(get_close_matches(stem(name), words.split(), cutoff=0.9))

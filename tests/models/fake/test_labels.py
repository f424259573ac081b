from typing import Literal

import pytest
from pydantic import BaseModel, Field

from course_lib.models.fake.prompt import NO_RULE
from tests.models.fake.asking import ask


@pytest.mark.parametrize(
    "system",
    [
        "Classify the message as billing, technical or other.",
        "Is this message billing, technical or other?",
        "Route the input to billing, technical, or other.",
        "Reply with one word: billing, technical, or other.",
        "Route the ticket. Answer with one of: 'billing' | 'technical' | 'other'",
        "Pick a team.\n- billing: questions about money\n- technical: crashes\n- other: anything else",
    ],
)
@pytest.mark.parametrize(
    ("question", "label"),
    [("My invoice is wrong", "billing"), ("Why does the app crash?", "technical"), ("Nice hats", "other")],
)
def test_labels_offered_in_several_ways(system, question, label):
    assert ask(question, system) == label


def test_swap_the_descriptions_and_the_label_follows():
    assert ask("Prune my roses", "Classify.\nA: roses and lawns\nB: engines") == "A"
    assert ask("Prune my roses", "Classify.\nA: engines\nB: roses and lawns") == "B"


def test_a_verb_that_goes_with_anything_yields_to_the_subject_unless_it_names_the_label():
    assert ask("Change my roses", "Classify.\nA: laws that have changed\nB: roses") == "B"
    assert ask("Has it changed?", "Classify.\nA: laws that have changed\nB: roses") == "A"
    assert ask("Change my roses", "Classify.\nchange: a new order\nB: roses") == "change"


def test_example_turns_teach_labels_that_mean_nothing():
    turns = [("human", "Where is my parcel?"), ("ai", "red"), ("human", "What is 3 + 4?"), ("ai", "blue")]
    assert ask("Has the package left?", "Classify as red or blue.", turns) == "red"
    assert ask("nine times six", "Classify as red or blue.", turns) == "blue"


@pytest.mark.parametrize(
    ("question", "label"), [("When do you open?", "simple"), ("Why is it so?", "complex")]
)
def test_simple_against_complex(question, label):
    assert ask(question, "Classify the question as simple or complex.") == label


def test_negation_turns_a_sentiment():
    assert ask("Classify as positive or negative: this is good") == "positive"
    assert ask("Classify as positive or negative: this is not good") == "negative"


def test_with_no_evidence_and_no_catch_all_it_does_not_guess():
    assert ask("Nice hats", "Classify as billing or technical.") == NO_RULE


class Ticket(BaseModel):
    reason: str
    team: Literal["garden", "garage"] = Field(description="garden: roses, lawns. garage: engines, tyres.")
    confidence: float = Field(ge=0, le=1)


def test_a_schema_gets_the_label_with_its_evidence():
    sure, forced = ask("My tyres and engine", schema=Ticket), ask("Nice hats", schema=Ticket)
    assert (sure.team, sure.reason) == ("garage", "It fits garage: tyres, engine.")
    assert sure.confidence > 0.7
    assert (forced.reason, forced.confidence) == (NO_RULE, 0)

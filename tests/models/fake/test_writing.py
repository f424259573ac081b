import pytest
from pydantic import BaseModel, Field

from tests.models.fake.asking import ask


class Review(BaseModel):
    score: int = Field(ge=0, le=10)
    feedback: str


class Verdict(BaseModel):
    passed: bool
    complaint: str


def review(draft, criteria=""):
    return ask(f"Draft: {draft}", f"Score the draft.\n{criteria}", schema=Review)


def revise(draft, feedback, context=""):
    return ask(f"{context}Draft: {draft}\nFeedback: {feedback}", "Revise the draft.")


@pytest.mark.parametrize(
    ("system", "request_"),
    [("", "Tell me a joke about otters."), ("Write a one-line joke about the topic.", "otters")]
    + [("", "Write a short paragraph on otters"), ("Write a blog post.", "Topic: otters")],
)
def test_jokes_and_drafts_are_on_the_topic(system, request_):
    reply = ask(request_, system)
    assert " otters" in reply and "topic" not in reply


def test_feedback_raises_the_score_until_it_levels_off():
    draft, scores = ask("Write a note about kites."), []
    for _ in range(7):
        result = review(draft)
        scores.append(result.score)
        draft = revise(draft, result.feedback)
    assert scores == [4, 5, 6, 7, 8, 8, 8]


@pytest.mark.parametrize("feedback", ["", "Looks fine to me."])
def test_withhold_the_feedback_and_the_draft_does_not_improve(feedback):
    assert revise("Kites fly.", feedback) == "Kites fly."


@pytest.mark.parametrize(
    "criterion",
    ["asks a question", "starts with a greeting", "apologises", "mentions the wind", "is under 5 words"]
    + ["has at most one sentence", "does not mention strings"],
)
def test_it_can_meet_each_criterion_that_it_can_check(criterion):
    draft, criteria = "Kites fly. They all have long strings.", f"Criteria:\n- {criterion}"
    before = review(draft, criteria)
    assert (before.score, review(revise(draft, before.feedback), criteria).score) == (4, 8)


def test_a_revision_takes_its_facts_from_the_context_or_goes_without():
    context = "Context:\n[kites.md] Kites fly. The price is $12.\n\n"
    assert revise("Kites fly.", "Mention the cost.", context) == "Kites fly. The price is $12."
    assert revise("Kites fly.", "Cite the source.", context) == "Kites fly. [kites.md]"
    assert revise("Kites fly.", "Mention the warranty.", context) == "Kites fly."


def test_it_admits_what_it_cannot_judge():
    assert "cannot judge: is funny" in review("Kites fly.", "Criteria:\n- is funny\n- has a number").feedback


def test_it_follows_a_stated_scale():
    assert ask("Draft: Kites fly.", "Rate the draft from 1 to 5. Reply with only the number.") == "2"
    system = "Grade it. Give 3 points for each criterion.\nCriteria:\n- mentions kites\n- mentions wind"
    assert ask("Draft: Kites fly.", system) == "Score: 3/10. Mention wind."


@pytest.mark.parametrize(
    ("parts", "passed"),
    [
        ("Answer: Kites fly in wind.", True),
        ("Answer: I don't know.", False),
        ("Answer: Bread needs yeast.", False),
        ("Answer:", False),
        ("Context: Kites fly at 30 metres.\nAnswer: Kites fly at 30 metres.", True),
        ("Context: Kites fly at 30 metres.\nAnswer: Kites fly at 90 metres.", False),
    ],
)
def test_a_verdict_on_an_answer(parts, passed):
    verdict = ask(f"Question: How do kites fly?\n{parts}", "Check the answer.", schema=Verdict)
    assert (verdict.passed, bool(verdict.complaint)) == (passed, not passed)


def test_a_checklist_gets_a_yes_or_no_for_each_criterion():
    class Checklist(BaseModel):
        material: bool = Field(description="Does the draft mention the material?")
        size: bool = Field(description="Whether it mentions the size")
        brief: bool = Field(description="Is the draft under 5 words?")
        mentions_price: bool

    ticks = ask("Draft: This steel kettle is yours for $30.", "Check the draft.", schema=Checklist)
    assert ticks == Checklist(material=True, size=False, brief=False, mentions_price=True)


def test_polish_removes_and_never_adds():
    draft = "Draft: basically kites fly. [a.md] Kites fly. [b.md] They need   wind"
    assert ask(draft, "Polish the draft.") == "Kites fly. [a.md] They need wind."

"""Three judges for the evaluator loop. Each returns a review of a draft."""

from collections.abc import Callable
from typing import cast

from langchain_core.language_models import BaseChatModel
from langgraph.types import interrupt
from pydantic import BaseModel

from .passages import Passage, as_context
from .prompts import REVIEW, prompt


class Review(BaseModel):
    """Whether the draft meets every criterion, and if not, what to add."""

    passed: bool
    feedback: str


Judge = Callable[[str, list[Passage], str], Review]  # question, passages, draft


def separate_judge(model: BaseChatModel) -> Judge:
    """A second model, which sees the draft and the criteria and nothing else."""

    def judge(question: str, passages: list[Passage], draft: str) -> Review:
        return cast(Review, model.with_structured_output(Review).invoke(prompt(REVIEW, draft=draft)))

    return judge


def self_review(writer: BaseChatModel) -> Judge:
    """The writer, with all that it wrote from still in view."""

    def judge(question: str, passages: list[Passage], draft: str) -> Review:
        instruction = f"You wrote this draft. {REVIEW}"
        messages = prompt(instruction, context=as_context(passages), question=question, draft=draft)
        return cast(Review, writer.with_structured_output(Review).invoke(messages))

    return judge


def ask_a_person(question: str, passages: list[Passage], draft: str) -> Review:
    """Pause the run until someone replies. The graph needs a checkpointer."""
    reply = str(interrupt({"draft": draft, "ask": 'Reply "ok", or say what to change.'})).strip()
    passed = reply.lower().rstrip(".!") in ("ok", "okay", "yes", "true", "approve")
    return Review(passed=passed, feedback="" if passed else reply)

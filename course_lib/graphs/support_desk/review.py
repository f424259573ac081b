"""What every branch shares: a check of the answer, one retry, and the final wording."""

from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel, Field

from course_lib.graphs.support_desk.state import Desk

MAX_ATTEMPTS = 2
VALIDATE = "Decide whether the answer responds to the question. If not, complain in one sentence."


class Verdict(BaseModel):
    passed: bool = Field(description="True if the answer responds to the question")
    complaint: str = Field(description="What is wrong, or empty")


def validate(state: Desk, model: BaseChatModel) -> dict:
    pair = f"Question: {state['question']}\n\nAnswer: {state['answer']}"
    judge = model.with_structured_output(Verdict)
    verdict: Any = judge.invoke([("system", VALIDATE), ("human", pair)])
    note = "passed" if verdict.passed else "complained"
    return {"verdict": verdict.model_dump(), "trace": [f"validate: {note}"]}


def after_validate(state: Desk) -> Literal["retry", "done"]:
    passed = state["verdict"] and state["verdict"]["passed"]
    return "done" if passed or state["attempts"] >= MAX_ATTEMPTS else "retry"


def format_answer(state: Desk) -> dict:
    answer, verdict = state["answer"], state["verdict"]
    if verdict and not verdict["passed"]:
        answer += f"\n\nThis answer never passed the desk's check. {verdict['complaint']}"
    return {"answer": answer.strip(), "trace": ["format"]}

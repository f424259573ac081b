"""Lesson 7: write, grade and revise, until the draft passes or the laps run out."""

from collections.abc import Callable
from typing import TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import BaseModel, Field

WRITE = "Write a short product description, in two sentences, using only the context."
REVISE = "Revise the draft to follow the feedback, using only the context. Reply with the new draft."
GRADE = """Grade the draft from 0 to 10. Keep 9 and 10 for outstanding style.
As feedback, name the first criterion that it misses.
Criteria:
- mentions the material
- mentions the size
- mentions the price
- mentions the warranty"""


class Review(BaseModel):
    """A grade for a draft."""

    feedback: str = Field(description="The first criterion that the draft misses", max_length=300)
    score: int = Field(ge=0, le=10)


class State(TypedDict):
    topic: str
    draft: str
    score: int
    feedback: str
    laps: int
    outcome: str


def accept(state: State) -> dict:
    return {"outcome": "passed"}


def give_up(state: State) -> dict:
    return {"outcome": "not passed"}


def build_review_loop(
    model: BaseChatModel,
    look_up: Callable[[str], str],
    pass_mark: int = 7,
    max_laps: int = 4,
) -> CompiledStateGraph:
    judge = model.with_structured_output(Review)

    def write(instruction: str, topic: str, request: str) -> str:
        context = f"Context:\n{look_up(topic)}\n\n"
        return model.invoke([SystemMessage(instruction), HumanMessage(context + request)]).text

    def writer(state: State) -> dict:
        draft = write(WRITE, state["topic"], f"Topic: {state['topic']}")
        return {"draft": draft, "laps": 0}

    def critic(state: State) -> dict:
        prompt = [SystemMessage(GRADE), HumanMessage(f"Draft:\n{state['draft']}")]
        review = Review.model_validate(judge.invoke(prompt))
        return {"score": review.score, "feedback": review.feedback}

    def reviser(state: State) -> dict:
        request = f"Draft:\n{state['draft']}\n\nFeedback:\n{state['feedback']}"
        draft = write(REVISE, state["topic"], request)
        return {"draft": draft, "laps": state["laps"] + 1}

    def after_critic(state: State) -> str:
        if state["score"] >= pass_mark:
            return "pass"
        return "cap" if state["laps"] >= max_laps else "again"

    builder = StateGraph(State)
    builder.add_node("writer", writer)
    builder.add_node("critic", critic)
    builder.add_node("reviser", reviser)
    builder.add_node("accept", accept)
    builder.add_node("give_up", give_up)
    builder.add_edge(START, "writer")
    builder.add_edge("writer", "critic")
    builder.add_conditional_edges(
        "critic",
        after_critic,
        {"pass": "accept", "again": "reviser", "cap": "give_up"},
    )
    builder.add_edge("reviser", "critic")
    builder.add_edge("accept", END)
    builder.add_edge("give_up", END)
    return builder.compile()

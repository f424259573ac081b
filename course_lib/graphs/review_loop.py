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
GRADE = """Check the draft. Answer each question with true or false, going only by the words of the draft.
material: Does the draft mention the material?
size: Does the draft mention the size?
price: Does the draft mention the price?
warranty: Does the draft mention the warranty?"""


class Review(BaseModel):
    """Which facts a draft gives."""

    material: bool = Field(description="Does the draft mention the material?")
    size: bool = Field(description="Does the draft mention the size?")
    price: bool = Field(description="Does the draft mention the price?")
    warranty: bool = Field(description="Does the draft mention the warranty?")


def add_up(review: Review) -> dict:
    """4 points for any draft, and one for each fact. The last 2 are for style, which is not measured."""
    missing = [fact for fact, is_given in review if not is_given]
    feedback = f"Mention the {missing[0]}." if missing else "Improve the style."
    return {"score": 8 - len(missing), "feedback": feedback}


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
        return add_up(Review.model_validate(judge.invoke(prompt)))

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

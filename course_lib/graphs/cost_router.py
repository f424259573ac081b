"""Lesson 6: a small model sorts the questions, so that the large one is paid only for the hard ones."""

from collections.abc import Callable
from typing import TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

CLASSIFY = [
    SystemMessage(
        "Classify the customer's question. Reply with one word: simple or complex.\n"
        "simple: asks for one fact, such as what, when, how long or how much\n"
        "complex: asks to compare, explain why or advise, or has several parts"
    ),
    HumanMessage("How much is the kettle?"),
    AIMessage("simple"),
    HumanMessage("Compare the two kettles, and advise me."),
    AIMessage("complex"),
    HumanMessage("Can I pay by card?"),
    AIMessage("simple"),
    HumanMessage("Why can I not pay by card, and what should I do?"),
    AIMessage("complex"),
]
SHORT = "Answer in one sentence, using only the context."
DETAILED = "Answer in detail, using only the context. Cover every part of the question."


class State(TypedDict):
    question: str
    label: str
    answer: str


def ask(model: BaseChatModel, instruction: str, question: str, context: str) -> str:
    request = f"Context:\n{context}\n\nQuestion: {question}"
    return model.invoke([SystemMessage(instruction), HumanMessage(request)]).text


def by_label(state: State) -> str:
    label = state["label"].strip(" \n.*\"'").lower()
    # The fallback is the large model: it can answer both kinds.
    return label if label in ("simple", "complex") else "complex"


def build_cost_router(
    small: BaseChatModel,
    large: BaseChatModel,
    look_up: Callable[[str], str],
    router: Callable[[State], str] = by_label,
) -> CompiledStateGraph:
    def classify(state: State) -> dict:
        reply = small.invoke([*CLASSIFY, HumanMessage(state["question"])])
        return {"label": reply.text}

    def short_answer(state: State) -> dict:
        question = state["question"]
        return {"answer": ask(small, SHORT, question, look_up(question))}

    def detailed_answer(state: State) -> dict:
        question = state["question"]
        return {"answer": ask(large, DETAILED, question, look_up(question))}

    builder = StateGraph(State)
    builder.add_node("classify", classify)
    builder.add_node("short_answer", short_answer)
    builder.add_node("detailed_answer", detailed_answer)
    builder.add_edge(START, "classify")
    builder.add_conditional_edges(
        "classify",
        router,
        {"simple": "short_answer", "complex": "detailed_answer"},
    )
    builder.add_edge("short_answer", END)
    builder.add_edge("detailed_answer", END)
    return builder.compile()

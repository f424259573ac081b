"""Put model-labelled questions to the course's three routers, on the model that the settings choose."""

import tomllib
from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableLambda

from course_lib import settings
from course_lib.graphs.cost_router import build_cost_router, by_label
from course_lib.graphs.docs_assistant.routing import build_router
from course_lib.graphs.support_desk.classifier import ROUTES, classify
from course_lib.models import get_model

COST_QUESTIONS = {
    "simple": [
        "How long does delivery take?",
        "Do you sell gift cards?",
        "What does the mug cost?",
        "When will my refund arrive?",
    ],
    "complex": [
        "Which is better for a small kitchen, the teapot or the kettle, and why?",
        "Explain the difference between a refund and an exchange.",
        "My parcel is late and the mug arrived broken. What are my options?",
        "Should I pay for express shipping, or is standard good enough?",
    ],
}
DOCS_QUESTIONS = {
    "search_docs": ["How can I speed up a vector search?", "What is a checkpoint?", "Explain reducers."],
    "report_bug": [
        "The export button crashes the page.",
        "I found a bug in the installer.",
        "Search is broken.",
    ],
    "smalltalk": ["Good morning!", "Thank you, that helped.", "Bye for now."],
}


def cost_route(question: str) -> str:
    graph = build_cost_router(get_model("fast"), get_model(), look_up=str)
    updates: Any = graph.stream({"question": question}, stream_mode="updates")
    return by_label(next(updates)["classify"])  # the answer is never asked for


def desk_route(question: str) -> str:
    state: Any = {"question": question}
    return classify(state, get_model("fast"))["route"]


def docs_route(question: str) -> str:
    graph = build_router(get_model("fast"), RunnableLambda(lambda _: {}), search=lambda _: [])
    [node] = next(graph.stream({"question": question}, stream_mode="updates"))
    return node


def measure_routers() -> None:
    desk = tomllib.loads(settings.read_text(settings.DATA / "support_questions.toml"))
    routers: dict[str, tuple[Callable[[str], str], dict[str, list[str]]]] = {
        "Lesson 6": (cost_route, COST_QUESTIONS),
        "Support desk": (desk_route, {label: desk[label] for label in ROUTES}),
        "Docs assistant": (docs_route, DOCS_QUESTIONS),
    }
    print("| Router | Right | Sent the wrong way |\n|---|---|---|")
    for name, (route, questions) in routers.items():
        results = [(text, label, route(text)) for label, texts in questions.items() for text in texts]
        wrong = [f'"{text}" to {taken}' for text, label, taken in results if taken != label]
        print(f"| {name} | {len(results) - len(wrong)} of {len(results)} | {'; '.join(wrong)} |", flush=True)


if __name__ == "__main__":
    measure_routers()

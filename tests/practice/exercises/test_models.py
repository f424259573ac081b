from typing import TypedDict

from langgraph.graph import START, StateGraph

from course_lib.practice.exercises import models
from course_lib.practice.exercises.models import build_a_form, complete_enquiry, mend_card
from tests.practice.answers import edited, exercise_tests, right, wrong


def one_node(state_class, node):
    return StateGraph(state_class).add_node("only", node).add_edge(START, "only").compile()


def card(llm):
    return one_node(
        models.Card, lambda s: {"joke": llm.invoke(f"Tell me a joke about {s['product']}!").content}
    )


def enquiry(llm):
    prompt = "Answer in one sentence.\n\nQuestion: {question}\n\nContext:\n{context}"
    return one_node(models.Enquiry, lambda s: {"answer": llm.invoke(prompt.format(**s)).text})


def form(llm):
    class Details(TypedDict):
        name: str
        order_number: int

    class Board(Details):
        email: str

    reader = llm.with_structured_output(Details)
    return one_node(
        Board, lambda s: reader.invoke([("system", "Extract the details."), ("user", s["email"])])
    )


def canned_form(llm):
    Board = TypedDict("Board", {"email": str, "name": str, "order_number": int})  # noqa: UP013
    return one_node(Board, lambda s: {"name": "Grace", "order_number": 1042})


TestExercises = exercise_tests(
    models,
    right(mend_card, card),
    wrong(mend_card, edited("reply.text", "reply"), says="a whole AIMessage"),
    wrong(mend_card, edited("{state['product']}", "kettles"), says="not about the product"),
    right(complete_enquiry, enquiry),
    wrong(complete_enquiry, edited("Context: {state['context']}\\n", ""), says="`answer` is"),
    wrong(complete_enquiry, edited("reply.text", '"Express shipping costs $9."'), says="$12"),
    right(build_a_form, form),
    wrong(build_a_form, canned_form, says="never asked"),
    wrong(build_a_form, edited("sender.name", 'sender["name"]'), says="TypeError"),
)

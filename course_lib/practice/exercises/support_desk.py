"""The support desk: one check for each stage of the build, and the quiz."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.graphs.support_desk import branches, classifier, review
from course_lib.graphs.support_desk.state import Desk
from course_lib.models.fake import FakeChatModel
from course_lib.practice import Case, Exercise, made_up
from course_lib.services import calculator, python_notes
from whiteboard.display.quiz import Option, Question, Quiz


def _state_blank() -> object:
    class MyDesk(TypedDict):
        question: str
        route: str
        answer: str
        attempts: Annotated[int, operator.add]
        trace: list[str]

    return MyDesk


def _state_solved() -> object:
    class MyDesk(TypedDict):
        question: str
        route: str
        answer: str
        verdict: dict | None
        attempts: int
        trace: Annotated[list[str], operator.add]

    return MyDesk


def _two_attempts(schema: Any) -> CompiledStateGraph:
    def attempt(name: str) -> Callable:
        return lambda state: branches.attempt(state, f"{name} on {state['question']}", name)

    steps: list[tuple[str, Any]] = [
        ("classify", lambda state: {"route": "code", "attempts": 0, "trace": ["classify"]}),
        ("code", attempt("code")),
        ("validate", lambda state: {"verdict": {"passed": False}, "trace": ["validate"]}),
        ("search", attempt("search")),
    ]
    return StateGraph(schema).add_sequence(steps).add_edge(START, "classify").compile()


mend_the_state = Exercise(
    "Stage 1: mend the state",
    blank=_state_blank,
    solved=_state_solved,
    graph=_two_attempts,
    cases=[Case({"question": question}) for question in ("closures", "tuples", "the GIL")],
    hints=[
        "There are three faults: one key is missing, and one reducer is on the wrong key.",
        "A branch returns the new total of `attempts`, but only its own line of `trace`.",
        "Add `verdict`, and move `operator.add` from `attempts` to `trace`.",
    ],
)


class _Reply(TypedDict):
    reply: str
    route: str


def _label_blank() -> object:
    def my_label(reply: str) -> str:
        # Return "math", "search" or "code".
        raise NotImplementedError

    return my_label


def _label_solved() -> object:
    def my_label(reply: str) -> str:
        label = reply.lower().strip(" \n.*")
        return label if label in ("math", "code") else "search"

    return my_label


def _reading(read: Any) -> CompiledStateGraph:
    graph = StateGraph(_Reply).add_node("classify", lambda state: {"route": read(state["reply"])})
    return graph.add_edge(START, "classify").compile()


read_the_label = Exercise(
    "Stage 2: read the label",
    blank=_label_blank,
    solved=_label_solved,
    graph=_reading,
    cases=[
        Case({"reply": reply})
        for reply in ("Math.", "**math**", " CODE\n", "**Code.**", "search", "poetry", "aftermath", "")
    ],
    new_cases=lambda dice: [
        Case({"reply": made_up.untidy(label, dice)}) for label in ("math", "code", "history")
    ],
    hints=[
        "First clean the reply, then look it up.",
        "`str.strip` takes the characters to remove from both ends.",
    ],
)


def _branch_blank() -> object:
    def my_math(state: dict, model: BaseChatModel, calculate: Callable) -> dict:
        order = ("system", "Write the question as an arithmetic expression.")
        expression = model.invoke([order, ("human", state["question"])]).text
        # Calculate, then return answer, attempts and one line of trace.
        raise NotImplementedError(expression)

    return my_math


def _branch_solved() -> object:
    def my_math(state: dict, model: BaseChatModel, calculate: Callable) -> dict:
        order = ("system", "Write the question as an arithmetic expression.")
        expression = model.invoke([order, ("human", state["question"])]).text
        try:
            answer = calculate(expression)
        except ValueError as error:
            answer = str(error)
        return {"answer": answer, "attempts": state["attempts"] + 1, "trace": [f"math: {expression}"]}

    return my_math


def _one_branch(branch: Any) -> CompiledStateGraph:
    graph = StateGraph(Desk)
    graph.add_node("math", lambda state: branch(state, FakeChatModel(), calculator.calculate))
    return graph.add_edge(START, "math").compile()


write_a_branch = Exercise(
    "Stage 3: write a branch",
    blank=_branch_blank,
    solved=_branch_solved,
    graph=_one_branch,
    cases=[
        Case({"question": "What is 15% of 80?", "attempts": 0, "trace": ["classify: math"]}),
        Case({"question": "twelve times twelve", "attempts": 1, "trace": ["classify: math"]}),
        Case({"question": "What is 5 divided by zero?", "attempts": 0, "trace": ["classify: math"]}),
    ],
    keys=["answer", "attempts"],
    measures={"the number of lines in `trace`": lambda run: len(run.steps[-1].board["trace"])},
    hints=[
        "Put `calculate(expression)` under `try`, and catch `ValueError`.",
        "`attempts` has no reducer, so return the new total. `trace` has one, so return only the new line.",
    ],
)


def _wiring_blank() -> object:
    def wire_desk(schema: type, nodes: dict, routers: dict) -> CompiledStateGraph:
        raise NotImplementedError

    return wire_desk


def _wiring_solved() -> object:
    def wire_desk(schema: type, nodes: dict, routers: dict) -> CompiledStateGraph:
        graph: StateGraph = StateGraph(schema)
        for name, node in nodes.items():
            graph.add_node(name, node)
        graph.add_edge(START, "classify")
        graph.add_conditional_edges(
            "classify",
            routers["classify"],
            {"math": "math", "search": "search", "code": "code", "refused": "format"},
        )
        for branch in ("math", "search", "code"):
            graph.add_edge(branch, "validate")
        graph.add_conditional_edges("validate", routers["validate"], {"retry": "search", "done": "format"})
        graph.add_edge("format", END)
        return graph.compile()

    return wire_desk


def _with_the_desks_parts(wire: Any) -> CompiledStateGraph:
    model = FakeChatModel()
    nodes = {
        "classify": partial(classifier.classify, model=model),
        "math": partial(branches.do_math, model=model, calculate=calculator.calculate),
        "search": partial(branches.do_search, model=model, search=lambda query: []),
        "code": partial(branches.do_code, model=model, find_note=python_notes.find_note),
        "validate": partial(review.validate, model=model),
        "format": review.format_answer,
    }
    return wire(Desk, nodes, {"classify": classifier.pick_branch, "validate": review.after_validate})


wire_the_desk = Exercise(
    "Stage 4: wire the desk",
    blank=_wiring_blank,
    solved=_wiring_solved,
    graph=_with_the_desks_parts,
    cases=[
        Case({"question": question})
        for question in ("What is 6 times 7?", "What is the GIL?", "What is a Rust trait?", "Who won?", "")
    ],
    keys=["route", "answer", "attempts"],
    nodes=["classify", "math", "search", "code", "validate", "format"],
    new_cases=lambda dice: [
        Case({"question": f"What is {dice.randint(11, 99)} times {dice.randint(3, 9)}?"})
    ],
    hints=[
        "Add the nodes in a loop over `nodes.items()`. Then follow one question from `START` to `END`.",
        "`classify` and `validate` each need conditional edges with a path map, and no fixed edge.",
        "Each of the three branches has a fixed edge to `validate`.",
    ],
)

quiz = Quiz(
    [
        Question(
            "The classifier replies `Poetry.` What happens?",
            [
                Option("The run fails with `KeyError`", "It would, if the raw reply reached the path map."),
                Option("`search` runs", "`read_label` turns any unknown reply into `search`.", correct=True),
                Option("`classify` runs again", "No edge leads back to `classify`."),
            ],
        ),
        Question(
            "A validator complains about every answer. How many attempts does the desk make?",
            [
                Option("One", "The first complaint sends the question to `search`."),
                Option("Two", "Then `after_validate` says `done`, whatever the verdict.", correct=True),
                Option(
                    "As many as the recursion limit allows", "The `attempts` counter ends it long before."
                ),
            ],
        ),
        Question(
            "`search` and `code` both write `attempts` in one superstep. It has no reducer. What happens?",
            [
                Option("The last write wins", "That holds only for writes in different supersteps."),
                Option("Nothing, if both write 1", "LangGraph refuses two writes even when they are equal."),
                Option(
                    "The run fails",
                    "Every key with two writers in one superstep needs a reducer.",
                    correct=True,
                ),
            ],
        ),
    ]
)

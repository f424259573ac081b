"""The support desk, wired together."""

from collections.abc import Callable
from functools import partial

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from course_lib.graphs.support_desk.branches import do_code, do_math, do_search
from course_lib.graphs.support_desk.classifier import classify, pick_branch
from course_lib.graphs.support_desk.review import after_validate, format_answer, validate
from course_lib.graphs.support_desk.state import Desk


def build_support_desk(
    fast: BaseChatModel,
    smart: BaseChatModel,
    calculate: Callable,
    search: Callable,
    find_note: Callable,
    checkpointer: Checkpointer = None,
) -> CompiledStateGraph:
    graph = StateGraph(Desk)
    graph.add_node("classify", partial(classify, model=fast))
    graph.add_node("math", partial(do_math, model=smart, calculate=calculate))
    graph.add_node("search", partial(do_search, model=smart, search=search))
    graph.add_node("code", partial(do_code, model=smart, find_note=find_note))
    graph.add_node("validate", partial(validate, model=fast))
    graph.add_node("format", format_answer)

    graph.add_edge(START, "classify")
    graph.add_conditional_edges(
        "classify",
        pick_branch,
        {"math": "math", "search": "search", "code": "code", "refused": "format"},
    )
    for branch in ("math", "search", "code"):
        graph.add_edge(branch, "validate")
    graph.add_conditional_edges(
        "validate",
        after_validate,
        {"retry": "search", "done": "format"},
    )
    graph.add_edge("format", END)
    return graph.compile(checkpointer=checkpointer)

"""The desk with a fourth branch, which answers from the shop's FAQ."""

from collections.abc import Callable
from functools import partial

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.graphs.support_desk.branches import attempt, do_code, do_math, do_search
from course_lib.graphs.support_desk.classifier import ROUTES, classify, pick_branch
from course_lib.graphs.support_desk.review import after_validate, format_answer, validate
from course_lib.graphs.support_desk.state import Desk

SHOP_ROUTES = ROUTES | {
    "shop": ("orders, refunds, shipping, prices", "Where is my parcel?"),
}


def do_shop(state: Desk, model: BaseChatModel, faq: str) -> dict:
    asked = f"Context:\n{faq}\n\nQuestion: {state['question']}"
    reply = model.invoke([("system", "Answer using only the context."), ("human", asked)])
    return attempt(state, reply.text, "shop: read the FAQ")


def build_desk_with_shop(
    fast: BaseChatModel,
    smart: BaseChatModel,
    calculate: Callable,
    search: Callable,
    find_note: Callable,
    faq: str,
) -> CompiledStateGraph:
    graph = StateGraph(Desk)
    graph.add_node("classify", partial(classify, model=fast, routes=SHOP_ROUTES))
    graph.add_node("math", partial(do_math, model=smart, calculate=calculate))
    graph.add_node("search", partial(do_search, model=smart, search=search))
    graph.add_node("code", partial(do_code, model=smart, find_note=find_note))
    graph.add_node("shop", partial(do_shop, model=smart, faq=faq))
    graph.add_node("validate", partial(validate, model=fast))
    graph.add_node("format", format_answer)

    graph.add_edge(START, "classify")
    graph.add_conditional_edges(
        "classify", pick_branch, {"refused": "format", **{label: label for label in SHOP_ROUTES}}
    )
    for branch in SHOP_ROUTES:
        graph.add_edge(branch, "validate")
    graph.add_conditional_edges("validate", after_validate, {"retry": "search", "done": "format"})
    graph.add_edge("format", END)
    return graph.compile()

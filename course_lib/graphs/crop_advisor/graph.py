"""The advisor's wiring. The code owns the control flow; the model decides inside one step."""

from functools import partial

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer, RetryPolicy

from .advice import CONFIDENT, synthesize
from .gather import soil, weather
from .purchase import PlaceOrder, after_purchase, draft_order, execute_purchase
from .question import clarify, classify
from .state import AdvisorState, Farmer, FarmTables


def after_classify(state: AdvisorState) -> list[str]:
    return ["weather", "soil"] if state["crop"] else ["clarify"]


def after_synthesize(state: AdvisorState) -> list[str]:
    stations_left = state["attempts"] < len(state["stations"])
    if state["confidence"] < CONFIDENT and stations_left:
        return ["weather", "soil"]
    return ["draft_order"] if state["verdict"] == "sow" else [END]


def build_crop_advisor(
    model: BaseChatModel,
    farm: FarmTables,
    place_order: PlaceOrder,
    checkpointer: Checkpointer = None,
    store: BaseStore | None = None,
    interrupt_before: list[str] | None = None,
) -> CompiledStateGraph[AdvisorState, Farmer]:
    retry = RetryPolicy(max_attempts=3, initial_interval=0.1, jitter=False)
    graph = StateGraph(AdvisorState, context_schema=Farmer)
    graph.add_node("classify", partial(classify, model=model, farm=farm))
    graph.add_node("clarify", partial(clarify, farm=farm))
    graph.add_node("weather", partial(weather, farm=farm))
    graph.add_node("soil", partial(soil, farm=farm), retry_policy=retry)
    graph.add_node("synthesize", partial(synthesize, farm=farm))
    graph.add_node("draft_order", partial(draft_order, farm=farm))
    graph.add_node("execute_purchase", partial(execute_purchase, place_order=place_order))

    graph.add_edge(START, "classify")
    graph.add_conditional_edges("classify", after_classify, ["weather", "soil", "clarify"])
    graph.add_edge("clarify", END)
    graph.add_edge(["weather", "soil"], "synthesize")
    graph.add_conditional_edges("synthesize", after_synthesize, ["weather", "soil", "draft_order", END])
    graph.add_edge("draft_order", "execute_purchase")
    graph.add_conditional_edges(
        "execute_purchase", after_purchase, {"settled": END, "ask again": "execute_purchase"}
    )
    return graph.compile(checkpointer=checkpointer, store=store, interrupt_before=interrupt_before)

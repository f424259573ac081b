"""Workshop 2: an agent that keeps facts about each customer in a store, and so knows them on any thread."""

from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, dynamic_prompt
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore

from course_lib.graphs.approval_agent import Customer
from course_lib.graphs.trimming import INSTRUCTION


def facts_of(customer: Customer) -> tuple[str, ...]:
    return ("customers", customer.id, "facts")


@tool
def remember(topic: str, fact: str, runtime: ToolRuntime[Customer]) -> str:
    """Save a lasting fact about the customer. It replaces any fact on the same topic."""
    assert runtime.store is not None, "Pass store= to create_agent."
    runtime.store.put(facts_of(runtime.context), topic, {"fact": fact})
    return f"Saved under {topic}."


@tool
def forget(topic: str, runtime: ToolRuntime[Customer]) -> str:
    """Delete the saved fact on a topic, when the customer asks for that."""
    assert runtime.store is not None, "Pass store= to create_agent."
    if runtime.store.get(facts_of(runtime.context), topic) is None:
        return f"Nothing is saved under {topic}."
    runtime.store.delete(facts_of(runtime.context), topic)
    return f"Deleted {topic}."


@dynamic_prompt
def recall(request: ModelRequest[Customer]) -> str:
    store, customer = request.runtime.store, request.runtime.context
    assert store is not None, "Pass store= to create_agent."
    said = [message.text for message in request.messages if message.type == "human"]
    found = store.search(facts_of(customer), query=said[-1] if said else None, limit=3)
    facts = [f"- {item.key}: {item.value['fact']}" for item in found]
    return "\n".join([INSTRUCTION, "Facts about the customer:", *(facts or ["None yet."])])


def build_remembering_agent(
    model: BaseChatModel, checkpointer: BaseCheckpointSaver, store: BaseStore
) -> CompiledStateGraph[Any, Customer]:
    return create_agent(
        model,
        [remember, forget],
        middleware=[recall],
        context_schema=Customer,
        checkpointer=checkpointer,
        store=store,
    ).with_config(recursion_limit=12)

"""Real runs that between them use every part of the player."""

import operator
from typing import Annotated, Literal, TypedDict

from langchain.agents import create_agent
from langchain.agents.middleware import (
    ModelCallLimitMiddleware,
    PIIMiddleware,
    ToolCallLimitMiddleware,
    wrap_model_call,
    wrap_tool_call,
)
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, SystemMessage, ToolMessage
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import CachePolicy, Command, RetryPolicy, Send, interrupt

from course_lib.models import ScriptedModel, call_tool
from whiteboard import record


class State(TypedDict, total=False):
    question: str
    count: int
    value: object
    log: Annotated[list[str], operator.add]


def line(*nodes, state=State, **options):
    """A straight line of (name, function) pairs."""
    builder = StateGraph(state).add_sequence(nodes)
    return builder.add_edge(START, nodes[0][0]).add_edge(nodes[-1][0], END).compile(**options)


def note(name):
    return name, lambda state: {"log": [name]}


def loop_graph(cap=2, declared=True):
    def after_search(state):
        return "hit" if state["count"] >= cap else "miss"

    targets = {"hit": "answer", "miss": "rewrite"}
    builder = StateGraph(State)
    builder.add_node("search", lambda state: {"count": state.get("count", 0) + 1, "log": ["searched"]})
    builder.add_node("rewrite", lambda state: {"question": "refund", "log": ["rewrote"]})
    builder.add_node("answer", lambda state: {"value": "Within 30 days."})
    builder.add_edge(START, "search").add_edge("rewrite", "search").add_edge("answer", END)
    if declared:
        builder.add_conditional_edges("search", after_search, targets)
    else:
        builder.add_conditional_edges("search", lambda state: targets[after_search(state)])
    return builder.compile()


def loop(cap=2, declared=True, question="Can I get my money back?", **options):
    return record(loop_graph(cap, declared), {"question": question}, **options)


def holding(value):
    return record(line(("put", lambda state: {"value": value})), {})


def join():
    builder = StateGraph(State)
    for name in ("quick", "slow", "slower", "merge"):
        builder.add_node(*note(name))
    builder.add_node(*note("tidy"), defer=True)
    builder.add_edge(START, "quick").add_edge(START, "slow").add_edge("slow", "slower")
    builder.add_edge(["quick", "slower"], "merge").add_edge("quick", "tidy")
    return record(builder.compile(), {"log": ["begin"]})


def workers(count=30):
    def plan(state) -> Command[Literal["worker"]]:
        return Command(goto=[Send("worker", {"part": f"part {n}"}) for n in range(count)])

    builder = StateGraph(State).add_node(plan).add_node("worker", lambda job: {"log": [job["part"].upper()]})
    return record(builder.add_edge(START, "plan").add_edge("worker", END).compile(), {"log": []})


def nested_graph():
    return line(note("before"), ("middle", line(("deep", loop_graph()))), note("after"))


def nested():
    return record(nested_graph(), {"question": "Where?"})


def functional():
    @task
    def double(number):
        return number * 2

    @entrypoint()
    def total(numbers):
        return sum(future.result() for future in [double(number) for number in numbers])

    return record(total, [1, 2, 3])


def chat():
    calls = [{"id": f"id-{n}", "name": "order_status", "args": {"order": n}} for n in (1042, 1043)]
    usage = {"input_tokens": 30, "output_tokens": 12, "total_tokens": 42}
    replies = [AIMessage("", tool_calls=calls, usage_metadata=usage), AIMessage("One is here, one is lost.")]
    model = GenericFakeChatModel(messages=iter(replies))
    results = [ToolMessage("lost", tool_call_id="id-1043"), ToolMessage("delivered", tool_call_id="id-1042")]
    graph = line(
        ("agent", lambda state: {"messages": [model.invoke(state["messages"])]}),
        ("tools", lambda state: {"messages": results}),
        ("reply", lambda state: {"messages": [model.invoke(state["messages"])]}),
        state=MessagesState,
    )
    return record(graph, {"messages": [("user", "Where are orders 1042 and 1043?")]})


def paused_and_forked():
    graph = line(
        note("prepare"),
        ("approve", lambda state: {"value": interrupt("Refund $20?")}),
        note("pay"),
        checkpointer=InMemorySaver(),
    )
    config = {"configurable": {"thread_id": "1"}}
    trace = record(graph, {"question": "refund"}, config)
    pause = graph.get_state(config).config
    trace = record(graph, Command(resume="yes"), config, after=trace)
    return record(graph, None, graph.update_state(pause, {"question": "exchange"}), after=trace)


def clash():
    builder = StateGraph(State)
    for name in ("left", "right"):
        builder.add_node(name, lambda state, name=name: {"value": name}).add_edge(START, name)
    return record(builder.compile(), {"count": 1})


def troubled():
    """A retry, a cache hit, a dropped key and a failure, in that order."""
    attempts = []

    def flaky(state):
        attempts.append(1)
        if len(attempts) % 2:
            raise ConnectionError("no line")
        return {"count": 1}

    builder = StateGraph(State)
    builder.add_node(flaky, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
    builder.add_node(*note("costly"), cache_policy=CachePolicy())
    builder.add_node("typo", lambda state: {"cuont": 2})
    builder.add_node("crash", lambda state: {"count": 1 // 0})
    for source, target in [(START, "flaky"), ("flaky", "costly"), ("costly", "typo"), ("typo", "crash")]:
        builder.add_edge(source, target)
    graph = builder.compile(cache=InMemoryCache())
    record(graph, {})
    return record(graph, {})


def long_line(count=40):
    return record(line(*(note(f"stage_{n}") for n in range(count))), {})


def guarded_agent():
    """Five middlewares. One adds to the prompt and trims it, and one retries a tool call with a change."""

    def refund(amount: int) -> str:
        """Refund an amount."""
        return f"Refunded {amount}."

    @wrap_model_call
    def brief_the_model(request, handler):
        return handler(
            request.override(system_message=SystemMessage("Be kind."), messages=request.messages[1:])
        )

    @wrap_tool_call
    def cap_refunds(request, handler):
        handler(request)
        return handler(request.override(tool_call=request.tool_call | {"args": {"amount": 20}}))

    limits = [ModelCallLimitMiddleware(run_limit=5), ToolCallLimitMiddleware(run_limit=5)]
    middleware = [*limits, PIIMiddleware("email"), brief_the_model, cap_refunds]
    agent = create_agent(
        ScriptedModel([call_tool("refund", amount=90), "Done."]), [refund], middleware=middleware
    )
    return record(agent, {"messages": [("user", "Good morning."), ("user", "Refund 90, please.")]})

"""Workshop 4: the exercises and the quiz."""

import asyncio
from collections.abc import Callable
from contextvars import Context
from typing import Any, TypedDict

from langchain_core._api import suppress_langchain_beta_warning
from langchain_core.tools import tool
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from course_lib.graphs.quotes import Parcel, build_quotes_in_turn
from course_lib.practice import Case, Exercise, load_quiz
from course_lib.services.stockroom import count_stock

quiz = load_quiz("async_and_mcp")

_PRODUCTS = ["teapot", "kettle", "mug", "tray"]


class Shelf(TypedDict):
    products: list[str]
    total: int


def _with_a_blocking_client(build: Any) -> CompiledStateGraph:
    def count(product: str) -> int:
        # Asking where the call runs is exact. Timing it would not be, on a busy machine.
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            return count_stock(product)
        raise RuntimeError("`count` was called on the event loop, so every other run had to wait for it.")

    return build(count)


@Exercise.from_solution(
    "Mend the blocking node",
    graph=_with_a_blocking_client,
    asynchronous=True,
    cases=[Case({"products": products}) for products in (["teapot", "mug"], ["tray"], _PRODUCTS, [])],
    keys=["total"],
    new_cases=lambda dice: [Case({"products": dice.choices(_PRODUCTS, k=5)})],
    hints=[
        "`count` is a plain function, so there is nothing to await. It has to run in another thread.",
        "`await asyncio.to_thread(function, argument)` does that. Do not call the function yourself.",
    ],
)
def mend_blocking_node() -> object:
    def build_stock_count(count: Callable[[str], int]) -> CompiledStateGraph:
        async def add_up(state: Shelf) -> dict:
            total = 0
            for product in state["products"]:
                total += await asyncio.to_thread(count, product)  # blank: total += count(product)
            return {"total": total}

        return StateGraph(Shelf).add_node(add_up).add_edge(START, "add_up").compile()

    return build_stock_count


class _Screen(TypedDict):
    kg: int
    lines: Any


def _on_nested_graphs(status_lines: Any, names: list[str], parents: list[str]) -> CompiledStateGraph:
    async def quote(kg: int) -> int:
        """Ask a carrier."""
        return kg

    graph = build_quotes_in_turn([tool(name)(quote) for name in names])
    for name in reversed(parents):
        graph = StateGraph(Parcel).add_node(name, graph).add_edge(START, name).compile()

    async def watch(state: _Screen) -> dict:
        # An empty context keeps the streamed graph a run of its own, as it is in a notebook cell.
        return {
            "lines": await asyncio.create_task(status_lines(graph, {"kg": state["kg"]}), context=Context())
        }

    return StateGraph(_Screen).add_node(watch).add_edge(START, "watch").compile()


def _nested(names: list[str], parents: list[str]) -> Case:
    return Case(
        {"kg": 2}, args=[names, parents], note=f"with {'/'.join([*parents, names[0]])} as the first node"
    )


@Exercise.from_solution(
    "Complete the status lines",
    graph=_on_nested_graphs,
    asynchronous=True,
    cases=[
        _nested(["bike", "courier"], ["delivery"]),
        _nested(["post"], []),
        _nested(["van"], ["order", "send"]),
    ],
    keys=["lines"],
    new_cases=lambda dice: [_nested([f"van_{dice.randint(2, 99)}"], ["dispatch"])],
    hints=[
        'Use `async for namespace, update in graph.astream(inputs, stream_mode="updates", subgraphs=True)`.',
        'A namespace is a tuple such as `("delivery:1f3a...",)`. `part.split(":")[0]` drops the id.',
    ],
)
def complete_status_lines() -> object:
    async def status_lines(graph: Any, inputs: dict) -> list[str]:
        lines: list[str] = []
        # blank: # Stream the updates, those of subgraphs too, and add a line for each.
        # begin solution
        async for namespace, update in graph.astream(inputs, stream_mode="updates", subgraphs=True):
            parents = [part.split(":")[0] for part in namespace]
            lines += ["/".join([*parents, node]) for node in update]
        # end solution
        return lines

    return status_lines


class _Request(TypedDict):
    kg: int
    reply: str


async def _calling(server: Any) -> CompiledStateGraph:
    with suppress_langchain_beta_warning():
        from langchain.mcp import MCPAdapter  # slow, and only this exercise needs it

    tools = {tool.name: tool for tool in await MCPAdapter(server).list_tools()}

    async def call_postage(state: _Request) -> dict:
        if "postage" not in tools:
            raise LookupError(f"The server offers no tool named `postage`. It offers: {list(tools)}.")
        if not tools["postage"].description:
            raise ValueError("`postage` has no docstring, so a model could not tell what it is for.")
        call = {"type": "tool_call", "id": "1", "name": "postage", "args": {"kg": state["kg"]}}
        result = await tools["postage"].ainvoke(call)
        return {"reply": "an error" if result.status == "error" else result.text.removesuffix(".0")}

    return StateGraph(_Request).add_node(call_postage).add_edge(START, "call_postage").compile()


@Exercise.from_solution(
    "Build an MCP server",
    graph=_calling,
    asynchronous=True,
    cases=[Case({"kg": kg}) for kg in (3, 20, 21)],
    keys=["reply"],
    new_cases=lambda dice: [Case({"kg": dice.randint(4, 19)})],
    hints=[
        'Import `FastMCP` from `fastmcp`, and start with `post_office = FastMCP("post office")`.',
        "Put `@post_office.tool` above a function with a docstring. Do not call `run`: the check connects to it.",
        "To refuse a parcel, raise `ToolError`, from `fastmcp.exceptions`.",
    ],
)
def build_mcp_server() -> object:
    # begin solution
    from fastmcp import FastMCP
    from fastmcp.exceptions import ToolError

    post_office = FastMCP("post office")

    @post_office.tool
    def postage(kg: int) -> int:
        """Work out the postage for a parcel, in dollars."""
        if kg > 20:
            raise ToolError("The limit is 20 kg.")
        return 4 + 2 * kg

    # end solution

    return post_office

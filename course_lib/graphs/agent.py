"""Lesson 8: an agent written out by hand. One node asks the model, and the other runs the tools."""

from collections.abc import Sequence

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph

INSTRUCTION = "You are a shop's help desk. Call a tool for each part of the question."


def run_tool(call: ToolCall, tools: Sequence[BaseTool]) -> ToolMessage:
    by_name = {tool.name: tool for tool in tools}
    try:
        if call["name"] not in by_name:
            raise ValueError(f"There is no tool named {call['name']}.")
        text = str(by_name[call["name"]].invoke(call["args"]))
    except ValueError as error:  # the model reads this, and can try again or say so
        return ToolMessage(f"Error: {error}", name=call["name"], tool_call_id=call["id"], status="error")
    return ToolMessage(text, name=call["name"], tool_call_id=call["id"])


def calls_in(state: MessagesState) -> list[ToolCall]:
    last = state["messages"][-1]
    return last.tool_calls if isinstance(last, AIMessage) else []


def after_agent(state: MessagesState) -> str:
    return "calls" if calls_in(state) else "done"


def build_agent(model: BaseChatModel, tools: Sequence[BaseTool]) -> CompiledStateGraph:
    # Some providers refuse an empty list of tools.
    model_with_tools = model.bind_tools(tools) if tools else model

    def agent(state: MessagesState) -> dict:
        prompt = [SystemMessage(INSTRUCTION), *state["messages"]]
        return {"messages": [model_with_tools.invoke(prompt)]}

    def run_tools(state: MessagesState) -> dict:
        return {"messages": [run_tool(call, tools) for call in calls_in(state)]}

    builder = StateGraph(MessagesState)
    builder.add_node("agent", agent)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "agent")
    builder.add_conditional_edges(
        "agent",
        after_agent,
        {"calls": "tools", "done": END},
    )
    builder.add_edge("tools", "agent")
    return builder.compile().with_config(recursion_limit=12)

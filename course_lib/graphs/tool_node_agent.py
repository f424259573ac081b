"""Lesson 8: the same agent, with LangGraph's ready-made tools node and router."""

from collections.abc import Sequence

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage
from langchain_core.tools import BaseTool, ToolException
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from course_lib.graphs.agent import INSTRUCTION


def build_tool_node_agent(model: BaseChatModel, tools: Sequence[BaseTool]) -> CompiledStateGraph:
    model_with_tools = model.bind_tools(tools)
    run_tools = ToolNode(tools, handle_tool_errors=(ValueError, ToolException))

    def agent(state: MessagesState) -> dict:
        prompt = [SystemMessage(INSTRUCTION), *state["messages"]]
        return {"messages": [model_with_tools.invoke(prompt)]}

    builder = StateGraph(MessagesState)
    builder.add_node("agent", agent)
    builder.add_node("tools", run_tools)
    builder.add_edge(START, "agent")
    builder.add_conditional_edges("agent", tools_condition)
    builder.add_edge("tools", "agent")
    return builder.compile().with_config(recursion_limit=12)

"""The desk's rival: one agent that carries all three tools."""

from collections.abc import Callable

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import tool
from langgraph.graph.state import CompiledStateGraph


def build_one_agent(
    model: BaseChatModel, calculate: Callable, search: Callable, find_note: Callable
) -> CompiledStateGraph:
    @tool
    def calculator(expression: str) -> str:
        """Work out arithmetic: percentages, unit conversion, comparing numbers."""
        try:
            return calculate(expression)
        except ValueError as error:
            return f"Error: {error}"

    @tool
    def web_search(query: str) -> str:
        """Search for news and for facts that may have changed."""
        pages = [f"{page['title']}\n{page['content']}" for page in search(query)]
        return "\n\n".join(pages) or "No page matches the query."

    @tool
    def python_notes(question: str) -> str:
        """Look up a note on programming: a bug in a snippet, or how Python works."""
        return find_note(question) or "No note matches the question."

    tools = [calculator, web_search, python_notes]
    return create_agent(model, tools, system_prompt="You are a support desk. Use the tools.")

"""Watching one real run of a graph. `hooks` is the only part that reaches into LangGraph's loop."""

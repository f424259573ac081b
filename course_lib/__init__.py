"""LangGraph on a Whiteboard: the library behind the lessons."""

"""The graphs that the lessons teach. Each file is plain LangGraph and imports nothing else from the course."""

"""What the docs assistant says to its models."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

REWRITE = (
    "Rewrite the question as a short search query. Use synonyms that a technical manual would use. "
    "Reply with the query only."
)
FROM_CONTEXT = 'using only the context. If the context does not have the answer, say "I don\'t know."'
ANSWER = f"Answer the question in one or two sentences, {FROM_CONTEXT}"
DRAFT = f"Answer the question in detail, {FROM_CONTEXT}"
POLISH = "Polish the draft: remove repeats and filler. Add nothing. Reply with the new text only."
REVISE = "Revise the draft to follow the feedback, using only the context. Reply with the new draft."
GRADE = "Is the context relevant: does it answer the question?"
PLAN = "Split the question into complete sub-questions. If it asks only one thing, keep it unchanged."
PLAN_EXAMPLES = {
    "What is a view, and how do I drop one?": '{"questions": ["What is a view?", "How do I drop a view?"]}',
    "How do I rename a table?": '{"questions": ["How do I rename a table?"]}',
}
REVIEW = """Grade the draft. It has passed if it meets every criterion. As feedback, say what it lacks.
Criteria:
- names the setting
- cites the page in square brackets"""
ROUTE = """Classify the message.
- report_bug: reports a bug, or says that something is broken
- smalltalk: only a greeting, thanks or goodbye
- search_docs: a question, a request to explain something, or anything else"""
ROUTE_EXAMPLES = {
    "How do I rename a table?": '{"route": "search_docs"}',
    "Thanks, goodbye!": '{"route": "smalltalk"}',
    "This is broken: it crashes.": '{"route": "report_bug"}',
    "What does this error mean?": '{"route": "search_docs"}',
}


def prompt(instruction: str, examples: dict[str, str] | None = None, **parts: str) -> list[BaseMessage]:
    """The instruction, any example turns, then each part that is not empty under its label."""
    messages: list[BaseMessage] = [SystemMessage(instruction)]
    for question, reply in (examples or {}).items():
        messages += [HumanMessage(f"Question: {question}"), AIMessage(reply)]
    labelled = [f"{label.capitalize()}: {text}" for label, text in parts.items() if text]
    return [*messages, HumanMessage("\n\n".join(labelled))]

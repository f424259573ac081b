"""Everything that the researcher says to its model."""

from langchain_core.prompts import ChatPromptTemplate
from pydantic import BaseModel, Field

WRITE_QUERY = ChatPromptTemplate(
    [
        ("system", "Write a search query for the topic. Use a few keywords only."),
        ("human", "Topic: {topic}"),
    ]
)

SUMMARISE = ChatPromptTemplate(
    [
        ("system", "Summarise the context in three sentences. Use only its facts, and keep to its words."),
        ("human", "Topic: {query}\n\nContext:\n{pages}"),
    ]
)

REFLECT = ChatPromptTemplate(
    [
        (
            "system",
            "Name a gap in the summary, such as cost, drawbacks, maintenance, alternatives, history or "
            "benefits, and a short search query for it. Do not repeat a query that was tried.",
        ),
        ("human", "Topic: kayaks\n\nSummary:\nKayaks are light and easy to store.\n\nTried:\nkayaks"),
        ("ai", '{{"knowledge_gap": "cost", "follow_up_query": "kayaks cost"}}'),
        ("human", "Topic: {topic}\n\nSummary:\n{summary}\n\nTried:\n{tried}"),
    ]
)


# Without a max_length, a small model can repeat itself until its reply is cut off.
class Query(BaseModel):
    """A web search."""

    query: str = Field(description="A few keywords", max_length=300)


class Reflection(BaseModel):
    """What the summary still lacks."""

    knowledge_gap: str = Field(description="What is missing, in a few words", max_length=200)
    follow_up_query: str = Field(description="A few keywords that would find it", max_length=200)

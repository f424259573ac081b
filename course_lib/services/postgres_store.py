"""LangGraph's PostgresStore, mended to embed a search's query as a query, as InMemoryStore does."""

from collections.abc import Iterable
from dataclasses import dataclass

from langchain_core.embeddings import Embeddings
from langgraph.store import postgres
from langgraph.store.base import Op, Result, SearchOp


class _Query(str):
    """The Store passes queries and documents alike to `embed_documents`. This type tells them apart."""


@dataclass
class QueriesApart(Embeddings):
    inner: Embeddings

    def embed_query(self, text: str) -> list[float]:
        return self.inner.embed_query(text)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        if all(isinstance(text, _Query) for text in texts):
            return [self.embed_query(str(text)) for text in texts]
        return self.inner.embed_documents(texts)


class PostgresStore(postgres.PostgresStore):
    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return super().batch(
            op._replace(query=_Query(op.query)) if isinstance(op, SearchOp) and op.query else op for op in ops
        )

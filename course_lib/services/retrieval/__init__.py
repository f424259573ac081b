"""Search a folder of documents by meaning: in memory, or in pgvector when a database is set."""

from langchain_core.embeddings import Embeddings

from course_lib import settings
from course_lib.services.retrieval.index import Index
from course_lib.services.retrieval.memory import MemoryIndex
from course_lib.services.retrieval.report import SyncReport

__all__ = ["Index", "SyncReport", "open_index"]


def open_index(name: str, embeddings: Embeddings) -> Index:
    """The index of that name. One in memory starts empty; one in the database keeps what it was given."""
    if not settings.current().database_url:
        return MemoryIndex(name, embeddings)
    from course_lib.services.retrieval.pgvector import PgvectorIndex

    return PgvectorIndex(name, embeddings)

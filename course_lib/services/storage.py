"""Where checkpoints and long-term memories are kept: SQLite and memory, or PostgreSQL when it is set."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from course_lib import settings


@contextmanager
def open_checkpointer(path: str | Path) -> Iterator[BaseCheckpointSaver]:
    """A `SqliteSaver` on the file at `path`, or a `PostgresSaver` (which has no use for `path`)."""
    if settings.current().database_url:
        from langgraph.checkpoint.postgres import PostgresSaver

        from course_lib.services import postgres

        with postgres.pool() as pool:
            saver = PostgresSaver(pool)
            with postgres.setting_up():
                saver.setup()
            yield saver
    else:
        from langgraph.checkpoint.sqlite import SqliteSaver

        file = Path(path).expanduser()
        file.parent.mkdir(parents=True, exist_ok=True)
        with SqliteSaver.from_conn_string(str(file)) as sqlite_saver:
            yield sqlite_saver


@contextmanager
def open_store(embeddings: Embeddings | None = None) -> Iterator[BaseStore]:
    """An `InMemoryStore` or a `PostgresStore`. With `embeddings`, its `search` takes a `query`."""
    if settings.current().database_url:
        from course_lib.services import postgres, vector_spaces
        from course_lib.services.postgres_store import PostgresStore, QueriesApart

        # A Store has one table of vectors, so each embedding model gets a Store in a schema of its own.
        space = vector_spaces.find_or_create(embeddings) if embeddings else None
        with postgres.pool(space.schema if space else None) as pool:
            if space:
                exact = {"kind": "flat"}  # HNSW would filter by namespace afterwards, and miss items
                embed = QueriesApart(space.embeddings)
                index: Any = {"embed": embed, "dims": space.dimensions, "ann_index_config": exact}
                store = PostgresStore(pool, index=index)
            else:
                store = PostgresStore(pool)
            with postgres.setting_up():
                store.setup()
            yield store
    elif embeddings:
        yield InMemoryStore(index={"embed": embeddings, "dims": len(embeddings.embed_query("size"))})
    else:
        yield InMemoryStore()

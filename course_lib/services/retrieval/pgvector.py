"""The index in PostgreSQL: one table of chunks, with an HNSW index on their vectors."""

import hashlib

from langchain_core.embeddings import Embeddings
from psycopg import sql

from course_lib.services import postgres, vector_spaces
from course_lib.services.retrieval.chunks import Chunk
from course_lib.services.retrieval.index import Index, Vectors
from course_lib.settings import SetupError

_MAX_DIMENSIONS = 4000
_MAX_FULL_PRECISION = 2000  # past this, HNSW takes only half-precision vectors

_CREATE_TABLE = """CREATE TABLE IF NOT EXISTS {table} (
    source text, position integer, title text NOT NULL, text text NOT NULL, digest text NOT NULL,
    embedding vector({dimensions}) NOT NULL, PRIMARY KEY (source, position))"""
# The vectors have length 1, so the inner product (<#> gives its negative) ranks as the cosine does.
_CREATE_HNSW = "CREATE INDEX IF NOT EXISTS {hnsw} ON {table} USING hnsw ((embedding::{type}) {operators})"
_NEAREST = """SELECT -(embedding <#> %(vector)s), source, position, title, text FROM {table}
    ORDER BY embedding::{type} <#> %(vector)s::{type} LIMIT %(limit)s"""
_EXACT = """SELECT -(embedding <#> %(vector)s) AS score, source, position, title, text FROM {table}
    ORDER BY score DESC LIMIT %(limit)s"""
# Long vectors are stored apart from their table, which then looks so small that the planner would read it all.
_USE_HNSW = "SELECT set_config('hnsw.ef_search', %s, true), set_config('enable_seqscan', 'off', true)"
# Deleted rows count among the candidates until they are vacuumed. From 0.8, pgvector can search on past them.
_SEARCH_ON = """SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true) FROM pg_extension
    WHERE extname = 'vector' AND string_to_array(extversion, '.')::int[] >= ARRAY[0, 8]"""
_LOCK = "LOCK {table} IN SHARE ROW EXCLUSIVE MODE"  # one writer at a time


class PgvectorIndex(Index):
    """Connects for each call, so it needs no closing and parallel nodes can share it."""

    def __init__(self, name: str, embeddings: Embeddings) -> None:
        schema, dimensions, embeddings = vector_spaces.find_or_create(embeddings)
        super().__init__(name, embeddings)
        if dimensions > _MAX_DIMENSIONS:
            raise SetupError(
                f"These vectors have {dimensions} dimensions; pgvector indexes at most {_MAX_DIMENSIONS}. "
                "Choose a smaller model in COURSE_EMBEDDINGS, such as ollama:nomic-embed-text."
            )
        table = f"chunks_{hashlib.sha256(name.encode()).hexdigest()[:16]}"  # any name fits, and none is SQL
        kind = "vector" if dimensions <= _MAX_FULL_PRECISION else "halfvec"
        self._parts = {
            "schema": sql.Identifier(schema),
            "table": sql.Identifier(schema, table),
            "hnsw": sql.Identifier(f"{table}_hnsw"),
            "dimensions": sql.Literal(dimensions),
            "type": sql.SQL(f"{kind}({dimensions:d})"),
            "operators": sql.SQL(f"{kind}_ip_ops"),
        }
        with postgres.setting_up() as connection:
            connection.execute(self._sql(_CREATE_TABLE))

    def _sql(self, statement: str) -> sql.Composed:
        return sql.SQL(statement).format(**self._parts)

    def _digests(self) -> dict[str, str]:
        with postgres.connect() as connection:
            return dict(
                connection.execute(self._sql("SELECT DISTINCT source, digest FROM {table}")).fetchall()
            )

    def _store(self, digests: dict[str, str], chunks: list[Chunk], vectors: Vectors) -> int:
        with postgres.connect(vectors=True) as connection:
            with connection.transaction():
                connection.execute(self._sql(_LOCK))
                unchanged = digests.keys() - {chunk.source for chunk in chunks}
                deleted = connection.execute(
                    self._sql("DELETE FROM {table} WHERE source NOT IN (SELECT unnest(%s::text[]))"),
                    [list(unchanged)],
                ).rowcount
                [(kept,)] = connection.execute(self._sql("SELECT count(*) FROM {table}"))
                # Building the HNSW graph afresh is far quicker than changing most of it row by row.
                if max(len(chunks), deleted) > kept:
                    connection.execute(self._sql("DROP INDEX IF EXISTS {schema}.{hnsw}"))
                with connection.cursor().copy(self._sql("COPY {table} FROM STDIN (FORMAT BINARY)")) as copy:
                    copy.set_types(["text", "int4", "text", "text", "text", "vector"])
                    for chunk, vector in zip(chunks, vectors, strict=True):
                        copy.write_row((*chunk, digests[chunk.source], vector))
            # A graph built before the deleted rows are gone would hold them too. Until then, search is exact.
            if deleted > kept:
                connection.execute(self._sql("VACUUM {table}"))
            with connection.transaction():
                connection.execute(self._sql(_LOCK))
                # Parallel workers would claim all of this at once as shared memory, of which a container has 64 MB.
                connection.execute("SET LOCAL maintenance_work_mem = '512MB'")
                connection.execute("SET LOCAL max_parallel_maintenance_workers = 0")
                connection.execute(self._sql(_CREATE_HNSW))
        return kept + len(chunks)

    def _nearest(self, vector: Vectors, limit: int) -> list[tuple[float, Chunk]]:
        values = {"vector": vector, "limit": limit}
        with postgres.connect(vectors=True) as connection:
            with connection.transaction():
                connection.execute(_USE_HNSW, [str(limit)])
                connection.execute(_SEARCH_ON)
                rows = connection.execute(self._sql(_NEAREST), values).fetchall()
            if len(rows) < limit:  # the table is small, or the graph does not lead to enough of it
                rows = connection.execute(self._sql(_EXACT), values).fetchall()
        return [(score, Chunk(*columns)) for score, *columns in rows]

    def _chunks(self) -> list[Chunk]:
        with postgres.connect() as connection:
            rows = connection.execute(self._sql("SELECT source, position, title, text FROM {table}"))
            return [Chunk(*row) for row in rows]

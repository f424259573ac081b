"""Measure what `hnsw.ef_search` buys and what it costs, on the PostgreSQL that is set."""

import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import psycopg

from course_lib.services import postgres

NEIGHBOURS = 10
_DIMENSIONS = 64
_QUERIES = 50
_NEAREST = f"SELECT id FROM recall_points ORDER BY embedding <-> %s LIMIT {NEIGHBOURS}"


class Measurement(NamedTuple):
    ef_search: int
    recall: float  # the share of the 10 true nearest neighbours that the index found
    milliseconds: float  # the median query, as the client sees it


def measure_recall(ef_searches: Sequence[int] = (10, 40, 100, 200), rows: int = 10_000) -> list[Measurement]:
    """Index seeded random vectors in a table that is then rolled back, and compare with an exact search."""
    if not all(NEIGHBOURS <= value <= 1000 for value in ef_searches):
        raise ValueError(f"Choose ef_search from {NEIGHBOURS}, the number of neighbours asked for, to 1000.")
    random = np.random.default_rng(0)
    points = random.standard_normal((rows, _DIMENSIONS), dtype=np.float32)
    queries = random.standard_normal((_QUERIES, _DIMENSIONS), dtype=np.float32)

    hits: dict[int, int] = defaultdict(int)
    seconds: dict[int, list[float]] = defaultdict(list)
    with postgres.connect(vectors=True) as connection, connection.transaction(force_rollback=True):
        connection.execute("SET LOCAL temp_buffers = '32MB'")  # room for the table and its index
        _build_index(connection, points)
        for query in queries:
            truth = set(np.linalg.norm(points - query, axis=1).argsort()[:NEIGHBOURS])
            for ef_search in dict.fromkeys(ef_searches):  # in turns, so that a busy moment slows them alike
                connection.execute("SELECT set_config('hnsw.ef_search', %s, true)", [str(ef_search)])
                # ANALYZE runs the query too, so that every timing starts from a warm cache.
                plan = connection.execute(f"EXPLAIN ANALYZE {_NEAREST}", [query], prepare=False).fetchall()
                if "recall_hnsw" not in str(plan):
                    raise ValueError(
                        f"With {rows:,} rows and ef_search {ef_search}, PostgreSQL reads the whole table, "
                        "which would look like perfect recall. Use more rows or a lower ef_search."
                    )
                start = time.perf_counter()
                found = connection.execute(_NEAREST, [query], prepare=False).fetchall()
                seconds[ef_search].append(time.perf_counter() - start)
                hits[ef_search] += sum(point in truth for (point,) in found)
    return [
        Measurement(ef_search, hits[ef_search] / (NEIGHBOURS * _QUERIES), 1000 * statistics.median(times))
        for ef_search, times in seconds.items()
    ]


def _build_index(connection: psycopg.Connection, points: np.ndarray) -> None:
    connection.execute(f"CREATE TEMP TABLE recall_points (id integer, embedding vector({_DIMENSIONS}))")
    with connection.cursor().copy("COPY recall_points FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(["integer", "vector"])
        for row in enumerate(points):
            copy.write_row(row)
    connection.execute("CREATE INDEX recall_hnsw ON recall_points USING hnsw (embedding vector_l2_ops)")
    connection.execute("ANALYZE recall_points")

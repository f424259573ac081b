"""Measure what `hnsw.ef_search` buys and what it costs, on the PostgreSQL that is set."""

import statistics
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from course_lib.services import postgres

NEIGHBOURS = 10
_DIMENSIONS = 64
_QUERIES = 50
_NEAREST = f"SELECT id FROM recall_points ORDER BY embedding <-> %s LIMIT {NEIGHBOURS}"


class Measurement(NamedTuple):
    ef_search: int
    recall: float  # the share of the 10 true nearest neighbours that the index found
    milliseconds: float  # the median query, as the client sees it


def measure_recall(
    ef_searches: Sequence[int] = (10, 20, 40, 100, 200), rows: int = 10_000
) -> list[Measurement]:
    """Index seeded random vectors in a table that is rolled back afterwards, and compare with NumPy's answers."""
    if not all(NEIGHBOURS <= value <= 1000 for value in ef_searches):
        raise ValueError(f"Choose ef_search from {NEIGHBOURS}, the number of neighbours asked for, to 1000.")
    random = np.random.default_rng(0)
    points = random.standard_normal((rows, _DIMENSIONS), dtype=np.float32)
    queries = random.standard_normal((_QUERIES, _DIMENSIONS), dtype=np.float32)
    truths = [set(np.linalg.norm(points - query, axis=1).argsort()[:NEIGHBOURS]) for query in queries]

    measurements = []
    with postgres.connect(vectors=True) as connection, connection.transaction(force_rollback=True):
        connection.execute(f"CREATE TEMP TABLE recall_points (id integer, embedding vector({_DIMENSIONS}))")
        with connection.cursor().copy("COPY recall_points FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["integer", "vector"])
            for row in enumerate(points):
                copy.write_row(row)
        connection.execute("CREATE INDEX recall_hnsw ON recall_points USING hnsw (embedding vector_l2_ops)")
        connection.execute("ANALYZE recall_points")

        for ef_search in ef_searches:
            connection.execute("SELECT set_config('hnsw.ef_search', %s, true)", [str(ef_search)])
            plan = connection.execute(f"EXPLAIN {_NEAREST}", [queries[0]], prepare=False).fetchall()
            if "recall_hnsw" not in str(plan):
                raise ValueError(
                    f"With {rows:,} rows and ef_search {ef_search}, PostgreSQL reads the whole table instead "
                    "of the index, which would look like perfect recall. Use more rows or a lower ef_search."
                )
            hits, seconds = 0, []
            for query, truth in zip(queries, truths, strict=True):
                start = time.perf_counter()
                found = connection.execute(_NEAREST, [query], prepare=False).fetchall()
                seconds.append(time.perf_counter() - start)
                hits += sum(point in truth for (point,) in found)
            recall = hits / (NEIGHBOURS * _QUERIES)
            measurements.append(Measurement(ef_search, recall, 1000 * statistics.median(seconds)))
    return measurements

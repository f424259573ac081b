"""Gives each embedding model a PostgreSQL schema of its own, so that two models' vectors never meet."""

from typing import NamedTuple

import numpy as np
import psycopg
from langchain_core.embeddings import Embeddings

from course_lib.services import postgres
from course_lib.settings import SetupError

# Covers the tables in each schema too. tests/services/samples keeps a database of every released format.
FORMAT = 1
# A name can come to mean other weights, so a model is also known by its vector for this text.
_PROBE = "The quick brown fox asked 42 questions about refunds, graphs and winter wheat."
_SAME_MODEL = 0.999  # the least cosine between two probes; hardware changes the last digits


class VectorSpace(NamedTuple):
    schema: str
    dimensions: int
    embeddings: Embeddings  # what to make this space's vectors with


def find_or_create(embeddings: Embeddings) -> VectorSpace:
    """A space that was filled before its model was given prefixes is still used, and without them."""
    ways = [embeddings, *([embeddings.unprefixed] if hasattr(embeddings, "unprefixed") else [])]
    probes = [[float(value) for value in way.embed_query(_PROBE)] for way in ways]
    with postgres.connect(vectors=True) as connection, postgres.setting_up():
        connection.execute(
            """CREATE TABLE IF NOT EXISTS course_vector_spaces (
                id serial PRIMARY KEY, format integer NOT NULL,
                model text NOT NULL, probe real[] NOT NULL)"""
        )
        if connection.execute("SELECT 1 FROM course_vector_spaces WHERE format > %s", [FORMAT]).fetchone():
            raise SetupError(
                "A newer version of the course wrote the vectors in this database. "
                "Update the course, or name another database in COURSE_DATABASE_URL."
            )
        for way, probe in zip(ways, probes, strict=True):
            if number := _find(connection, way, probe):
                return VectorSpace(f"course_vectors_{number}", len(probe), way)
        with connection.transaction():
            [(number,)] = connection.execute(
                "INSERT INTO course_vector_spaces (format, model, probe) VALUES (%s, %s, %s) RETURNING id",
                [FORMAT, _name(embeddings), probes[0]],
            )
            connection.execute(f"CREATE SCHEMA course_vectors_{number:d}")
    return VectorSpace(f"course_vectors_{number}", len(probes[0]), embeddings)


def _name(embeddings: Embeddings) -> str:
    return str(getattr(embeddings, "model", type(embeddings).__name__))


def _find(connection: psycopg.Connection, embeddings: Embeddings, probe: list[float]) -> int | None:
    known = connection.execute(
        "SELECT id, probe FROM course_vector_spaces WHERE model = %s ORDER BY id", [_name(embeddings)]
    )
    return next((number for number, theirs in known if _alike(probe, theirs)), None)


def _alike(ours: list[float], theirs: list[float]) -> bool:
    if len(ours) != len(theirs):
        return False
    return bool(np.dot(ours, theirs) >= _SAME_MODEL * np.linalg.norm(ours) * np.linalg.norm(theirs))

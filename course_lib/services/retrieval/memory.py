"""The default index: one NumPy array, searched exactly."""

from typing import NamedTuple

import numpy as np

from course_lib.services.retrieval.chunks import Chunk
from course_lib.services.retrieval.index import Index, Vectors


class _Contents(NamedTuple):
    digests: dict[str, str]
    chunks: list[Chunk]
    vectors: Vectors


class MemoryIndex(Index):
    # Replaced whole and never changed in place, so a search during a sync sees the old index or the new.
    _contents = _Contents({}, [], np.empty((0, 0), np.float32))

    def _digests(self) -> dict[str, str]:
        return self._contents.digests

    def _store(self, digests: dict[str, str], chunks: list[Chunk], vectors: Vectors) -> int:
        old = self._contents
        replaced = {chunk.source for chunk in chunks} | (old.digests.keys() - digests.keys())
        kept = [row for row, chunk in enumerate(old.chunks) if chunk.source not in replaced]
        self._contents = _Contents(
            digests, [*(old.chunks[row] for row in kept), *chunks], np.array([*old.vectors[kept], *vectors])
        )
        return len(self._contents.chunks)

    def _nearest(self, vector: Vectors, limit: int) -> list[tuple[float, Chunk]]:
        _, chunks, vectors = self._contents
        if not chunks:
            return []
        scores = vectors @ vector
        return [(float(scores[row]), chunks[row]) for row in np.argsort(-scores, kind="stable")[:limit]]

    def _chunks(self) -> list[Chunk]:
        return self._contents.chunks

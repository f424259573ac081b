"""Embeddings that need no model: texts that share words are near."""

import hashlib
import math
from collections import Counter
from functools import lru_cache

import numpy as np
from langchain_core.embeddings import Embeddings

from course_lib.models.fake.words import stems

DIMENSIONS = 1024  # pgvector's HNSW index takes up to 2,000
# Each stem is spread over several places, so one hash collision cannot make two words look alike.
_PLACES = 4


class WordEmbeddings(Embeddings):
    """Unit vectors of hashed word stems, the same in every process."""

    # Indexes are stored under this name. Change it whenever the vectors change.
    model = "fake-words-1"

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        vector = np.zeros(DIMENSIONS)
        for stem, count in Counter(stems(text)).items():
            places, signs = _places(stem)
            vector[places] += signs * (1 + math.log(count))
        if not vector.any():
            vector[0] = 1  # No stem lands here, and a zero vector has no cosine distance.
        return (vector / np.linalg.norm(vector)).tolist()


@lru_cache(maxsize=100_000)
def _places(stem: str) -> tuple[np.ndarray, np.ndarray]:
    hashes = np.frombuffer(hashlib.blake2b(stem.encode(), digest_size=4 * _PLACES).digest(), dtype="<u4")
    return 1 + (hashes >> 1) % (DIMENSIONS - 1), np.where(hashes & 1, 1.0, -1.0)

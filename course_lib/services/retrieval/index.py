"""What every index does. A subclass says only where the vectors are kept."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from course_lib import settings
from course_lib.services.retrieval.chunks import Chunk, split
from course_lib.services.retrieval.folder import read_folder
from course_lib.services.retrieval.report import SyncReport

Vectors = NDArray[np.float32]
_BATCH = 32
_BAR_AFTER_SECONDS = 0.5
_MAX_EF_SEARCH = 1000  # pgvector's own limit


class Index(ABC):
    """Passages from one folder, each with its vector from one embedding model."""

    def __init__(self, name: str, embeddings: Embeddings) -> None:
        self.name = name
        self._embeddings = embeddings

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def sync(self, folder: str | Path, *, encoding: str = settings.WESTERN) -> SyncReport:
        """Make the index mirror the folder. Only new and changed files are embedded.

        Nothing is stored until every vector is ready, so an interrupted run leaves the old index whole.
        `encoding` is for the text files that are not Unicode.
        """
        texts, skipped, notes = read_folder(Path(folder).expanduser(), encoding)
        digests = {source: hashlib.sha256(text.encode()).hexdigest() for source, text in texts.items()}
        known = self._digests()
        fresh = [source for source in texts if known.get(source) != digests[source]]
        chunks = [chunk for source in fresh for chunk in split(source, texts[source])]
        total = self._store(digests, chunks, self._embed(chunks))
        return SyncReport(
            added=[source for source in fresh if source not in known],
            updated=[source for source in fresh if source in known],
            removed=sorted(known.keys() - texts.keys()),
            unchanged=[source for source in texts if known.get(source) == digests[source]],
            skipped=skipped,
            chunks=total,
            notes=notes,
        )

    def search(self, query: str, k: int = 4, *, ef_search: int = 200) -> list[Document]:
        """Up to `k` passages, nearest first. `metadata["score"]` is the cosine similarity, always above 0.

        `ef_search` is how many candidates pgvector's HNSW index keeps. The search in memory is exact.
        """
        if not (1 <= k <= _MAX_EF_SEARCH and 1 <= ef_search <= _MAX_EF_SEARCH):
            raise ValueError(f"k and ef_search run from 1 to {_MAX_EF_SEARCH}; got {k} and {ef_search}.")
        if not query.strip():
            return []
        vector = unit_vectors([self._embeddings.embed_query(query)])[0]
        # Rounding hides the last digits, in which NumPy and pgvector differ, so both break ties alike.
        found = [(round(score, 4), chunk) for score, chunk in self._nearest(vector, max(k, ef_search))]
        found.sort(key=lambda pair: (-pair[0], pair[1]))
        return [_document(chunk, score=score) for score, chunk in found[:k] if score > 0]

    def chunks(self) -> list[Document]:
        """Every passage, by file and position."""
        return [_document(chunk) for chunk in sorted(self._chunks())]

    def _embed(self, chunks: list[Chunk]) -> Vectors:
        from tqdm.auto import tqdm

        batches = []
        quiet = settings.using_defaults()  # compared outputs must not depend on the machine's speed
        with tqdm(
            desc="Indexing",
            total=len(chunks),
            unit="chunk",
            delay=_BAR_AFTER_SECONDS,
            leave=False,
            disable=quiet,
        ) as bar:
            for start in range(0, len(chunks), _BATCH):
                # The title says what a passage from the middle of a page is about.
                texts = [f"{chunk.title}\n\n{chunk.text}" for chunk in chunks[start : start + _BATCH]]
                batches.append(unit_vectors(self._embeddings.embed_documents(texts)))
                bar.update(len(texts))
        return np.concatenate(batches) if batches else np.empty((0, 0), np.float32)

    @abstractmethod
    def _digests(self) -> dict[str, str]:
        """The digest of each indexed file."""

    @abstractmethod
    def _store(self, digests: dict[str, str], chunks: list[Chunk], vectors: Vectors) -> int:
        """In one step, keep only the files that match `digests` and add the chunks. Returns the total."""

    @abstractmethod
    def _nearest(self, vector: Vectors, limit: int) -> Iterable[tuple[float, Chunk]]: ...

    @abstractmethod
    def _chunks(self) -> Iterable[Chunk]: ...


def unit_vectors(rows: list[list[float]]) -> Vectors:
    """Scaled to length 1, so that an inner product is a cosine. A vector of zeros stays as it is."""
    vectors = np.asarray(rows, dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths == 0, 1, lengths)).astype(np.float32)


def _document(chunk: Chunk, **extra: float) -> Document:
    metadata = {"source": chunk.source, "title": chunk.title, "position": chunk.position, **extra}
    return Document(chunk.text, metadata=metadata)

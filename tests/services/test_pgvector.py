"""What only the index in PostgreSQL has to do: last, keep models apart, and use HNSW."""

from pathlib import Path

import numpy as np
import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding, Embeddings

from course_lib import settings
from course_lib.models.fake import WordEmbeddings
from course_lib.services import postgres
from course_lib.services.retrieval import open_index
from course_lib.services.storage import open_store
from course_lib.settings import SetupError

pytestmark = pytest.mark.usefixtures("database_url")


class Letters(Embeddings):
    """Counts the given letters. Other letters are another model under the same name."""

    model = "letters"

    def __init__(self, letters="aeiou"):
        self.letters = letters

    def embed_query(self, text):
        return [float(text.count(letter)) for letter in self.letters]

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


@pytest.fixture
def docs():
    Path("docs").mkdir()
    Path("docs/a.md").write_text("banana salad")
    Path("docs/o.md").write_text("good soup")
    return Path("docs")


def test_it_ranks_the_course_documents_as_memory_does(monkeypatch):
    def ranking():
        index = open_index("docs", WordEmbeddings())
        index.sync(settings.DATA / "docs")
        queries = ["How do I raise recall?", "resume a paused thread", "index build memory"]
        return [
            [(hit.metadata["source"], hit.metadata["position"]) for hit in index.search(q)] for q in queries
        ]

    in_postgres = ranking()
    monkeypatch.delenv("COURSE_DATABASE_URL")
    assert in_postgres == ranking()
    assert all(in_postgres)


@pytest.mark.parametrize("other", [Letters("uoiea"), Letters("ao")], ids=["same size", "other size"])
def test_two_embedding_models_never_meet(docs, other):
    open_index("docs", Letters()).sync(docs)
    with open_store(Letters()) as store:
        store.put(("facts",), "lunch", {"text": "banana"})

    second = open_index("docs", other)
    assert second.search("papaya") == []
    assert second.sync(docs).added == ["a.md", "o.md"]
    with open_store(other) as store:
        store.put(("facts",), "dinner", {"text": "soup"})
        assert [item.key for item in store.search(("facts",), query="papaya")] == ["dinner"]

    for embeddings in (Letters(), other):
        assert open_index("docs", embeddings).search("papaya")[0].page_content == "banana salad"
    with open_store(Letters()) as store:
        assert [item.key for item in store.search(("facts",), query="papaya")] == ["lunch"]


def test_a_failure_while_writing_leaves_the_old_index_whole(docs, monkeypatch):
    index = open_index("docs", Letters())
    index.sync(docs)
    before = index.chunks()
    (docs / "a.md").unlink()
    (docs / "o.md").write_text("cold broth")
    monkeypatch.setattr(Letters, "embed_documents", lambda self, texts: [[1.0] for _ in texts])
    with pytest.raises(Exception, match="expected 5 dimensions"):
        index.sync(docs)
    assert index.chunks() == before


def test_ef_search_reaches_the_hnsw_index(docs):
    (docs / "many.md").write_text("\n".join(f"# Part {number}\ntext" for number in range(3000)))
    embeddings = DeterministicFakeEmbedding(size=64)
    index = open_index("docs", embeddings)
    index.sync(docs)
    with postgres.connect() as connection:
        connection.execute("ANALYZE")

    def total_score(ef_search):
        return np.sum(
            [hit.metadata["score"] for q in "abcdefgh" for hit in index.search(q, 5, ef_search=ef_search)]
        )

    assert total_score(5) < total_score(100)  # an exact scan would give the same both times


def test_wide_vectors_are_indexed_up_to_the_limit(docs):
    index = open_index("docs", Letters("ao" * 1536))
    index.sync(docs)
    assert index.search("papaya")[0].page_content == "banana salad"
    with pytest.raises(SetupError, match="at most 4000"):
        open_index("docs", Letters("ao" * 2048))


@pytest.mark.parametrize(
    "sample", sorted(Path(__file__).with_name("samples").glob("vectors-*.sql")), ids=lambda path: path.name
)
def test_a_database_of_each_released_format_still_works(docs, sample):
    with postgres.connect() as connection:
        connection.execute(sample.read_text())
    index = open_index("docs", Letters())
    assert index.search("papaya")[0].page_content == "banana salad"
    assert index.sync(docs).unchanged == ["a.md", "o.md"]


def test_a_newer_format_is_refused():
    open_index("docs", Letters())
    with postgres.connect() as connection:
        connection.execute("UPDATE course_vector_spaces SET format = format + 1")
    with pytest.raises(SetupError, match="newer version"):
        open_index("docs", Letters())

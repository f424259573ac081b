"""The index in memory and the one in pgvector, held to the same tests."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from course_lib import settings
from course_lib.models import get_embeddings
from course_lib.models.fake import WordEmbeddings
from course_lib.services.retrieval import open_index

pytestmark = pytest.mark.usefixtures("either_database")

PAGES = {
    "refunds.md": "# Refunds\n\nA refund takes five days.\n",
    "farm/wheat.rst": "Wheat\n=====\n\nSow wheat in autumn.\n",
    "tea.adoc": "= Tea\n\nBrew green tea for two minutes.\n",
    "hours.txt": "The shop opens at nine.\n",
}


class Watched(WordEmbeddings):
    """Notes the texts that it embeds, and can be interrupted at one."""

    def __init__(self, stop_at="never"):
        super().__init__()
        self.texts, self.stop_at = [], stop_at

    def embed_documents(self, texts):
        if any(self.stop_at in text for text in texts):
            raise KeyboardInterrupt
        self.texts += texts
        return super().embed_documents(texts)


@pytest.fixture
def docs():
    Path("docs/farm").mkdir(parents=True)
    for name, text in PAGES.items():
        Path("docs", name).write_text(text)
    return Path("docs")


@pytest.fixture
def index(docs, either_database):
    opened = open_index("docs", WordEmbeddings())
    opened.sync(docs)
    return opened


def sources(documents):
    return [document.metadata["source"] for document in documents]


def test_each_format_is_found_with_its_source_and_title(index):
    for query, source, title in [
        ("How long do refunds take?", "refunds.md", "Refunds"),
        ("sowing wheat", "farm/wheat.rst", "Wheat"),
        ("brewing tea", "tea.adoc", "Tea"),
        ("When does the shop open?", "hours.txt", "hours"),
    ]:
        [best] = index.search(query, k=1)
        assert (best.metadata["source"], best.metadata["title"]) == (source, title)
        assert best.page_content == PAGES[source].strip()


def test_the_nearest_comes_first(index):
    found = index.search("Brew green tea, or sow?")
    assert sources(found)[:2] == ["tea.adoc", "farm/wheat.rst"]
    assert 1 >= found[0].metadata["score"] > found[1].metadata["score"] > 0


def test_a_query_without_words_finds_nothing(index):
    assert index.search("") == index.search("  ") == index.search("?!") == []


def test_a_small_ef_search_still_gives_k_results(index, docs):
    for number in range(30):
        (docs / f"{number}.md").write_text(f"Refund rule {number}")
    index.sync(docs)
    assert len(index.search("refund rule", k=10, ef_search=2)) == 10
    with pytest.raises(ValueError, match="from 1 to 1000"):
        index.search("refund", ef_search=5000)


def test_indexing_again_follows_the_folder_and_embeds_only_what_changed(docs):
    embeddings = Watched()
    index = open_index("docs", embeddings)
    assert repr(index.sync(docs)) == "4 files in 4 chunks: 4 added, 0 updated, 0 removed, 0 unchanged"
    embeddings.texts.clear()
    (docs / "refunds.md").write_text("A refund takes ten days.")
    (docs / "new.md").write_text("Gift cards")
    (docs / "tea.adoc").unlink()
    report = index.sync(docs)
    assert (report.added, report.updated, report.removed) == (["new.md"], ["refunds.md"], ["tea.adoc"])
    assert len(embeddings.texts) == 2
    assert repr(index.sync(docs)) == "4 files in 4 chunks: 0 added, 0 updated, 0 removed, 4 unchanged"
    assert sources(index.chunks()) == ["farm/wheat.rst", "hours.txt", "new.md", "refunds.md"]
    assert "ten days" in index.search("refund")[0].page_content


def test_an_empty_folder_empties_the_index(index):
    Path("empty").mkdir()
    assert index.sync("empty").chunks == 0
    assert index.search("refund") == index.chunks() == []


def test_an_interrupted_run_leaves_the_old_index_whole(docs):
    index = open_index("docs", Watched(stop_at="number 90"))
    index.sync(docs)
    before = index.chunks()
    (docs / "tea.adoc").unlink()
    (docs / "refunds.md").write_text("\n".join(f"# Rule\nnumber {number}" for number in range(100)))
    with pytest.raises(KeyboardInterrupt):
        index.sync(docs)
    assert index.chunks() == before
    assert sources(index.search("tea", k=1)) == ["tea.adoc"]


def test_a_wrong_path_loses_nothing(index):
    for path, what in [("dcos", "does not exist"), ("docs/tea.adoc", "is a file")]:
        with pytest.raises(NotADirectoryError, match=what):
            index.sync(path)
    assert len(index.chunks()) == 4


def test_indexes_with_other_names_are_apart(index):
    assert open_index('docs"; DROP TABLE x; -- %s {table}', WordEmbeddings()).chunks() == []
    assert len(index.chunks()) == 4


def test_parallel_nodes_can_share_an_index(index, docs):
    def work(number):
        index.sync(docs)
        return sources(index.search("wheat", k=1))

    (docs / "new.md").write_text("Gift cards")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [["farm/wheat.rst"]] * 4
    assert len(index.chunks()) == 5


def test_real_embeddings_find_a_page_that_shares_no_word(ollama_host, docs):
    index = open_index("docs", get_embeddings())
    index.sync(docs)
    assert sources(index.search("Can I get my money back?", k=1)) == ["refunds.md"]


def test_a_slow_run_shows_a_progress_bar_except_under_nbval(docs, monkeypatch, capsys):
    monkeypatch.setattr("course_lib.services.retrieval.index._BAR_AFTER_SECONDS", 0)
    open_index("first", WordEmbeddings()).sync(docs)
    assert "Indexing" in capsys.readouterr().err
    monkeypatch.setenv(settings.USE_DEFAULTS, "1")
    open_index("second", WordEmbeddings()).sync(docs)
    assert capsys.readouterr().err == ""

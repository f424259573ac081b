"""The index in memory and the one in pgvector, held to the same tests."""

import os
import unicodedata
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
CAFE = "# Café Zoë\n\nLa crème brûlée coûte 5 €.\n\nNous sommes fermés à Noël, désolés.\n"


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


@pytest.mark.parametrize(
    ("query", "source", "title"),
    [
        ("How long do refunds take?", "refunds.md", "Refunds"),
        ("sowing wheat", "farm/wheat.rst", "Wheat"),
        ("brewing tea", "tea.adoc", "Tea"),
        ("When does the shop open?", "hours.txt", "hours"),
    ],
)
def test_each_format_is_found_with_its_source_and_title(index, query, source, title):
    [best] = index.search(query, k=1)
    assert (best.metadata["source"], best.metadata["title"]) == (source, title)
    assert best.page_content == PAGES[source].strip()


def test_the_nearest_comes_first(index):
    found = index.search("Brew green tea, or sow?")
    assert sources(found)[:2] == ["tea.adoc", "farm/wheat.rst"]
    assert 1 >= found[0].metadata["score"] > found[1].metadata["score"] > 0


@pytest.mark.parametrize("query", ["", "  ", "?!"])
def test_a_query_without_words_finds_nothing(index, query):
    assert index.search(query) == []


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


@pytest.mark.parametrize(("path", "what"), [("dcos", "does not exist"), ("docs/tea.adoc", "is a file")])
def test_a_wrong_path_loses_nothing(index, path, what):
    with pytest.raises(NotADirectoryError, match=what):
        index.sync(path)
    assert len(index.chunks()) == 4


def test_files_read_the_same_however_they_were_saved(index):
    saved = {
        "plain.md": CAFE.encode(),
        "UPPER.MD": CAFE.encode(),
        "windows.md": CAFE.replace("\n", "\r\n").encode("cp1252"),
        "pasted.md": CAFE.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        "bom.md": CAFE.encode("utf-8-sig"),
        "utf16.md": CAFE.replace("\n", "\r\n").encode("utf-16"),
        "d'été, à l'ombre.md": unicodedata.normalize("NFD", CAFE).encode(),
    }
    Path("saved").mkdir()
    for name, content in saved.items():
        Path("saved", name).write_bytes(content)
    index.sync("saved")
    assert sources(index.chunks()) == sorted(saved)
    assert {(each.metadata["title"], each.page_content) for each in index.chunks()} == {
        ("Café Zoë", CAFE.strip())
    }


def test_every_file_left_out_is_named(index, docs):
    (docs / "empty.md").write_text(" \n")
    (docs / "photo.md").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (docs / "huge.txt").write_text("word " * 500_000)
    (docs / "report.pdf").write_text("%PDF")
    (docs / ".git").mkdir()
    (docs / "loop").symlink_to(docs.resolve())
    (docs / "gone.md").symlink_to("nowhere")
    os.mkfifo(docs / "pipe.txt")
    report = index.sync(docs)
    expected = {
        "empty.md": "empty",
        "photo.md": "binary",
        "huge.txt": "over 2 MB",
        "report.pdf": "not Markdown",
        ".git": "hidden",
        "loop": "a link",
        "gone.md": "a broken link",
        "pipe.txt": "a broken link, or not an ordinary file",
    }
    assert [name for name, why in expected.items() if f"skipped {name}: {why}" not in repr(report)] == []
    assert report.chunks == 4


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

from concurrent.futures import ThreadPoolExecutor

import pytest

from course_lib.models.fake import WordEmbeddings
from course_lib.services.docs_search import DocsSearch


@pytest.fixture
def docs(tmp_path):
    pages = {
        "boats.md": "# Boats\n\nBoats leave from the pier.",
        "ferry.md": "# Ferry\n\nThe ferry leaves from the pier at noon.",
        "cafe.txt": "The café on the pier sells crêpes.",
        "GLOSSARY.md": "## knot\n\nA unit of speed.\n\n## high tide\n\nWhen the sea is furthest in.",
    }
    for name, text in pages.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return DocsSearch(tmp_path, WordEmbeddings())


def sources(passages):
    return [passage["source"] for passage in passages]


def test_a_rare_word_outranks_a_common_one(docs):
    found = sources(docs.keyword("the pier at noon"))
    assert found[0] == "ferry.md" and sorted(found) == ["boats.md", "cafe.txt", "ferry.md"]


def test_keywords_match_by_stem_and_without_accents(docs):
    assert sources(docs.keyword("FERRIES")) == ["ferry.md"]
    assert sources(docs.keyword("crepe")) == sources(docs.keyword("cre\u0302pes")) == ["cafe.txt"]


@pytest.mark.parametrize(
    "query", ["", "what is the", "zebra", '"; DROP TABLE passages; --', "NOT NEAR(*) _ \0"]
)
def test_a_query_is_only_ever_words(docs, query):
    assert docs.keyword(query) == docs.glossary(query) == []


def test_the_glossary_needs_the_whole_term(docs):
    assert "furthest in" in docs.glossary("When are the high tides?")[0]["text"]
    assert "unit of speed" in docs.glossary("How fast is 5 knots?")[0]["text"]
    assert docs.glossary("How high is the pier?") == docs.glossary("speed of the ferry") == []


def test_all_three_give_the_same_passage_so_that_it_can_be_fused(docs):
    assert docs.vector("knot")[0] == docs.keyword("knot")[0] == docs.glossary("knot")[0]


def test_sync_reaches_all_three(docs, tmp_path):
    (tmp_path / "GLOSSARY.md").write_text("fathom\n------\n\nSix feet of water.")
    assert docs.sync().updated == ["GLOSSARY.md"]
    for search in docs.searches.values():
        assert "Six feet" in search("fathom")[0]["text"] and "speed" not in str(search("knot"))


def test_wrapped_prose_is_joined_and_other_lines_are_kept(tmp_path):
    kept = "# Tides\nSteps:\n1. Look.\n2. Go.\n\nMon 9\nTue 10\n\n```\nimport tides\nfor t in tides:\n```\n\n"
    (tmp_path / "tides.md").write_text(kept + "The tide turns in\n17 minutes at\nOslo.")
    docs = DocsSearch(tmp_path, WordEmbeddings())
    assert docs.keyword("tide") == docs.vector("tide")
    assert docs.keyword("tide")[0]["text"] == kept + "The tide turns in 17 minutes at Oslo."


def test_parallel_nodes_can_search_at_once(docs):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(docs.keyword, ["pier"] * 200)) == [docs.keyword("pier")] * 200


def test_an_empty_folder_finds_nothing_and_a_missing_one_is_named(tmp_path):
    assert [search("pier") for search in DocsSearch(tmp_path, WordEmbeddings()).searches.values()] == [[]] * 3
    with pytest.raises(NotADirectoryError, match="nowhere does not exist"):
        DocsSearch(tmp_path / "nowhere", WordEmbeddings())

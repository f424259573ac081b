from hypothesis import given
from hypothesis import strategies as st

from course_lib.services.retrieval.chunks import MAX_CHARACTERS, split

PIECES = ["# Title", "== Part", "=====", "```", "\n", "\n\n", " ", "Word. ", "é" * 900, "word " * 120, "---"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_chunks_are_short_and_lose_nothing(text):
    chunks = split("page.md", text)
    assert all(0 < len(chunk.text) <= MAX_CHARACTERS for chunk in chunks)
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(text.split())


def test_a_heading_starts_a_chunk_and_stays_with_its_text():
    text = "# Guide\n\n## One\n\nFirst.\n## Two\nSecond.\n\n```\n\n# a comment\n```"
    assert [chunk.text for chunk in split("page.md", text)] == [
        "# Guide\n\n## One\n\nFirst.",
        "## Two\nSecond.\n\n```\n\n# a comment\n```",
    ]


def test_the_title_is_the_first_heading_after_any_front_matter():
    assert split("a.md", "---\nlayout: page\n---\n# Guide\n\nText.")[0].title == "Guide"
    assert split("a.rst", "=====\nGuide\n=====\n\nText.")[0].title == "Guide"


def test_a_long_paragraph_is_cut_between_sentences():
    assert all(
        chunk.text.endswith("here.") for chunk in split("a.txt", "One more sentence goes here. " * 100)
    )

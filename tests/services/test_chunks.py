import pytest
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


def test_a_list_stays_with_its_lead_in():
    chunks = split("a.md", "Word. " * 129 + "\n\nWe do not lend:\n\n- atlases of any size\n\n- maps")
    assert chunks[1].text == "We do not lend:\n\n- atlases of any size\n\n- maps"


@pytest.mark.parametrize(
    ("top", "line"),
    [("We do not lend:", "- map number {}"), ("| Map | Shelf |\n|---|---|", "| {} | north wall |")],
)
def test_each_piece_of_a_long_list_or_table_repeats_its_top(top, line):
    lines = [line.format(number) for number in range(150)]
    chunks = split("a.md", "\n".join([top, *lines]))
    assert len(chunks) > 2 and all(chunk.text.startswith(top) for chunk in chunks)
    assert [kept for chunk in chunks for kept in chunk.text.removeprefix(top).strip().split("\n")] == lines

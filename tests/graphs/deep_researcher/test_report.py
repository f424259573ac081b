from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from course_lib.graphs.deep_researcher.citations import cite
from course_lib.graphs.deep_researcher.nodes import strip_thinking
from course_lib.graphs.deep_researcher.report import save_report, write_report
from course_lib.graphs.deep_researcher.state import ResearchState

PAGES = [
    {"title": "Frames", "url": "a", "content": "Most frames are welded from tubes with 3 percent aluminium."},
    {"title": "Bread", "url": "b", "content": "Sourdough rises slowly."},
]


@pytest.mark.parametrize(
    ("summary", "cited"),
    [
        ("1. Sourdough rises slowly.\n2. Welding tubes.", "Sourdough rises slowly. [2] Welding tubes. [1]"),
        ("Sourdough rises slowly. Sourdough rises slowly.", "Sourdough rises slowly. [2]"),
        ("Most frames are welded from tubes with 9 percent aluminium.", ""),
        ("Frames were invented by pirates.", ""),
        ("", ""),
    ],
)
def test_a_sentence_is_cited_or_left_out(summary, cited):
    assert cite(summary, PAGES, PAGES) == cited


@pytest.mark.parametrize(
    "reply",
    ["<think>a\nb</think>\nYes", "<think>a</think>Y<think>b</think>es", "Yes<think>cut o", "a</think>Yes"],
)
def test_thinking_is_removed(reply):
    assert strip_thinking(reply) == "Yes"


def test_citing_compares_words_and_not_meaning():
    page = {"title": "Frames", "url": "a", "content": "Titanium does not rust."}
    assert cite("Titanium does rust.", [page], [page]) == "Titanium does rust. [1]"


def test_markup_in_a_topic_or_a_page_stays_text():
    markup = "<img src=x> ![a](b)\n# c"
    page = {"title": markup, "url": "https://a.example/x) <b>", "content": "words here"}
    state = ResearchState(markup, "", [{"query": markup, "pages": [page]}], [page])
    state.running_summary = cite("words here <b> ![a](b)", [page], [page])
    html = MarkdownIt().render(write_report(state))
    assert "<img" not in html and "<b>" not in html
    assert html.count("<h1>") == html.count("<a ") == 1


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("../../etc/x", "etc-x.md"),
        ("Crème brûlée?", "crème-brûlée.md"),
        ("?!", "report.md"),
        ("鈦" * 300, "鈦" * 60 + ".md"),
    ],
)
def test_any_topic_makes_a_file_inside_the_folder(topic, name):
    assert save_report("é", topic, Path("my reports")) == Path("my reports", name)
    assert Path("my reports", name).read_text(encoding="utf-8") == "é"


def test_the_report_names_subjects_that_no_page_has_and_no_filler():
    search = {"query": "are tandem frames really worth buying", "pages": PAGES}
    assert "mentions: tandem. " in write_report(ResearchState("Tandems", "", [search], PAGES))

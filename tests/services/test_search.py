import sys
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from course_lib.services.search import get_search
from course_lib.settings import SetupError
from tests.backends import stand_in

PAGES = {
    "Kettle prices": "The cost of a kettle depends on its size. Kettles are cheap.",
    "Kettle care": "Descale a kettle every month. It is made by Boilwell.",
    "Bicycle prices": "The cost of a bicycle depends on its frame.",
}
RESULT = (
    '<div class="result__body"><h2>Page {0}</h2><a href="https://site.example/{0}">About <b>{1}</b></a></div>'
)


@pytest.fixture
def offline():
    for number, (title, text) in enumerate(PAGES.items()):
        Path(f"{number}.md").write_text(
            f"# {title}\nURL: https://a.example/{number}\nSample page.\n\n{text}\n"
        )
    return get_search(Path.cwd())


def test_offline_the_best_page_comes_first_and_is_marked_as_a_sample(offline):
    best = {
        "title": "Kettle prices (sample page)",
        "url": "https://a.example/0",
        "content": PAGES["Kettle prices"],
    }
    assert offline("What do kettles cost?") == [best]
    assert len(offline("kettle")) == 2
    assert offline("kettle", max_results=1) == [best]


@pytest.mark.parametrize("query", ["", "what is it?", "the cost of bananas"])
def test_offline_an_unrelated_query_finds_nothing(offline, query):
    assert offline(query) == []


def test_offline_a_name_is_enough(offline):
    assert [page["url"] for page in offline("who runs boilwell")] == ["https://a.example/1"]


def test_the_shipped_pages_are_the_default():
    assert "titanium" in get_search()("titanium bicycle frames")[0]["title"].lower()


def test_an_unknown_engine_never_falls_back(monkeypatch):
    monkeypatch.setenv("COURSE_SEARCH", "google")
    with pytest.raises(SetupError, match="takes duckduckgo"):
        get_search()


@pytest.fixture
def duckduckgo(monkeypatch):
    """The real ddgs engine, sent to a host on loopback."""
    engines = pytest.importorskip("ddgs.engines.duckduckgo", reason="needs ddgs (the search extra)")
    monkeypatch.setenv("COURSE_SEARCH", "DuckDuckGo")

    def at(host):
        monkeypatch.setattr(engines.Duckduckgo, "search_url", f"http://{host}/html/")
        return get_search()

    return at


def test_duckduckgo_results_have_the_same_shape(duckduckgo):
    def results(request):
        [query] = parse_qs(request.body)["q"]
        return 200, "text/html; charset=utf-8", "".join(RESULT.format(number, query) for number in range(5))

    with stand_in(results) as host:
        assert duckduckgo(host)("crème brûlée", max_results=2) == [
            {
                "title": f"Page {number}",
                "url": f"https://site.example/{number}",
                "content": "About crème brûlée",
            }
            for number in range(2)
        ]


@pytest.mark.parametrize("body", ["", '<div class="result__body"><div>No results.</div></div>'])
def test_an_empty_reply_is_no_hits(duckduckgo, body):
    with stand_in(lambda request: (200, "text/html", body)) as host:
        assert duckduckgo(host)("anything") == []


@pytest.mark.parametrize(
    ("status", "expected"), [(202, "rate-limiting"), (429, "rate-limiting"), (500, "HTTP 500")]
)
def test_a_refusal_is_not_taken_for_no_hits(duckduckgo, status, expected):
    with (
        stand_in(lambda request: (status, "text/html", "")) as host,
        pytest.raises(SetupError, match=expected),
    ):
        duckduckgo(host)("anything")


def test_no_connection(duckduckgo, closed_port):
    with pytest.raises(SetupError, match="cannot be reached"):
        duckduckgo(closed_port)("anything")


def test_a_missing_extra(monkeypatch):
    monkeypatch.setenv("COURSE_SEARCH", "duckduckgo")
    monkeypatch.setitem(sys.modules, "ddgs.engines.duckduckgo", None)
    monkeypatch.delitem(sys.modules, "course_lib.services.duckduckgo", raising=False)
    with pytest.raises(SetupError, match="`pip install ddgs`"):
        get_search()

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver

from course_lib.graphs.deep_researcher import Settings, build_deep_researcher
from course_lib.models.fake import FakeChatModel
from course_lib.services.search import get_search
from course_lib.settings import DATA

TITANIUM = "titanium for bicycle frames"


def research(topic, model=None, search=None, context=None):
    """The report, and the queries that were sent."""
    queries, find = [], search or get_search()
    graph = build_deep_researcher(
        model or FakeChatModel(), lambda query, n: queries.append(query) or find(query, n), Path("reports")
    )
    result = graph.invoke({"research_topic": topic}, context=context)
    assert list(result) == ["running_summary"]
    return result["running_summary"], queries


def sources(report):
    return re.findall(r"^\d+\. \[.*\]\((.*)\)$", report, re.MULTILINE)


def scripted(summary, query, gap):
    fields = {"query": query, "knowledge_gap": gap, "follow_up_query": gap}
    return SimpleNamespace(
        invoke=lambda _: AIMessage(summary),
        with_structured_output=lambda schema: RunnableLambda(lambda _: schema(**fields)),
    )


@pytest.mark.parametrize(
    ("topic", "folder"),
    [
        (TITANIUM, "titanium"),
        ("Is titanium a good material for a bike?", "titanium"),
        ("How do heat pumps work?", "heat-pump"),
        ("Sourdough", "sourdough"),
        ("Tell me about baking sourdough bread", "sourdough"),
        ("composting at home", "compost"),
    ],
)
def test_each_sentence_stands_on_the_page_that_it_cites(topic, folder):
    report, _ = research(topic)
    urls = sources(report)
    assert len(urls) == len(set(urls)) >= 3
    assert {url.split("/")[3] for url in urls} == {folder}
    cited = re.findall(r"([^\n\]]+?) \[(\d+)\]", report.partition("## Sources")[0])
    assert len(cited) >= 6
    for sentence, number in cited:
        page = DATA / "web" / f"{folder}-{urls[int(number) - 1].split('/')[-1]}.md"
        assert sentence.strip() in page.read_text()


@pytest.mark.parametrize(("context", "searches"), [(None, 3), (Settings(depth=1), 1), ({"depth": 5}, 5)])
def test_the_depth_is_the_number_of_searches(context, searches):
    _, queries = research(TITANIUM, context=context)
    assert len(queries) == len(set(queries)) == searches


@pytest.mark.parametrize("settings", [{"depth": 0}, {"depth": 11}, {"depth": "3"}, {"pages_per_search": 6}])
def test_settings_out_of_range_are_refused(settings):
    with pytest.raises(ValueError, match="must be a whole number from 1 to"):
        research(TITANIUM, context=settings)


def test_the_follow_up_query_comes_from_the_gap():
    report, queries = research("titanium", scripted("", query="titanium", gap="welding"))
    assert queries[1] == "titanium welding"
    assert "https://metals.example/titanium/welding" in sources(report)


@pytest.mark.parametrize(("fact", "gap"), [("Kites fly well.", "cost"), ("Kites cost little.", "drawbacks")])
def test_change_a_page_and_the_report_and_the_gap_follow(fact, gap):
    Path("web").mkdir()
    Path("web/kites.md").write_text(f"# Kites\nURL: https://toys.example/kites\n\n{fact}")
    report, queries = research("kites", search=get_search(Path("web")))
    assert report.count(f"{fact} [1]") == 1 and sources(report) == ["https://toys.example/kites"]
    assert queries[1] == f"kites {gap}"


@pytest.mark.parametrize(
    "topic", ["medieval falconry", "What is the cost of medieval falconry lessons?", "???"]
)
def test_no_hits_gives_no_report_and_no_file(topic):
    report, queries = research(topic, search=lambda query, n: [])
    assert "found no pages" in report and len(queries) <= 2
    assert not Path("reports").exists()


def test_a_topic_with_no_pages_finds_none():
    assert "found no pages" in research("medieval falconry")[0]


def test_pages_on_a_neighbouring_subject_are_flagged():
    first_paragraph = research("titanium frames for wheelchairs")[0].split("\n\n")[1]
    assert first_paragraph.startswith("None of the pages found mentions: wheelchairs.")


def test_a_question_that_no_page_answers_points_to_its_subject():
    assert "try its name alone" in research("Is sourdough healthy?")[0]
    assert "## Sources" in research("sourdough")[0]


def test_a_page_that_only_matches_the_gap_is_left_out():
    def search(query, n):
        return get_search()("heat pump cost" if "cost" in query else query, n)

    report, queries = research("sourdough", scripted("", query="sourdough", gap="cost"), search)
    assert "sourdough cost" in queries and "heat-pump" not in report


def test_a_fruitless_query_is_followed_by_the_users_own_words():
    report, queries = research("sourdough", scripted("", query="xyzzy", gap="cost"))
    assert queries == ["xyzzy", "sourdough", "sourdough cost"] and sources(report)


@pytest.mark.parametrize("topic", ["", " \n", None, pytest.param("titanium " * 100_000, id="huge")])
def test_an_empty_or_huge_topic_reaches_neither_model_nor_search(topic):
    report, queries = research(topic, FakeChatModel(fault="timeout"))
    assert report.startswith("Give me a topic") and queries == []


def test_thinking_and_inventions_stay_out_of_the_report():
    model = scripted(
        "<think>A titanium frame does not rust.</think>Titanium is a light, strong metal. Elves agree.",
        query="<think>hmm</think>titanium for bicycle frames",
        gap="cost",
    )
    page = {"title": "Ti", "url": "u", "content": "Titanium is a light, strong metal. A frame does not rust."}
    report, queries = research(TITANIUM, model, lambda query, n: [page])
    assert "\n\nTitanium is a light, strong metal. [1]\n\n" in report and queries[0] == TITANIUM


def test_a_failed_search_fails_the_run():
    def rate_limited(query, n):
        raise RuntimeError("slow down")

    with pytest.raises(RuntimeError, match="slow down"):
        research(TITANIUM, search=rate_limited)


def test_a_second_topic_on_one_thread_starts_clean():
    graph = build_deep_researcher(FakeChatModel(), get_search(), checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke({"research_topic": TITANIUM}, thread)
    assert (
        graph.invoke({"research_topic": "sourdough"}, thread)["running_summary"] == research("sourdough")[0]
    )


def test_the_report_is_saved_beside_an_earlier_one():
    Path("reports").mkdir()
    Path("reports/sourdough.md").write_text("my own notes")
    report, _ = research("Sourdough")
    assert Path("reports/sourdough.md").read_text() == "my own notes"
    assert Path("reports/sourdough-2.md").read_text(encoding="utf-8") == report


def test_the_output_schema_trims_the_result_but_not_the_stream():
    graph, topic = build_deep_researcher(FakeChatModel(), get_search()), {"research_topic": "Heat pumps"}
    assert list(graph.invoke(topic)) == ["running_summary"]
    assert "sources_gathered" in list(graph.stream(topic, stream_mode="values"))[-1]

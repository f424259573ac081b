import threading

import pytest

from course_lib.graphs.docs_assistant.parallel import build_parallel_search, fuse
from course_lib.graphs.docs_assistant.voting import build_voting


def ranking(pages):
    return [{"source": page, "text": page} for page in pages]


def test_second_in_two_lists_beats_first_in_one():
    assert fuse([ranking("ac"), ranking("bc"), []]) == ranking("cab")


def test_fusion_keeps_only_the_best():
    assert fuse([ranking("abcdef")]) == ranking("abcd")


def test_the_searches_overlap_and_merge_runs_once():
    all_running = threading.Barrier(3, timeout=20)

    def search(query):
        all_running.wait()
        return ranking(query)

    graph = build_parallel_search(dict.fromkeys("xyz", search))
    updates = list(graph.stream({"question": "ab"}, stream_mode="updates"))
    assert updates[3:] == [{"merge": {"passages": ranking("ab")}}]


def test_the_three_real_searches_all_count(docs):
    result = build_parallel_search(docs.searches).invoke({"question": "What does recall cost in latency?"})
    vector, keyword, glossary = (result["rankings"][name] for name in ("vector", "keyword", "glossary"))
    assert vector and keyword and glossary
    assert {passage["source"] for passage in result["passages"]} >= {"glossary.md", "hnsw-tuning.md"}


@pytest.mark.parametrize(
    ("ballots", "winner"),
    [
        (["a", "a", "b"], "a"),
        (["a", "", "a"], "a"),
        (["a", "b", "c"], None),
        (["a", "", ""], None),
        ([""] * 3, None),
    ],
)
def test_only_a_majority_of_all_voters_wins(ballots, winner):
    voters = {f"voter{n}": lambda query, ballot=ballot: ranking(ballot) for n, ballot in enumerate(ballots)}
    assert build_voting(voters).invoke({"question": "?"})["winner"] == winner

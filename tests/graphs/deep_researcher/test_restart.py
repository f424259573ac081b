from collections import Counter
from pathlib import Path

import pytest

from course_lib.graphs.deep_researcher import build_deep_researcher
from course_lib.models.fake import FakeChatModel
from course_lib.services.search import get_search
from tests.graphs.killable import INPUTS, nodes_started, run


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_report(either_database):
    run("researcher", "start", kill_at="summarize_sources:2")
    result = run("researcher", "continue")
    assert result == build_deep_researcher(FakeChatModel(), get_search()).invoke(INPUTS["researcher"])
    assert Counter(nodes_started()) == {
        "generate_query": 1,
        "web_research": 3,
        "summarize_sources": 4,  # three laps, and the start that was killed
        "reflect_on_summary": 3,
        "finalize_summary": 1,
    }
    assert len(list(Path("reports").iterdir())) == 1

from collections import Counter

import pytest

from tests.graphs.killable import nodes_started, run


@pytest.mark.slow
def test_a_run_survives_a_kill_a_pause_and_a_kill_while_ordering(either_database, ledger):
    run("advisor", "start", kill_at="synthesize:2")
    assert "__interrupt__" in run("advisor", "continue")
    assert Counter(nodes_started()) == {
        "classify": 1,
        "weather": 2,
        "soil": 2,
        "synthesize": 3,  # two laps, and the start that was killed
        "draft_order": 1,
        "execute_purchase": 1,
    }
    assert ledger.orders() == []

    run("advisor", "approve", kill_at="ordered")
    assert len(ledger.orders()) == 1
    assert run("advisor", "approve")["receipt"].startswith("Already ordered: 180 kg")
    assert len(ledger.orders()) == 1
    assert nodes_started().count("synthesize") == 3

import pytest

from course_lib.graphs.risk_gate import build_risk_gate


@pytest.mark.parametrize(("amount", "risk", "node"), [(100, "low", "refund"), (101, "high", "ask_manager")])
def test_the_command_writes_the_risk_and_starts_one_node(amount, risk, node):
    assessed, chosen = build_risk_gate().stream({"amount": amount})
    assert assessed == {"assess": {"risk": risk}}
    assert list(chosen) == [node]

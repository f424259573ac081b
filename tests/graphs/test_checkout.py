import pytest

from course_lib.graphs.checkout import build_checkout


@pytest.mark.parametrize(("prices", "bill"), [([24, 9, 9], 48), ([24, 9], 36), ([], 0)])
def test_the_join_sends_one_whole_bill(prices, bill):
    assert build_checkout().invoke({"prices": prices})["bills"] == [bill]


def test_two_plain_edges_send_a_bill_too_early_and_then_another():
    assert build_checkout(wait=False).invoke({"prices": [24, 9, 9]})["bills"] == [42, 48]

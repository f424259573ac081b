import pytest

from course_lib.graphs.ticket import build_ticket_reader
from course_lib.models.fake import FakeChatModel


@pytest.mark.parametrize(
    ("email", "kind", "order_number"),
    [
        ("I want my money back for order 77.", "refund", 77),
        ("When will order 2001 be delivered?", "delivery", 2001),
        ("Do you sell green tea?", "other", None),
    ],
)
def test_an_email_becomes_values(email, kind, order_number):
    result = build_ticket_reader(FakeChatModel()).invoke({"email": email})
    assert result == {"email": email, "kind": kind, "order_number": order_number}

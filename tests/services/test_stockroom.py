import pytest

from course_lib.services import stockroom
from course_lib.settings import SetupError


@pytest.mark.parametrize("words", ["mug", "Mugs", " the MUG "])
def test_a_product_is_found_as_a_model_would_name_it(words):
    assert stockroom.check_stock.invoke({"product": words}) == "The mug is in stock: 31 left."


def test_an_empty_shelf_is_sold_out():
    assert stockroom.check_stock.invoke({"product": "kettle"}) == "The kettle is sold out."


def test_an_unknown_product_is_told_what_the_shop_sells():
    with pytest.raises(ValueError, match="'smug'. It sells: teapot, kettle"):
        stockroom.product_notes("smug")


def test_an_unknown_order_is_named():
    with pytest.raises(ValueError, match="no order 7"):
        stockroom.order_status.invoke({"order_number": 7})


def test_answers_follow_the_file_as_notepad_saves_it(tmp_path, monkeypatch):
    edited = tmp_path / "stockroom.toml"
    edited.write_bytes('[orders]\r\n7 = "is at the café"\r\n'.encode("utf-8-sig"))
    monkeypatch.setattr(stockroom, "STOCKROOM", edited)
    assert stockroom.order_status.invoke({"order_number": 7}) == "Order 7 is at the café."


def test_a_damaged_file_is_named_and_is_not_passed_off_as_a_missing_order(tmp_path, monkeypatch):
    damaged = tmp_path / "stockroom.toml"
    damaged.write_text("[orders]\n7 = is late\n")
    monkeypatch.setattr(stockroom, "STOCKROOM", damaged)
    with pytest.raises(SetupError, match="stockroom.toml .* line 2"):
        stockroom.order_status.invoke({"order_number": 7})

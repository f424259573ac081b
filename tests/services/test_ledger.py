import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from course_lib.services.ledger import Ledger

WHEAT = {"id": "ada/1/wheat", "crop": "wheat", "kg": 180, "cost": 99}


def test_an_order_outlives_its_ledger_object():
    assert Ledger("new folder/é.sqlite").place(WHEAT) == "Ordered 180 kg of seed for wheat, at $99.00."
    assert Ledger("new folder/é.sqlite").orders() == [WHEAT]


def test_a_repeated_id_reports_the_order_that_stands():
    ledger = Ledger("ledger")
    ledger.place(WHEAT)
    assert ledger.place(WHEAT | {"kg": 5}).startswith("Already ordered: 180 kg")
    assert ledger.orders() == [WHEAT]


def test_of_many_racing_writers_one_orders():
    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(lambda _: Ledger("ledger").place(WHEAT), range(8)))
    assert sum(receipt.startswith("Ordered") for receipt in receipts) == 1
    assert Ledger("ledger").orders() == [WHEAT]


def test_text_stays_text():
    order = WHEAT | {"crop": "'); DROP TABLE orders; --"}
    Ledger("ledger").place(order)
    assert Ledger("ledger").orders() == [order]


def test_a_ledger_of_version_1_still_works():
    ledger = Ledger(shutil.copy(Path(__file__).parent / "samples/ledger-v1.sqlite", "ledger"))
    assert ledger.orders() == [WHEAT]
    assert ledger.place(WHEAT).startswith("Already ordered")
    assert ledger.place(WHEAT | {"id": "ada/1/wheat/180kg/99.00"}).startswith("Already ordered")
    assert ledger.place(WHEAT | {"id": "ada/1/wheat/20kg/11.00", "kg": 20, "cost": 11}).startswith("Ordered")


def run_sql(statement):
    with closing(sqlite3.connect("ledger")) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: Path("ledger").write_text("my notes " * 50), "Cannot use ledger as a ledger"),
        (lambda: run_sql("CREATE TABLE diary (entry)"), "not a seed ledger"),
        (lambda: (Ledger("ledger").orders(), run_sql("PRAGMA user_version = 2")), "newer version"),
    ],
)
def test_another_kind_of_file_is_refused_and_left_alone(spoil, message):
    spoil()
    before = Path("ledger").read_bytes()
    with pytest.raises(ValueError, match=message):
        Ledger("ledger").place(WHEAT)
    assert Path("ledger").read_bytes() == before

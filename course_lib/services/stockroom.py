"""The sample shop's products and orders, and the two tools that let a model look them up."""

import re
import tomllib
from typing import Any

from langchain_core.tools import tool

from course_lib.settings import DATA, SetupError, read_text

STOCKROOM = DATA / "stockroom.toml"


def _table(name: str) -> dict[str, Any]:
    # Read at each call, so that an edit to the file shows in the next run.
    try:
        return tomllib.loads(read_text(STOCKROOM)).get(name, {})
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{STOCKROOM} is not valid TOML. Mend it and run again: {error}") from error


def _find_product(words: str) -> tuple[str, dict[str, Any]]:
    products = _table("products")
    for name, product in products.items():
        if re.search(rf"\b{re.escape(name)}(e?s)?\b", words, re.IGNORECASE):
            return name, product
    raise ValueError(f"The shop has no product called {words!r}. It sells: {', '.join(products)}.")


def product_notes(product: str) -> str:
    return _find_product(product)[1]["notes"]


def count_stock(product: str) -> int:
    return _find_product(product)[1]["stock"]


@tool
def order_status(order_number: int) -> str:
    """Look up where an order is and when it will arrive."""
    orders = _table("orders")
    if str(order_number) not in orders:
        raise ValueError(f"There is no order {order_number}.")
    return f"Order {order_number} {orders[str(order_number)]}."


@tool
def check_stock(product: str) -> str:
    """Check how many of a product the shop has in stock."""
    name, found = _find_product(product)
    return f"The {name} is in stock: {found['stock']} left." if found["stock"] else f"The {name} is sold out."

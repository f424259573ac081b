"""Twelve tools of the sample shop, four for each department. All of them only look things up."""

from langchain_core.tools import tool

from course_lib.services.shop import load_faq
from course_lib.services.stockroom import check_stock, order_status, product_notes

_INVOICES = {1041: 24, 1042: 39, 1043: 18, 1044: 9}


@tool
def delivery_times() -> str:
    """Say how many days standard and express delivery take."""
    return load_faq()["delivery"]


@tool
def shipping_costs() -> str:
    """Say what standard and express shipping cost."""
    return load_faq()["shipping"]


@tool
def exchange_rules() -> str:
    """Explain how to exchange an item for another."""
    return load_faq()["exchange"]


@tool
def find_invoice(invoice_number: int) -> str:
    """Look up the total of an invoice."""
    if invoice_number not in _INVOICES:
        raise ValueError(f"There is no invoice {invoice_number}.")
    return f"Invoice {invoice_number} comes to ${_INVOICES[invoice_number]}."


@tool
def payment_methods() -> str:
    """List the ways to pay, such as by card or in cash."""
    return load_faq()["payment"]


@tool
def discounts() -> str:
    """List the discounts and their codes."""
    return load_faq()["discount"]


@tool
def refund_rules() -> str:
    """Explain the time limit for a refund."""
    return load_faq()["refund"]


@tool
def product_details(product: str) -> str:
    """Look up the material, size and price of a product."""
    return product_notes(product)


@tool
def warranty_terms() -> str:
    """Explain what the warranty covers."""
    return load_faq()["warranty"]


@tool
def gift_options() -> str:
    """List the prices of gift wrapping and gift cards."""
    return load_faq()["gift"]


ORDER_TOOLS = [order_status, delivery_times, shipping_costs, exchange_rules]
BILLING_TOOLS = [find_invoice, payment_methods, discounts, refund_rules]
PRODUCT_TOOLS = [check_stock, product_details, warranty_terms, gift_options]

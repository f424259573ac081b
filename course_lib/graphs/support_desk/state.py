"""The support desk's state."""

import operator
from typing import Annotated, TypedDict


class Desk(TypedDict):
    question: str
    route: str
    answer: str
    verdict: dict | None  # passed and complaint
    attempts: int
    trace: Annotated[list[str], operator.add]  # one line from each node

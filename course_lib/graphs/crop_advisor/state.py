"""The advisor's state, and what it needs from outside."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol, TypedDict

Finding = dict[str, Any]  # "source" (weather or soil), "station", and the readings that it had


def add_findings(old: list[Finding], new: list[Finding]) -> list[Finding]:
    """Append, but let a newer report from one station replace its older one."""
    latest = {(f["source"], f["station"]): f for f in old + new}
    return list(latest.values())


class AdvisorState(TypedDict, total=False):
    question: str
    turn: int  # how many questions this thread has had
    crop: str | None
    hectares: float
    stations: list[str]  # those that may be asked, the nearest first
    attempts: int
    findings: Annotated[list[Finding], add_findings]
    confidence: float
    verdict: Literal["sow", "wait", "unsure"] | None
    advice: str
    order: dict[str, Any] | None
    decision: Any  # the farmer's answer, when it is given at a breakpoint
    receipt: str


@dataclass
class Farmer:
    """The runtime context: who is asking."""

    user_id: str = ""


class FarmTables(Protocol):
    def crops(self) -> dict[str, dict[str, Any]]: ...
    def stations(self, near: str | None = None) -> list[str]: ...
    def weather(self, station: str) -> dict[str, float]: ...
    def soil(self, station: str) -> dict[str, float]: ...

"""Explains what went wrong in a run. Each kind of mistake is one small function over the trace."""

from collections.abc import Hashable

from ..schema import TraceData
from ..timeline import placed_runs
from .diagnosis import diagnose
from .finding import OWN_FAULT, Candidate, Finding, Where
from .run_view import RunView

__all__ = ["OWN_FAULT", "Finding", "Where", "findings_of"]


def findings_of(data: TraceData) -> list[Finding]:
    """One finding for each cause on the timeline: its first, or the first that shows harm."""
    by_cause: dict[Hashable, Candidate] = {}
    for placed in placed_runs(data):
        for found in diagnose(RunView(placed), placed.run["ending"].get("error")):
            known = by_cause.get((found.kind, found.cause))
            if known is None or (known.level, found.level) == ("note", "mistake"):
                by_cause[found.kind, found.cause] = found
    ordered = sorted(by_cause.values(), key=lambda found: found.step)
    return [found.finding() for found in ordered]

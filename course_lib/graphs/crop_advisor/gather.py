"""Ask one station. Each attempt moves on to the next nearest."""

from typing import Any

from .state import AdvisorState, FarmTables, Finding


def weather(state: AdvisorState, *, farm: FarmTables) -> dict[str, Any]:
    station = state["stations"][state["attempts"]]
    found: Finding = {"source": "weather", "station": station}
    return {"findings": [found | farm.weather(station)]}


def soil(state: AdvisorState, *, farm: FarmTables) -> dict[str, Any]:
    station = state["stations"][state["attempts"]]
    found: Finding = {"source": "soil", "station": station}
    return {"findings": [found | farm.soil(station)]}

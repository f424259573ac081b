"""Hold the findings against the crop's limits. Comparing numbers is a job for code, so no model is asked."""

import re
from typing import Any

from .question import stated_facts
from .state import AdvisorState, FarmTables, Finding

CONFIDENT = 0.7
FORECAST_DAYS = 14
WEATHER = {
    "night_c": "coldest night {:g} °C",
    "day_c": "warmest day {:g} °C",
    "rain_mm": "rain {:g} mm a day",
}
SOIL = {"soil_c": "soil {:g} °C", "ph": "pH {:g}", "moisture_pct": "soil moisture {:g}%"}
READINGS = WEATHER | SOIL
ABOUT_SOWING = re.compile(r"\b(sow|plant|drill|seed|grow|put)", re.IGNORECASE)


def synthesize(state: AdvisorState, *, farm: FarmTables) -> dict[str, Any]:
    crop, findings = state["crop"] or "", state["findings"]
    limits = farm.crops()[crop]
    days, soil_readings, disputed = weigh(findings, limits)
    complete = min(days / FORECAST_DAYS, soil_readings / len(SOIL))
    confidence = round(complete * (1 - disputed / len(READINGS)), 2)

    fine, problems = check(findings, limits)
    subject = f"{crop} near {state['stations'][0]}"
    if confidence < CONFIDENT:
        verdict, advice = "unsure", f"I cannot tell whether to sow {subject}."
    elif problems:
        verdict, advice = "wait", f"Do not sow {subject} this week."
    else:
        verdict, advice = "sow", f"A good week to sow {subject}: {', '.join(fine)}."
    if problems:
        advice += f" Against it: {'; '.join(problems)}."
    if confidence < 1:
        advice += f" Known: {days} of {FORECAST_DAYS} days, {soil_readings} of {len(SOIL)} soil readings."
    if disputed:
        advice += f" The stations disagree on {disputed} of {len(READINGS)} checks."
    stated = stated_facts(state["question"], farm.stations())
    if "station" not in stated:
        advice += f" The question names no station that I know, so I used {state['stations'][0]}."
    if verdict == "sow" and "hectares" not in stated:
        advice += f" No area was given this time, so the seed is for {state['hectares']:,g} ha."
    if not ABOUT_SOWING.search(state["question"]):
        advice = f"I can only advise on sowing. {advice}"
    return {"attempts": state["attempts"] + 1, "confidence": confidence, "verdict": verdict, "advice": advice}


def weigh(findings: list[Finding], limits: dict[str, Any]) -> tuple[int, int, int]:
    """Count the days of the longest forecast, the soil readings known, and the checks in dispute."""
    days = max(finding.get("days", 0) for finding in findings)
    soil_readings = sum(any(reading in finding for finding in findings) for reading in SOIL)
    disputed = sum(
        len({not fault(reading, finding[reading], limits) for finding in findings if reading in finding}) > 1
        for reading in READINGS
    )
    return days, soil_readings, disputed


def check(findings: list[Finding], limits: dict[str, Any]) -> tuple[list[str], list[str]]:
    """What is fine and what is not. Every station's weather counts, but only the nearest soil reading."""
    fine, problems = [], []
    for reading, wording in READINGS.items():
        reports = [finding for finding in findings if reading in finding]
        for report in reports[:1] if reading in SOIL else reports:
            if why := fault(reading, report[reading], limits):
                problems.append(f"{wording.format(report[reading])} at {report['station']}, {why}")
                break
        else:
            fine += [wording.format(report[reading]) for report in reports[:1]]
    return fine, problems


def fault(reading: str, value: float, limits: dict[str, Any]) -> str:
    low, high = limits.get(f"min_{reading}"), limits.get(f"max_{reading}")
    if low is not None and value < low:
        return f"below the minimum of {low:g}"
    if high is not None and value > high:
        return f"above the maximum of {high:g}"
    return ""

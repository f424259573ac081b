"""Write a unit conversion as arithmetic, from the sizes in data/units.toml."""

import re
import tomllib

from course_lib.settings import DATA

_FILE = tomllib.loads((DATA / "units.toml").read_text(encoding="utf-8"))
# Each name of a unit gives what it measures and its size.
_UNITS = {
    name: (measure, size)
    for measure, sizes in _FILE.items()
    for spellings, size in sizes.items()
    for name in spellings.split(", ")
}
_TO_CELSIUS = {"C": "{}", "F": "({} - 32) * 5 / 9", "K": "({} - 273.15)"}
_FROM_CELSIUS = {"C": "{}", "F": "{} * 9 / 5 + 32", "K": "{} + 273.15"}

UNIT = "(?:" + "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True))) + r")(?:e?s)?(?![a-z/])"


def convert(amount: str, source: str, target: str) -> str | None:
    """None when the two units measure different things."""
    (measure, size), (target_measure, target_size) = _look_up(source), _look_up(target)
    if measure != target_measure:
        return None
    if measure == "temperature":
        return _FROM_CELSIUS[target_size].format(_TO_CELSIUS[size].format(amount))
    for operator, ratio in (("*", size / target_size), ("/", target_size / size)):
        if ratio == 1:
            return amount
        if ratio > 1 and float(f"{ratio:.10g}") == float(f"{ratio:.14g}"):
            return f"{amount} {operator} {ratio:.10g}"
    return f"{amount} * {size} / {target_size}".removesuffix(" / 1")


def _look_up(unit: str) -> tuple:
    return _UNITS.get(unit) or _UNITS.get(unit[:-1]) or _UNITS[unit[:-2]]

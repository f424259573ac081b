"""Which settings of a panel's controls are recorded for a page that has no kernel."""

from itertools import chain, islice, product, zip_longest
from math import prod
from typing import Any

import ipywidgets as widgets

_MOST_RUNS = 12
Setting = tuple[str, Any]  # a control's label for a value, and the value


def settings_of(control: Any) -> list[Setting]:
    """What a control can be set to, its present value first."""
    now = control.get_interact_value()
    if hasattr(control, "label") and hasattr(control, "options"):
        return [
            (str(control.label), now),
            *zip(control._options_labels, control._options_values, strict=True),
        ]
    others: list[Any] = []
    if isinstance(control, widgets.Combobox):
        others = list(control.options)
    elif isinstance(now, bool) and isinstance(control, widgets.DOMWidget):
        others = [not now]
    elif isinstance(now, int | float) and hasattr(control, "max"):
        notches = round((control.max - control.min) / (control.step or 1))
        stride = (control.step or 1) * -(-(notches + 1) // _MOST_RUNS)
        others = [round(control.min + n * stride, 6) for n in range(_MOST_RUNS)]
        others = [value for value in others if value <= control.max]
    return [(str(value), value) for value in [now, *others]]


def combinations(choices: list[list[Setting]]) -> list[tuple[Setting, ...]]:
    """All of them if they are few; otherwise each control moves alone, in turn."""
    if prod(map(len, choices)) <= _MOST_RUNS:
        return list(product(*choices))
    start = tuple(options[0] for options in choices)
    moves = [[(*start[:n], it, *start[n + 1 :]) for it in options[1:]] for n, options in enumerate(choices)]
    return [start, *islice(filter(None, chain(*zip_longest(*moves))), _MOST_RUNS - 1)]

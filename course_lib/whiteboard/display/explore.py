"""explore: controls above the player, which record a new run whenever they move."""

import inspect
import traceback
from collections.abc import Callable
from html import escape
from itertools import chain, islice, product, zip_longest
from math import prod
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import clear_output, display
from IPython.utils.capture import capture_output

from course_lib.whiteboard.display.exhibit import Bundle, Exhibit, current_form, preformatted
from course_lib.whiteboard.display.picker import Picker
from course_lib.whiteboard.display.playback import Playback
from course_lib.whiteboard.trace import Trace

_MOST_RUNS = 12
Setting = tuple[str, Any]  # a control's label for a value, and the value


def _settings(control: Any) -> list[Setting]:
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


def _combinations(choices: list[list[Setting]]) -> list[tuple[Setting, ...]]:
    """All of them if they are few; otherwise each control moves alone, in turn."""
    if prod(map(len, choices)) <= _MOST_RUNS:
        return list(product(*choices))
    start = tuple(options[0] for options in choices)
    moves = [[(*start[:n], it, *start[n + 1 :]) for it in options[1:]] for n, options in enumerate(choices)]
    return [start, *islice(filter(None, chain(*zip_longest(*moves))), _MOST_RUNS - 1)]


class Outcome(Exhibit):
    """One call of the function: all that it printed, displayed, returned or raised."""

    def __init__(self, fn: Callable[..., Any], values: dict[str, Any]) -> None:
        self.result, self.error = None, ""
        with capture_output() as captured:
            try:
                self.result = fn(**values)
            except Exception as error:
                self.error = "".join(traceback.format_exception_only(error))
        self.printed, self.displayed = captured.stdout + captured.stderr, captured.outputs
        shown = Playback(self.result) if isinstance(self.result, Trace) else self.result
        self.exhibit = shown if isinstance(shown, Exhibit) else None

    def _words(self) -> str:
        returned = "" if self.exhibit or self.result is None else repr(self.result)
        return self.printed + returned + self.error

    def __repr__(self) -> str:
        displayed = [f"{output.data.get('text/plain', '')}\n" for output in self.displayed]
        return "".join([*displayed, self._words(), repr(self.exhibit) if self.exhibit else ""]).rstrip()

    def statuses(self) -> list[str]:
        displayed = [output.metadata.get("whiteboard", {}).get("statuses", []) for output in self.displayed]
        own = self.exhibit.statuses() if self.exhibit else ["failed"] if self.error else []
        return [*chain(*displayed), *own]

    def scene(self) -> dict[str, Any]:
        return self.exhibit.scene() if self.exhibit else {"kind": "text", "text": repr(self)}

    def still(self) -> str:
        if not self.exhibit:
            return preformatted(repr(self))
        return (preformatted(self.printed) if self.printed else "") + self.exhibit.still()

    def outputs(self) -> tuple[dict[str, Any], ...]:
        """The same, as an Output widget holds it."""
        bundles = [(output.data, output.metadata) for output in self.displayed]
        bundles += [self.exhibit._repr_mimebundle_()] if self.exhibit else []
        stream = {"output_type": "stream", "name": "stderr" if self.error else "stdout"}
        words = [stream | {"text": self._words()}] if self._words() else []
        return (*words, *({"output_type": "display_data", "data": d, "metadata": m} for d, m in bundles))


class Panel(widgets.interactive):
    def __init__(self, fn: Callable[..., Any], controls: dict[str, Any]) -> None:
        self._outcome: Outcome | None = None
        super().__init__(fn, {}, **controls)
        movable = self.children[:-1]
        for control in movable:
            if control.has_trait("continuous_update"):
                control.continuous_update = False  # one run for each change, not for each keystroke
            if control.has_trait("style") and control.style.has_trait("description_width"):
                control.style.description_width = "initial"
            if isinstance(control, widgets.Text | widgets.Textarea | widgets.Dropdown):
                control.layout.width = control.layout.width or "auto"
                control.layout.flex = "0 1 34em" if isinstance(control.value, str) else "0 1 18em"
        self.children = [widgets.HBox(movable, layout={"flex_flow": "row wrap"}), self.out]

    def update(self, *_: Any) -> None:
        """The first run is captured, so that the cell's text is the same with or without a browser."""
        self.kwargs = {control._kwarg: control.get_interact_value() for control in self.kwargs_widgets}
        if self._outcome is None or not hasattr(get_ipython(), "kernel"):
            self._outcome = Outcome(self.f, self.kwargs)
            self.result = self._outcome.result
            self.out.outputs = self._outcome.outputs() if current_form() == "live" else ()
            return
        with self.out:  # which shows an exception's traceback
            clear_output(wait=True)
            self.result = self.f(**self.kwargs)
            if self.result is not None:
                display(self.result)

    def __repr__(self) -> str:
        return f"Panel with controls: {', '.join(self.kwargs)}\n{self._outcome!r}"

    def _recorded_runs(self, first: Outcome) -> Exhibit:
        choices = [list(dict(_settings(control)).items()) for control in self.kwargs_widgets]
        varied = [name for name, options in zip(self.kwargs, choices, strict=True) if len(options) > 1]
        runs: dict[str, Exhibit] = {}
        for combination in _combinations(choices):
            chosen = dict(zip(self.kwargs, combination, strict=True))
            label = " · ".join(f"{name}: " * (len(varied) > 1) + chosen[name][0] for name in varied)
            runs[label] = Outcome(self.f, {name: it[1] for name, it in chosen.items()}) if runs else first
        return Picker(runs, varied[0] if len(varied) == 1 else "Run") if varied else first

    def _repr_mimebundle_(self, **options: Any) -> Bundle:
        assert self._outcome is not None
        form = current_form()
        shown = self._recorded_runs(self._outcome) if form == "export" else self._outcome
        if form == "live":
            data = super()._repr_mimebundle_(**options)
        elif form == "still":
            hint = f"<p><i>Run the cell to change {escape(', '.join(self.kwargs))}.</i></p>"
            data = {"text/html": hint + shown.still()}
        else:
            data = {"text/html": shown.html(form)}
        return data | {"text/plain": repr(self)}, {"whiteboard": {"statuses": shown.statuses()}}


def explore(fn: Callable[..., Any], /, **controls: Any) -> Panel:
    """A panel with controls as in `ipywidgets.interact`, and the player for the trace that `fn` returns."""
    if not callable(fn) or inspect.iscoroutinefunction(fn):
        raise TypeError(
            "explore needs a plain function that returns a trace, as in "
            "explore(lambda name: record(graph, {'name': name}), name=['Ada', 'Sam'])."
        )
    try:
        inspect.signature(fn).bind_partial(**controls)
    except TypeError as error:
        raise TypeError(f"Each control must be named after a parameter of the function: {error}.") from None
    return Panel(fn, controls)

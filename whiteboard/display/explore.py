"""explore: controls above the player, which record a new run whenever they move."""

import inspect
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import clear_output, display

from whiteboard.display.exhibit import Bundle, Exhibit, current_form
from whiteboard.display.outcome import Outcome
from whiteboard.display.picker import Picker
from whiteboard.display.presets import combinations, settings_of


def _dressed(control: Any) -> list[Any]:
    """A control sized for a row above the player, and anything that goes with it."""
    control.layout.margin = "2px 16px 6px 2px"
    if control.has_trait("continuous_update"):
        control.continuous_update = False  # one run for each change, not for each keystroke
    if control.has_trait("style") and control.style.has_trait("description_width"):
        control.style.description_width = "initial"
    if isinstance(control, widgets.Text | widgets.Dropdown | widgets.Checkbox) and not control.layout.width:
        control.layout.width = "28em" if isinstance(control, widgets.Text) else "auto"
    if not isinstance(control, widgets.Combobox) or not control.options:
        return [control]

    # A browser suggests only the options that match what is in the box, so these get a menu of their own.
    menu = widgets.Dropdown(options=control.options, description="or pick")
    menu.layout.width, menu.layout.margin, control.layout.margin = "14em", control.layout.margin, "2px"
    menu.style.description_width = "initial"
    widgets.dlink((control, "value"), (menu, "value"), lambda text: text if text in menu.options else None)
    widgets.dlink((menu, "value"), (control, "value"), lambda text: control.value if text is None else text)
    return [control, menu]


class Panel(widgets.interactive):
    children: Any

    def __init__(self, fn: Callable[..., Any], controls: dict[str, Any]) -> None:
        self._outcome: Outcome | None = None
        super().__init__(fn, {}, **controls)
        self.layout.flex_flow, self.out.layout.width = "row wrap", "100%"
        self.children = [*(part for it in self.children[:-1] for part in _dressed(it)), self.out]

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
        choices = [list(dict(settings_of(control)).items()) for control in self.kwargs_widgets]
        varied = [name for name, options in zip(self.kwargs, choices, strict=True) if len(options) > 1]
        runs: dict[str, Exhibit] = {}
        for combination in combinations(choices):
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

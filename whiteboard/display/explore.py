"""explore: controls above the player, which record a new run whenever they move."""

import inspect
from collections.abc import Callable
from typing import Any


def explore(fn: Callable[..., Any], /, **controls: Any) -> Any:
    """A panel with controls as in `ipywidgets.interact`, and the player for the trace that `fn` returns."""
    from whiteboard.display.widgets.explore_panel import ExplorePanel

    if not callable(fn) or inspect.iscoroutinefunction(fn):
        raise TypeError(
            "explore needs a plain function that returns a trace, as in "
            "explore(lambda name: record(graph, {'name': name}), name=['Ada', 'Sam'])."
        )
    try:
        inspect.signature(fn).bind_partial(**controls)
    except TypeError as error:
        raise TypeError(f"Each control must be named after a parameter of the function: {error}.") from None
    return ExplorePanel(fn, controls)

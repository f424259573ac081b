"""A debugger as a cell's value: the live panel, or its branches as recorded runs where there is no kernel."""

from typing import Any

from ..display.displayable import Bundle, Displayable, current_form, preformatted, sendable
from ..display.picker import Picker
from ..display.trace_player import TracePlayer
from .session import Debugger

_HINT = (
    "<p><i>Run the cell to step through this run, edit its state, and go back to take another way.</i></p>"
)


def player_of(session: Debugger) -> Displayable:
    players = {label: TracePlayer(trace) for label, trace in session.branches.items()}
    return Picker(players, "Branch") if len(players) > 1 else TracePlayer(session.trace)


def show_panel(session: Debugger, panel: Any) -> Any:
    """Displays the session's one panel, and returns it. `panel` is None until it has one."""
    from IPython import get_ipython
    from IPython.display import display

    if current_form() != "live" or not hasattr(get_ipython(), "kernel"):
        raise NotImplementedError  # which has IPython use the mimebundle
    from .panel import DebuggerPanel

    display(panel := panel or DebuggerPanel(session))
    return panel


def mimebundle(session: Debugger) -> Bundle:
    player, form = player_of(session), current_form()
    html = _HINT * (form == "still") + player.html(form) + preformatted(session.script)
    data = {"text/html": sendable(html), "text/plain": sendable(repr(session))}
    return data, {"whiteboard": {"statuses": [trace.status for trace in session.branches.values()]}}

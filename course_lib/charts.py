"""Charts that follow the notebook's light or dark theme."""

from io import StringIO

import matplotlib
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from whiteboard.display.still import image


def follow_theme() -> None:
    """From now on, show each matplotlib figure as a picture that turns dark on a dark page."""
    if shell := get_ipython():
        shell.display_formatter.ipython_display_formatter.for_type(Figure, _show)


def _show(figure: Figure) -> None:
    file = StringIO()
    # With a fixed salt and no metadata, the same chart is saved as the same text.
    with matplotlib.rc_context({"svg.hashsalt": "chart"}):
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", bbox_inches="tight", metadata=no_metadata)
    labels = [text for axes in figure.axes for text in (axes.get_title(), axes.get_xlabel()) if text]
    display(
        {"text/html": image(file.getvalue(), ". ".join(["A chart", *labels])), "text/plain": repr(figure)},
        raw=True,
    )

"""Record a LangGraph run and play it back, superstep by superstep, as a graph beside its state."""

from .debugger import debug
from .display.compare import compare
from .display.explore import explore
from .display.panels import chat_box, panel
from .display.picture import draw
from .display.predict import predict
from .recorder import arecord, record, recording
from .replaying import areplay, replay
from .trace import Trace, load

__all__ = [
    "Trace",
    "arecord",
    "areplay",
    "chat_box",
    "compare",
    "debug",
    "draw",
    "explore",
    "load",
    "panel",
    "predict",
    "record",
    "recording",
    "replay",
]

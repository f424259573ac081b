"""The deep researcher: search, summarise, find the gap, search again. Start reading at graph.py."""

from .graph import build_deep_researcher
from .state import Settings

__all__ = ["Settings", "build_deep_researcher"]

"""The crop advisor: is it a good week to sow, and shall we order the seed? Start reading at graph.py."""

from .graph import build_crop_advisor
from .state import Farmer

__all__ = ["Farmer", "build_crop_advisor"]

"""Forwards `course_lib.whiteboard`, which learners' copies of the notebooks import, to `whiteboard`."""

import sys
from importlib import import_module

for _module in ("", ".display", ".display.output", ".display.quiz", ".findings"):
    sys.modules[f"course_lib.whiteboard{_module}"] = import_module(f"whiteboard{_module}")

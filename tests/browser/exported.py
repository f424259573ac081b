"""The whole course, run for export once and shared by the tests of the decks and of the site."""

from functools import cache

import pytest

from course_lib.publish.export import run_for_export
from course_lib.publish.notebooks import course_notebooks
from course_lib.settings import USE_DEFAULTS


@cache
def chapters():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(USE_DEFAULTS, "1")
        return list(run_for_export(course_notebooks()))

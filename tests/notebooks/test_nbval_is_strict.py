"""A one-word change to a graph raises nothing, and must still fail its lesson."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from course_lib.settings import NOTEBOOKS


@pytest.mark.parametrize(
    ("graph", "old", "new", "lesson"),
    [
        ("faq_retry", ">= max_attempts", "> max_attempts", "03_edges"),
        ("checkout", "operator.add]", "lambda old, new: new + old]", "06_branching"),
    ],
    ids=["loop cap", "reducer"],
)
def test_a_changed_graph_fails_nbval(tmp_path, graph, old, new, lesson):
    for folder in ("course_lib", "data", "notebooks"):
        shutil.copytree(NOTEBOOKS.parent / folder, folder)
    file = Path(f"course_lib/graphs/{graph}.py")
    source = file.read_text(encoding="utf-8")
    assert old in source
    file.write_text(source.replace(old, new), encoding="utf-8")

    command = [sys.executable, "-m", "pytest", "--nbval", "-q", "-x", f"notebooks/{lesson}.ipynb"]
    result = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert "Cell outputs differ" in result.stdout
    assert re.search(r"1 failed, \d+ passed", result.stdout)

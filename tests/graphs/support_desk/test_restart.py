import subprocess
import sys

import pytest

from course_lib.services.storage import open_checkpointer
from tests.graphs.support_desk.assembly import desk, nodes
from whiteboard import record

QUESTION = {"question": "What is a Rust trait?"}
THREAD = {"configurable": {"thread_id": "killed"}}
# The question gets as far as its retry, where the search tool kills the process.
DOOMED = f"""
import os, signal
from course_lib.services.storage import open_checkpointer
from tests.graphs.support_desk.assembly import desk

def die(query):
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

with open_checkpointer("desk.sqlite") as saver:
    desk(search=die, checkpointer=saver).invoke({QUESTION}, {THREAD}, durability="sync")
"""


@pytest.mark.slow
def test_a_killed_run_resumes_and_repeats_no_finished_step(either_database, pytestconfig, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    killed = subprocess.run([sys.executable, "-c", DOOMED], capture_output=True, text=True)
    assert killed.returncode != 0 and "Traceback" not in killed.stderr, killed.stderr

    with open_checkpointer("desk.sqlite") as saver:
        resumed = record(desk(checkpointer=saver), None, THREAD)
    assert [node for step in resumed.steps for node in step.nodes] == ["search", "validate", "format"]
    assert nodes(resumed.result) == ["classify", "code", "validate", "search", "validate", "format"]
    assert resumed.result == desk().invoke(QUESTION)

"""Run the crop advisor or the researcher in a process that kills itself at a chosen moment.

`kill_at` is "node:n", the nth start of that node, or "ordered", just after the ledger took the order.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

from langchain_core.callbacks import BaseCallbackHandler
from langgraph.types import Command

from course_lib.graphs.crop_advisor import build_crop_advisor
from course_lib.graphs.deep_researcher import build_deep_researcher
from course_lib.models.fake import FakeChatModel
from course_lib.services.farm import Farm
from course_lib.services.ledger import Ledger
from course_lib.services.search import get_search
from course_lib.services.storage import open_checkpointer

LOG = Path("nodes.log")
INPUTS = {
    "advisor": {"question": "Is it a good week to sow wheat near Highmoor?"},
    "researcher": {"research_topic": "titanium for bicycle frames"},
}


def run(name, action, kill_at=""):
    """One call. If it is to be killed, it gets a process of its own and has no result."""
    if not kill_at:
        return main(name, action, kill_at)
    done = subprocess.run([sys.executable, __file__, name, action, kill_at], capture_output=True, text=True)
    assert done.returncode != 0 and "Traceback" not in done.stderr, done.stderr


def nodes_started():
    return LOG.read_text().split()


def die():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


class Watcher(BaseCallbackHandler):
    def __init__(self, kill_at):
        self.kill_at = kill_at

    def on_chain_start(self, serialized, inputs, *, name=None, tags=(), **_):
        if any(tag.startswith("graph:step:") for tag in tags) and name != "__start__":
            with LOG.open("a") as log:
                log.write(f"{name}\n")
            if f"{name}:{nodes_started().count(name)}" == self.kill_at:
                die()


def main(name, action, kill_at):
    def place_order(order):
        receipt = Ledger("ledger.sqlite").place(order)
        if kill_at == "ordered":
            die()
        return receipt

    with open_checkpointer("threads.sqlite") as saver:
        if name == "advisor":
            graph = build_crop_advisor(FakeChatModel(), Farm(), place_order, saver)
        else:
            graph = build_deep_researcher(FakeChatModel(), get_search(), Path("reports"), saver)
        inputs = {"start": INPUTS[name], "continue": None, "approve": Command(resume="approve")}[action]
        config = {"configurable": {"thread_id": "ada"}, "callbacks": [Watcher(kill_at)]}
        return graph.invoke(inputs, config, durability="sync")


if __name__ == "__main__":
    main(*sys.argv[1:])

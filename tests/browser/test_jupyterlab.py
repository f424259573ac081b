"""A real lesson in a real JupyterLab."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest

from course_lib.settings import NOTEBOOKS, USE_DEFAULTS
from tests.browser.showing import expect, lit, position_of, row

LESSON = "03_edges.ipynb"
PATIENCE = 120_000  # milliseconds: a cold kernel on a busy machine


@contextmanager
def jupyterlab(folder):
    """Serves `folder` on loopback, and yields a function from a notebook's name to its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token, base = secrets.token_hex(16), f"http://127.0.0.1:{port}"
    own = {f"JUPYTER_{part}_DIR": str(folder / ".jupyter" / part) for part in ("CONFIG", "DATA", "RUNTIME")}
    settings = {"JUPYTER_TOKEN": token, USE_DEFAULTS: "1", "COURSE_HOME": str(folder / ".course")}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--expose-app-in-browser"),
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with (folder / ".log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=os.environ | own | settings, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not answers(f"{base}/api"):
            assert server.poll() is None and time.monotonic() < deadline, (folder / ".log").read_text()
            time.sleep(0.2)
        yield lambda name: f"{base}/lab/workspaces/{secrets.token_hex(4)}/tree/{name}?token={token}"
    finally:
        server.terminate()
        server.wait(60)


def answers(url):
    try:
        return build_opener(ProxyHandler({})).open(url, timeout=5).status == 200
    except OSError:
        return False


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def address_of(folder):
    with jupyterlab(folder) as address_of:
        yield address_of


def open_notebook(page, address):
    # A window tall enough for every cell, since JupyterLab draws only those in sight.
    page.set_viewport_size({"width": 1280, "height": 16_000})
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )


def run_all(page):
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


def test_a_lesson_plays_by_mouse_and_keyboard_and_its_control_records_a_new_run(page, folder, address_of):
    shutil.copy(NOTEBOOKS / LESSON, folder / "run.ipynb")
    open_notebook(page, address_of("run.ipynb"))
    run_all(page)
    player = page.locator(".whiteboard").filter(has=page.locator(".body > .stage")).first
    player.get_by_role("button", name="Next step").click()
    assert lit(player) == ["retrieve"]
    page.keyboard.press("ArrowRight")
    page.keyboard.press("PageDown")
    assert position_of(player) == 3

    player.get_by_role("button", name="Full screen").click()
    expect(player.locator(".frame")).to_contain_class("presenting")
    page.keyboard.press("PageUp")
    assert position_of(player) == 2
    player.get_by_role("button", name="Full screen").click()

    panel = page.locator(".widget-interact").first
    field = panel.locator("input[type=text], input[list]").first
    panel.get_by_role("button", name="Next step").click()
    field.fill("Can I pay by card?")
    field.press("Enter")
    expect(row(panel, "question")).to_contain_text("pay by card", timeout=PATIENCE)
    expect(panel.locator(".counter")).to_contain_text("Step 1 of")
    example = panel.locator("datalist option").first.get_attribute("value")
    panel.locator("select").select_option(index=0)
    expect(row(panel, "question")).to_contain_text(example, timeout=PATIENCE)
    expect(field).to_have_value(example)
    expect(panel.locator(".whiteboard")).to_have_count(1)

    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(player.locator(".frame")).to_contain_class("dark", timeout=PATIENCE)

    # Saved with live players in it, and opened by somebody who has not trusted it.
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    notebook = nbformat.read(folder / "run.ipynb", as_version=4)
    assert "customElements.define" in nbformat.writes(notebook)
    notebook.cells[0].source += " "
    nbformat.write(notebook, folder / "shared.ipynb")
    open_notebook(page, address_of("shared.ipynb"))
    expect_stills(page)


def expect_stills(page):
    output = page.locator(".jp-RenderedHTML", has_text=re.compile("Step 1: retrieve ran")).first
    expect(output.locator("pre")).to_be_visible(timeout=PATIENCE)
    assert (
        output.locator("img").first.evaluate("image => image.decode().then(() => image.naturalWidth)") > 200
    )
    expect(page.locator(".whiteboard .frame")).to_have_count(0)


def test_a_committed_lesson_reads_well_untrusted(page, folder, address_of):
    shutil.copy(NOTEBOOKS / LESSON, folder / LESSON)
    open_notebook(page, address_of(LESSON))
    expect_stills(page)
    expect(page.get_by_text("Error displaying widget")).to_have_count(0)


CELLS = [
    """
import pathlib, time, ipywidgets
from typing import TypedDict
from langgraph.graph import START, StateGraph
from whiteboard import explore, predict, record

class State(TypedDict):
    word: str

def dawdle(state):
    while not pathlib.Path("go").exists():
        time.sleep(0.05)
    return {"word": "abba"}

graph = StateGraph(State).add_sequence([dawdle, ("rest", lambda state: {})]).add_edge(START, "dawdle").compile()
trace = record(graph, {"word": ""})""",
    """
player, number = trace.widget(), ipywidgets.IntText()
link = ipywidgets.link((player, "step"), (number, "value"))
ipywidgets.VBox([number, player])""",
    "predict(trace, 1, 'word')",
    "explore(lambda by: record(graph, {'word': str(1 / by)}), by=[1, 0])",
]


def test_progress_the_widget_typing_and_a_panels_error(page, folder, address_of):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "parts.ipynb")
    open_notebook(page, address_of("parts.ipynb"))
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    slow, linked, question, panel = (page.locator(".jp-Cell .jp-Cell-outputArea").nth(n) for n in range(4))
    expect(slow).to_contain_text("Working: dawdle", timeout=PATIENCE)
    (folder / "go").touch()
    expect(slow).to_have_text("", timeout=PATIENCE)

    linked.get_by_role("button", name="Next step").click()
    expect(linked.get_by_role("spinbutton")).to_have_value("1", timeout=PATIENCE)
    linked.get_by_role("spinbutton").fill("2")
    page.keyboard.press("Tab")
    expect(linked.locator(".counter")).to_have_text("Step 2 of 2", timeout=PATIENCE)

    question.get_by_role("textbox").click()
    page.keyboard.type("abba\n")  # to JupyterLab, a and b would each add a cell
    expect(question).to_contain_text("Right")
    expect(page.locator(".jp-Cell")).to_have_count(len(CELLS))

    panel.get_by_role("combobox").select_option("0")
    expect(panel).to_contain_text("ZeroDivisionError", timeout=PATIENCE)

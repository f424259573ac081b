"""Workshop 4's panel prints from a thread of its own, and those lines must still land in the panel."""

import re

from course_lib.publish.notebooks import course_notebook, read
from tests.browser.conftest import PATIENCE
from tests.browser.showing import expect

NEEDED = re.compile(r"def carriers|import build_quotes|def timeline|def watch")


def test_the_timeline_follows_the_limit_on_concurrency(lab):
    cells = read(course_notebook("async_and_mcp")).cells
    notebook = lab.open([cell.source for cell in cells if NEEDED.search(cell.source)])
    notebook.run_all()
    panel = lab.page.locator(".whiteboard-panel")
    expect(panel).to_contain_text(re.compile(r"bike starts\s+bike ends"), timeout=PATIENCE)
    panel.get_by_role("combobox").select_option("3")
    expect(panel).to_contain_text(
        re.compile(r"bike starts\s+courier starts.*freight ends", re.S), timeout=PATIENCE
    )

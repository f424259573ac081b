"""The hand-made panels of the notebooks, in a real JupyterLab."""

import shutil

import pytest

from course_lib.settings import NOTEBOOKS
from tests.browser.showing import expect
from tests.browser.test_jupyterlab import PATIENCE, jupyterlab, open_notebook, run_all


@pytest.fixture(scope="module")
def address_of(browser, tmp_path_factory):
    """Asks for the browser so that, without one, the tests skip before a server is started."""
    folder = tmp_path_factory.mktemp("panels")
    for lesson in ("09_memory.ipynb", "10_streaming.ipynb", "projects/crop_advisor.ipynb"):
        shutil.copy(NOTEBOOKS / lesson, folder)
    with jupyterlab(folder) as address_of:
        yield address_of


def panel_of(page, address):
    open_notebook(page, address)
    run_all(page)
    return page.locator(".widget-vbox").first


def test_the_chat_box_sends_on_enter_and_shows_text_as_text(page, address_of):
    panel = panel_of(page, address_of("09_memory.ipynb"))
    box, screen = panel.get_by_label("Message", exact=True), panel.locator(".widget-output")
    panel.get_by_label("Thread", exact=True).select_option("student-31")
    expect(screen).to_contain_text("Nothing has been said", timeout=PATIENCE)

    box.fill("<b>Hello</b>")
    box.press("Enter")
    expect(screen).to_contain_text("You: <b>Hello</b>", timeout=PATIENCE)
    expect(box).to_have_value("")
    expect(screen.locator(".whiteboard")).to_have_count(1)


def test_the_live_stream_follows_the_mode_picker(page, address_of):
    panel = panel_of(page, address_of("10_streaming.ipynb"))
    screen = panel.locator(".widget-output")
    expect(screen).to_contain_text("leaves tomorrow", timeout=PATIENCE)

    panel.get_by_role("button", name="updates").click()
    expect(screen).to_have_text("agent finished tools finished agent finished", timeout=PATIENCE)


def test_the_crop_panel_asks_on_enter_remembers_the_farm_and_opens_on_the_order(page, address_of):
    panel = panel_of(page, address_of("crop_advisor.ipynb"))
    box, screen = panel.locator("input[type=text]").first, panel.locator(".widget-output")
    expect(screen).to_contain_text("potatoes near Southfield", timeout=PATIENCE)

    box.fill("Should I plant corn in Springfield?")
    box.press("Enter")
    expect(screen).to_contain_text("maize near Southfield", timeout=PATIENCE)
    expect(screen).to_contain_text("names no station that I know")

    panel.get_by_role("button", name="Approve").click()
    expect(screen).to_contain_text("Ordered", timeout=PATIENCE)
    expect(screen.locator(".counter")).to_contain_text("Step 6 of 6", timeout=PATIENCE)

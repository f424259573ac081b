"""The hand-made panels of the notebooks, in a real JupyterLab."""

import nbformat

from course_lib.settings import NOTEBOOKS
from tests.browser.showing import expect


def panel_of(lab, name):
    """Runs a notebook as far as its panel. What comes before it is not displayed, which is most of the cost."""
    cells = nbformat.read(NOTEBOOKS / name, as_version=4).cells
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    place = next(n for n, source in enumerate(sources) if "Output()" in source)
    notebook = lab.open(["\n".join(["%%capture", *sources[:place]]), sources[place]])
    notebook.run_all()
    panel = notebook.output(1).locator(".widget-vbox").first
    return panel, panel.locator(".widget-output")


def test_the_chat_box_sends_on_enter_and_shows_text_as_text(lab):
    panel, screen = panel_of(lab, "09_memory.ipynb")
    box = panel.get_by_label("Message", exact=True)
    panel.get_by_label("Thread", exact=True).select_option("student-31")
    expect(screen).to_contain_text("Nothing has been said")

    box.fill("<b>Hello</b>")
    box.press("Enter")
    expect(screen).to_contain_text("You: <b>Hello</b>")
    expect(box).to_have_value("")
    expect(screen.locator(".whiteboard")).to_have_count(1)


def test_the_live_stream_follows_the_mode_picker(lab):
    panel, screen = panel_of(lab, "10_streaming.ipynb")
    expect(screen).to_contain_text("leaves tomorrow")

    panel.get_by_role("button", name="updates").click()
    expect(screen).to_contain_text("agent finished tools finished agent finished")


def test_the_crop_panel_asks_on_enter_remembers_the_farm_and_opens_on_the_order(lab):
    panel, screen = panel_of(lab, "projects/crop_advisor.ipynb")
    box = panel.locator("input[type=text]").first
    expect(screen).to_contain_text("potatoes near Southfield")

    box.fill("Should I plant corn in Springfield?")
    box.press("Enter")
    expect(screen).to_contain_text("maize near Southfield")
    expect(screen).to_contain_text("names no station that I know")

    lab.page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.kernelDisplayStatus === 'idle'")
    panel.get_by_role("button", name="Approve").click()
    expect(screen).to_contain_text("Ordered")
    expect(screen.locator(".counter").first).to_contain_text("Step 6 of 6")

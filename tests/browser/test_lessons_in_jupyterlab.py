"""The lessons' hand-made panels, used as a learner uses them. Only the cells that a panel needs are run."""

from course_lib.publish.notebooks import course_notebook, read
from tests.browser.showing import expect


def run_cells(lab, lesson, *pieces):
    """The first cell that holds each piece, as a notebook. Returns it, and the panel of its last cell."""
    cells = [cell.source for cell in read(course_notebook(lesson)).cells if cell.cell_type == "code"]
    notebook = lab.open([next(cell for cell in cells if piece in cell) for piece in pieces])
    notebook.run_all()
    return notebook, notebook.output(len(pieces) - 1).locator(".whiteboard-panel")


def test_lesson_9s_chat_box_sends_only_on_enter_and_loses_no_letters(lab):
    _, panel = run_cells(lab, "9", "def says", "def thread", "chat = build_chat(model, InMem", "chat_box(")
    box, screen = panel.get_by_label("Message", exact=True), panel.locator(".widget-output")
    box.press_sequentially("I live in")
    panel.get_by_label("Thread", exact=True).select_option("student-31")
    expect(screen).to_contain_text("Nothing has been said")

    box.press("End")
    lab.page.keyboard.type(" Oslo\nWhere do I live?\n<b>Hello</b>\n")
    expect(screen).to_contain_text("Desk: You live in Oslo.")
    expect(screen).to_contain_text("You: <b>Hello</b>")
    expect(box).to_have_value("")

    panel.get_by_label("Thread", exact=True).select_option("student-12")
    expect(screen).to_contain_text("my name is Ada")
    expect(screen).not_to_contain_text("I live in")


def test_lesson_10s_panel_follows_its_mode_and_its_question_and_is_there_the_next_day(lab):
    notebook, panel = run_cells(lab, "10", "def says", "def describe", "def watch")
    screen = panel.locator(".widget-output")
    expect(screen).to_contain_text("leaves tomorrow")

    panel.get_by_label("Question", exact=True).fill("Is the tray in stock?")
    lab.page.keyboard.press("Enter")
    expect(screen).to_contain_text("12 left")
    panel.get_by_role("button", name="updates").click()
    expect(screen).to_contain_text("agent finished tools finished agent finished")
    expect(screen.locator(".whiteboard")).to_contain_text("Is the tray in stock?")

    saved_copy = notebook.output(2).locator(".whiteboard-saved")
    expect(saved_copy).to_contain_text("tools finished agent finished")
    notebook.reopen()
    expect(notebook.output(2)).to_contain_text("tools finished", use_inner_text=True)
    expect(notebook.output(2)).not_to_contain_text("model not found", use_inner_text=True)

"""What saved outputs cannot show of lessons 6 to 10: the panels' callbacks, the database, and the edits."""

import re

from nbformat.v4 import new_code_cell

from course_lib.publish.execute import execute
from course_lib.publish.notebooks import read
from course_lib.settings import NOTEBOOKS


def texts(cell):
    return "".join(output.get("text") or output.data.get("text/plain", "") for output in cell.outputs)


def run_up_to(lesson, piece, *then, edit=("", ""), **options):
    """Run a lesson as far as the cell that holds `piece`, and then the code in `then`."""
    path = NOTEBOOKS / f"{lesson}.ipynb"
    notebook = read(path)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    last = next(index for index, cell in enumerate(cells) if piece in cell.source)
    assert any(edit[0] in cell.source for cell in cells[: last + 1])
    for cell in cells:
        cell.source = cell.source.replace(*edit)
    notebook.cells = cells[: last + 1] + [new_code_cell(source) for source in then]
    return [texts(cell) for cell in execute(path, notebook, **options).cells[last:]]


def test_routing_does_not_pay_when_both_models_cost_the_same():
    (bills,) = run_up_to("06_branching", "def bill(", edit=("(0.20, 0.80)", "(3.00, 15.00)"))
    always_large, routed = re.search(r"([\d.]+) +([\d.]+) +Total", bills).groups()
    assert float(routed) > float(always_large)


def test_laps_buy_nothing_when_the_reviser_is_not_given_the_feedback():
    (costs,) = run_up_to("07_cycles", "runs = {", edit=("{state['feedback']}", ""))
    assert "pass mark 7: 4 laps, 10 model calls, last score 5, not passed" in costs


def test_the_chat_box_keeps_each_thread_apart():
    _, fresh, told, other, back = run_up_to(
        "09_memory",
        "VBox([picker",
        "picker.value = 'student-31'\nbox.value = '  '\nscreen",
        "box.value = 'I live in Oslo'\nbox.value = 'Where do I live?'\nassert box.value == ''\nscreen",
        "picker.value = 'student-20'\nbox.value = 'Where do I live?'\nscreen",
        "picker.value = 'student-31'\nscreen",
    )
    assert "Nothing has been said" in fresh
    assert "Desk: You live in Oslo." in told
    assert "Step 1: reply ran" in told
    assert "Where do I live?" in other
    assert "Oslo" not in other
    assert back.count("You:") == 2


def test_lesson_9_runs_its_postgresql_step_when_a_database_is_set(database_url):
    (said,) = run_up_to("09_memory", "open_checkpointer(", defaults=False)
    assert said == "PostgresSaver kept 4 messages: Your name is Ada.\n"


def test_the_live_panel_streams_again_at_every_change():
    _, updates, greeting, tasks, values, again = run_up_to(
        "10_streaming",
        "VBox([camera",
        "camera.value = 'updates'\nscreen",
        "box.value = 'Hello!'\nscreen",
        "camera.value = 'tasks'\nscreen",
        "camera.value = 'values'\nscreen",
        "screen.clear_output()\nagain.click()\nscreen",
        edit=("pause=0.4", "pause=0"),
    )
    assert updates.endswith("agent finished\ntools finished\nagent finished\n")
    assert greeting.count("finished") == 1
    assert tasks.endswith("agent started\nagent finished\n")
    assert values.endswith("human\nhuman ai\n")
    assert again == values

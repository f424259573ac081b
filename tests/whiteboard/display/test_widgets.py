import ipywidgets
import pytest

from tests.whiteboard.display import runs
from tests.whiteboard.display.reading import Output
from whiteboard import explore, panel


def test_a_widgets_step_links_both_ways_and_stays_within_the_run():
    player, slider = runs.loop().widget(), ipywidgets.IntSlider()
    ipywidgets.link((player, "step"), (slider, "value"))
    slider.value = 2
    assert player.step == 2
    player.step = 99
    assert slider.value == 4


def test_a_panel_records_once_at_first_and_once_for_each_change():
    asked = []
    panel = explore(lambda cap: asked.append(cap) or runs.loop(cap), cap=[1, 3])
    panel.children[0].value = 3
    assert asked == [1, 3]
    assert [output["data"]["text/plain"] for output in panel.out.outputs] == [repr(runs.loop(3))]


def test_what_the_function_prints_and_raises_is_shown_and_the_panel_recovers():
    def divide(by):
        print("dividing")
        return runs.holding(1 / by)

    panel = explore(divide, by=[0, 2])
    assert panel.out.outputs[0]["text"] == "dividing\nZeroDivisionError: division by zero\n"
    assert Output(panel).statuses == ["failed"]
    panel.children[0].value = 2
    assert Output(panel).statuses == ["finished"]


def test_controls_must_match_the_function():
    with pytest.raises(TypeError, match="named after a parameter.*cpa"):
        explore(lambda cap=1: runs.loop(cap), cpa=[1, 2])
    with pytest.raises(TypeError, match="plain function"):
        explore(runs.loop(), cap=[1, 2])


def exported_labels(monkeypatch, **controls):
    monkeypatch.setenv("WHITEBOARD_DISPLAY", "export")
    payload = Output(explore(lambda **values: runs.holding(values), **controls)).payload
    return [choice["label"] for choice in payload["choices"]]


def test_an_export_records_each_option_the_default_first(monkeypatch):
    words = ipywidgets.Combobox(value="b", options=["a", "b", "c"])
    assert exported_labels(monkeypatch, word=words, note="typed") == ["b", "a", "c"]
    assert exported_labels(monkeypatch, size={"small": 1, "large": 9}, on=True) == [
        "size: small · on: True",
        "size: small · on: False",
        "size: large · on: True",
        "size: large · on: False",
    ]


def test_an_export_records_a_dozen_runs_at_most_and_moves_every_control(monkeypatch):
    labels = exported_labels(monkeypatch, n=(0, 1000), word=["a", "b"])
    assert len(labels) == 12
    assert labels[:3] == ["n: 500 · word: a", "n: 0 · word: a", "n: 500 · word: b"]


def test_a_combobox_gets_a_menu_that_fills_it_in():
    panel = explore(lambda word: runs.holding(word), word=ipywidgets.Combobox(value="a", options=["a", "b"]))
    box, menu, _ = panel.children
    menu.value = "b"
    assert (box.value, panel.result.result["value"]) == ("b", "b")
    box.value = "typed"
    assert (menu.value, panel.result.result["value"]) == (None, "typed")


def test_an_export_keeps_what_the_function_printed(monkeypatch):
    monkeypatch.setenv("WHITEBOARD_DISPLAY", "export")
    choices = Output(explore(lambda cap: print(f"cap {cap}") or runs.loop(cap), cap=[1, 2])).payload[
        "choices"
    ]
    assert [choice["payload"]["printed"] for choice in choices] == ["cap 1", "cap 2"]


def test_a_widget_can_be_given_another_trace():
    player = runs.loop(3).widget()
    player.step, player.trace = 6, runs.loop(1)
    assert (player.step, repr(player)) == (2, repr(runs.loop(1)))


def test_a_panels_saved_copy_holds_text_as_text_and_no_password():
    screen, hidden = ipywidgets.Output(), ipywidgets.Label("unseen", layout={"display": "none"})
    screen.append_stdout("<i>printed")
    controls = [ipywidgets.Password("hunter2", description="Key"), ipywidgets.Text("<b>", description="Word")]
    copy = panel([*controls, hidden, ipywidgets.HBox([screen])])._copy_data()["text/html"]
    assert "&lt;i&gt;printed" in copy and "Word: &lt;b&gt;" in copy
    assert "hunter2" not in copy and ">unseen<" not in copy

from pathlib import Path

from course_lib.cli import main
from tests.publish.building import code, save, text


def test_a_deck_is_named_after_its_notebook_which_is_left_alone(capsys):
    path = save("mes cours/thé.ipynb", text("# Tea"), code("6 * 7"))
    before = path.read_bytes()
    assert main(["slides", str(path), "--out", "new/décks"]) == 0
    assert [file.name for file in Path("new/décks").iterdir()] == ["thé.html"]
    assert '<pre class="printed">42</pre>' in Path("new/décks/thé.html").read_text(encoding="utf-8")
    assert "[1/1] thé.ipynb" in capsys.readouterr().out
    assert path.read_bytes() == before


def test_a_failure_is_named_and_leaves_the_earlier_deck(capsys):
    Path("decks").mkdir()
    Path("decks/talk.html").write_text("yesterday's")
    assert main(["slides", str(save("talk.ipynb", code("1"), code("oops"))), "--out", "decks"]) == 1
    assert "talk.ipynb, cell 2 (oops): NameError" in capsys.readouterr().err
    assert [file.read_text() for file in Path("decks").iterdir()] == ["yesterday's"]


def test_two_notebooks_of_one_name_are_refused_before_either_runs(capsys):
    assert main(["slides", *(str(save(f"{folder}/talk.ipynb", code("oops"))) for folder in "ab")]) == 1
    assert "Two decks would be called talk.html" in capsys.readouterr().err


def test_a_panels_stand_in_is_evaluated_after_its_cell():
    wanted = {"slide": {"title": "Panel", "run": "print('recorded', n)"}}
    main(["slides", str(save("talk.ipynb", code("n = 3\nprint('live')", course=wanted)))])
    assert '<pre class="printed">recorded 3</pre>' in Path("slides/talk.html").read_text(encoding="utf-8")

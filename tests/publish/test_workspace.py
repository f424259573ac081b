from pathlib import Path

import pytest

from course_lib.cli import main
from course_lib.publish.notebooks import course_metadata, course_notebooks, read
from course_lib.settings import NOTEBOOKS

FOLDER = Path("Zoë's cours")
LESSON = FOLDER / "03_edges.ipynb"
ORIGINAL = NOTEBOOKS / LESSON.name


def init(*options):
    return main(["init", str(FOLDER), *options])


def test_copies_every_notebook_and_nothing_else():
    assert main(["init"]) == 0
    copied = {path.relative_to("my-course") for path in Path("my-course").rglob("*") if path.is_file()}
    assert copied == {path.relative_to(NOTEBOOKS) for path in course_notebooks()}


@pytest.mark.parametrize("options", [[], ["--solutions"]])
def test_adds_what_is_missing_and_keeps_what_was_edited(options, capsys):
    init()
    LESSON.write_text("my work")
    (FOLDER / "02_state.ipynb").unlink()
    init(*options)
    assert LESSON.read_text() == "my work"
    assert read(FOLDER / "02_state.ipynb").cells
    assert "Added 02_state.ipynb" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["3", "03", "edges", "03_edges", "03_Edges.ipynb", str(LESSON)])
def test_restores_a_lesson_beside_the_edited_copy(name):
    init()
    LESSON.write_text("my work")
    assert init("--restore", name) == 0
    assert LESSON.read_text() == "my work"
    assert (FOLDER / "03_edges-fresh.ipynb").read_bytes() == ORIGINAL.read_bytes()


def test_restoring_again_keeps_an_edited_restored_copy_and_makes_no_needless_one():
    init()
    for path in (LESSON, FOLDER / "03_edges-fresh.ipynb"):
        path.write_text("my work")
    init("--restore", "3")
    init("--restore", "3")
    is_mine = {path.stem: path.read_bytes() == b"my work" for path in FOLDER.glob("03*")}
    assert is_mine == {"03_edges": True, "03_edges-fresh": True, "03_edges-fresh-2": False}


def test_an_unknown_lesson_gets_the_list(capsys):
    assert init("--restore", "42") == 1
    assert "03_edges" in capsys.readouterr().err
    assert not FOLDER.exists()


def test_the_instructors_edition_differs_in_the_exercises_alone():
    init("--solutions")
    for blank, solved in zip(read(ORIGINAL).cells, read(LESSON).cells, strict=True):
        if "exercise" in course_metadata(blank):
            assert solved.source != blank.source
            assert not solved.outputs
        else:
            assert solved == blank

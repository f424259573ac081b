import importlib.util
import tempfile

import pytest

from course_lib.services.project_folder import ProjectFolder


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return ProjectFolder("shop")


def test_each_project_has_a_new_folder_and_writes_nothing_outside_it(project, tmp_path):
    project.save("shop/prices.py", "TEA = 4")

    assert (project.files(), ProjectFolder("shop").files()) == (["shop/prices.py"], [])
    for name in ("", "../mine.py", str(tmp_path / "mine.py")):
        with pytest.raises(ValueError, match="inside the project"):
            project.save(name, "lost")


def test_a_change_can_be_made_twice_and_is_loaded_at_once(project):
    project.save("tea_prices.py", "TEA = 4")
    assert project.load("tea_prices").TEA == 4
    for _ in range(2):
        project.change("tea_prices.py", "4", "5")

    assert project.load("tea_prices").TEA == 5
    with pytest.raises(ValueError, match="does not hold '6'"):
        project.change("tea_prices.py", "6", "7")


def test_without_the_dev_server_it_says_how_to_get_it(project, monkeypatch, capsys):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)

    assert project.start_server() is None
    assert 'pip install "langgraph-cli[inmem]"' in capsys.readouterr().out

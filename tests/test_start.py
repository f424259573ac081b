"""start.py, with stand-ins for venv and pip. CI's own install is the test of the real ones."""

import importlib.util
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def start(tmp_path, monkeypatch):
    checkout = tmp_path / "my cöurse"
    checkout.mkdir()
    for name in ("start.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, checkout)
    spec = importlib.util.spec_from_file_location("start", checkout / "start.py")
    start = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(start)
    start.called, start.pip_exit = [], 0

    def call(command, cwd):
        start.called.append(command[2])
        if command[2] == "venv":
            shutil.rmtree(start.VENV, ignore_errors=True)
            Path(start.BIN).mkdir(parents=True)
            for program in (start.PYTHON, Path(start.BIN, "pip")):
                Path(program).touch(0o755)
        return start.pip_exit if command[2] == "pip" else 0

    monkeypatch.setattr(start.subprocess, "call", call)
    monkeypatch.setattr(start.os, "execv", lambda program, command: start.called.append(command[2:]))
    monkeypatch.setenv("PATH", "")
    return start


def test_the_second_start_installs_nothing_and_arguments_are_passed_on(start, capsys):
    start.main(["--port", "8899"])
    start.main(["test", "-k", "loop"])
    assert start.called == [
        "venv",
        "pip",
        ["course_lib.cli", "lab", "--port", "8899"],
        ["pytest", "--nbval", "-k", "loop"],
    ]
    assert capsys.readouterr().out.count("Installing") == 1


def test_an_install_that_was_cut_short_is_done_afresh(start):
    start.pip_exit = -2
    with pytest.raises(SystemExit, match="run the same command again"):
        start.main([])
    start.pip_exit = 0
    start.main([])
    assert start.called[:4] == ["venv", "pip", "venv", "pip"]


def test_new_pins_are_installed_into_the_same_environment(start):
    start.install()
    Path(start.HERE, "constraints.txt").write_text("langgraph==1.3.7\n")
    start.install()
    assert start.called == ["venv", "pip", "pip"]


def test_too_old_a_python_gets_one_line(start, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as stopped:
        patch.setattr(sys, "version_info", (3, 9, 2))
        start.main([])
    assert (
        str(stopped.value)
        == "This course needs Python 3.11 or newer, and this is 3.9. Run start.py with a newer one."
    )
    assert start.called == []

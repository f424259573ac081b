import ast
import subprocess
import sys
from pathlib import Path

import pytest

import whiteboard


@pytest.mark.slow
def test_the_import_contracts_in_pyproject_hold(pytestconfig):
    lint = "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"
    result = subprocess.run(
        [sys.executable, "-c", lint], cwd=pytestconfig.rootpath, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_only_the_adapter_imports_a_private_name_of_langgraph(pytestconfig):
    """import-linter sees an outside package as one module, so it cannot hold this rule."""
    root = pytestconfig.rootpath
    users = {
        path.parent.relative_to(root).as_posix()
        for path in [*root.glob("whiteboard/**/*.py"), *root.glob("course_lib/**/*.py")]
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, (ast.Import, ast.ImportFrom))
        for name in (f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names)
        if name.startswith("langgraph") and "._" in name
    }
    assert users == {"whiteboard/adapter"}


def test_every_released_import_still_works():
    """Learners' copies of the notebooks, and programs written from the docs, depend on these."""
    names = {}
    exec(Path(__file__).with_name("samples").joinpath("released-imports.txt").read_text(), names)
    assert (names["record"], names["Quiz"]) == (whiteboard.record, whiteboard.display.quiz.Quiz)

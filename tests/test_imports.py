import subprocess
import sys


def test_the_import_contracts_in_pyproject_hold(pytestconfig):
    lint = "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"
    result = subprocess.run(
        [sys.executable, "-c", lint], cwd=pytestconfig.rootpath, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr

"""A fresh folder for a project that a notebook writes, and the commands that one would type in it."""

import atexit
import importlib
import importlib.util
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType

from course_lib import settings

_PATIENCE = 600  # seconds
_DURATION = re.compile(r" in \d+\.\d+s( \(.*\))?$", re.MULTILINE)
_QUIET = {
    "COLUMNS": "72",
    "NO_COLOR": "1",
    "PYTHONUTF8": "1",
    "PYTEST_ADDOPTS": "-p no:warnings -o console_output_style=classic",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
}
# These would change what a command prints, or where it sends things.
_NOT_PASSED_ON = (
    "COURSE_",
    "DESK_",
    "LANGCHAIN_",
    "LANGSMITH_",
    "LANGGRAPH_",
    "PYTEST_",
    "FORCE_COLOR",
    "PY_COLORS",
    "CI",
)
_NO_SERVER = (
    "The dev server is not installed, so the cells that call it will do nothing.\n"
    'To get it, run %pip install "langgraph-cli[inmem]" in a new cell, and then run this cell again.'
)


class ProjectFolder:
    """Making one gives the notebook the cell magic `%%save FILE`, which writes the rest of its cell there."""

    def __init__(self, name: str) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=f"{name}-")).resolve()
        self._server: subprocess.Popen[bytes] | None = None
        if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
            shell.register_magic_function(self.save, magic_kind="cell", magic_name="save")

    def _file(self, name: str) -> Path:
        path = (self.path / name.strip()).resolve()
        if self.path not in path.parents:
            raise ValueError(f"Name a file inside the project, such as desk/graph.py, and not {name!r}.")
        return path

    def save(self, name: str, text: str) -> None:
        path = self._file(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.rstrip() + "\n", encoding="utf-8")
        # Python would keep the old bytecode of a file that changes twice in one second.
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)

    def change(self, name: str, old: str, new: str) -> None:
        """Edit a file, as you would by hand. An edit that has been made already is left as it is."""
        text = self._file(name).read_text(encoding="utf-8")
        if old not in text and new not in text:
            raise ValueError(
                f"{name} does not hold {old!r}. Run the cells from the one that saves it down to here."
            )
        self.save(name, text.replace(old, new))

    def files(self) -> list[str]:
        paths = (path.relative_to(self.path) for path in self.path.rglob("*") if path.is_file())
        return sorted(path.as_posix() for path in paths if path.parts[0][0] != "." and path.suffix != ".pyc")

    def load(self, module: str) -> ModuleType:
        """Import one of the project's modules as its files now stand."""
        package = module.partition(".")[0]
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]
        sys.path.insert(0, str(self.path))
        importlib.invalidate_caches()
        try:
            return importlib.import_module(module)
        finally:
            sys.path.remove(str(self.path))

    def _environment(self, extra: dict[str, str]) -> dict[str, str]:
        """It has what the course's .env holds, such as OLLAMA_HOST or a provider's key."""
        own = {
            name: value for name, value in settings.variables().items() if not name.startswith(_NOT_PASSED_ON)
        }
        return own | _QUIET | extra

    def run(self, command: str, **variables: str) -> None:
        """Run `python ...` or `pytest ...` in the folder and print its output, without times or the folder's path."""
        program, *arguments = shlex.split(command)
        done = subprocess.run(
            [sys.executable, *([] if program == "python" else ["-m", program]), *arguments],
            cwd=self.path,
            env=self._environment(variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE,
        )
        print(_DURATION.sub("", done.stdout).replace(f"{self.path}{os.sep}", "").rstrip())

    def start_server(self) -> str | None:
        """Start `langgraph dev` on a free port and return its URL. If it is not installed, say how to get it."""
        self.stop_server()
        importlib.invalidate_caches()
        if not importlib.util.find_spec("langgraph_api"):
            print(_NO_SERVER)
            return None
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        options = ["--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", str(port)]
        log = self.path / ".server.log"
        with log.open("wb") as output:
            self._server = subprocess.Popen(
                [sys.executable, "-m", "langgraph_cli", "dev", *options],
                cwd=self.path,
                env=self._environment({}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        atexit.register(self.stop_server)
        deadline = time.monotonic() + _PATIENCE
        while not _is_open(port):
            if self._server.poll() is not None or time.monotonic() > deadline:
                self.stop_server()
                ending = log.read_text(encoding="utf-8", errors="replace")[-2000:]
                raise RuntimeError(f"The dev server did not start. Its log ends:\n{ending}")
            time.sleep(0.1)
        return f"http://127.0.0.1:{port}"

    def stop_server(self) -> None:
        if self._server:
            self._server.kill()
            self._server.wait()
            self._server = None


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

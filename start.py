"""Set the course up, then open it.

python start.py         opens JupyterLab on lesson 1; further arguments go to JupyterLab
python start.py test    runs every test; further arguments go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
VENV = os.path.join(HERE, ".venv")
BIN = os.path.join(VENV, "Scripts" if os.name == "nt" else "bin")
PYTHON = os.path.join(BIN, "python.exe" if os.name == "nt" else "python")
STAMP = os.path.join(VENV, "course-installed")
UNFINISHED = os.path.join(VENV, "course-installing")


def say(text: str) -> None:
    print(text, flush=True)


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def write(path: str, content: bytes) -> None:
    with open(path, "wb") as file:
        file.write(content)


def run(command: "list[str]", failure: str) -> None:
    if subprocess.call(command, cwd=HERE) != 0:
        sys.exit(failure)


def install() -> None:
    pins = read(os.path.join(HERE, "pyproject.toml")) + read(os.path.join(HERE, "constraints.txt"))
    wanted = hashlib.sha256(pins + os.fsencode(HERE)).hexdigest().encode()
    if os.path.exists(PYTHON) and os.path.exists(STAMP) and read(STAMP) == wanted:
        return
    # pip trusts a package that it was stopped halfway through, so such an environment is made anew.
    if not (os.path.exists(PYTHON) and shutil.which("pip", path=BIN)) or os.path.exists(UNFINISHED):
        say("Making a private Python environment in .venv ...")
        run(
            [sys.executable, "-m", "venv", "--clear", VENV],
            "Could not make .venv. On Debian or Ubuntu, install python3-venv first.",
        )
    say("Installing the course. This needs the network once, and takes a minute or two ...")
    write(UNFINISHED, b"")
    run(
        [
            PYTHON,
            "-m",
            "pip",
            "install",
            "-q",
            "--disable-pip-version-check",
            "-c",
            "constraints.txt",
            "-e",
            ".[test]",
        ],
        "The install failed; pip says why above. Check your connection, then run the same command again.",
    )
    write(STAMP, wanted)
    os.remove(UNFINISHED)


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        found = ".".join(map(str, sys.version_info[:2]))
        sys.exit(
            "This course needs Python 3.11 or newer, and this is "
            + found
            + ". Run start.py with a newer one."
        )
    if arguments in (["-h"], ["--help"]):
        return say(__doc__)
    install()
    if arguments[:1] == ["test"]:
        say("Running the tests and re-executing the notebooks ...")
        command = [PYTHON, "-m", "pytest", "--nbval"] + arguments[1:]
    else:
        say("Opening JupyterLab. Stop it with Ctrl+C ...")
        command = [PYTHON, "-m", "course_lib.cli", "lab"] + arguments
    os.chdir(HERE)
    os.environ["PATH"] = BIN + os.pathsep + os.environ.get("PATH", "")
    if os.name == "nt":  # there, exec would hand the prompt back at once
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to go on.")

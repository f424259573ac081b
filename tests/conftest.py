import logging
import os
from collections import Counter

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_user_settings(monkeypatch, tmp_path):
    """A test sees neither the user's COURSE_* variables nor their .env, and keeps its state to itself."""
    for name in list(os.environ):
        if name.startswith("COURSE_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("COURSE_HOME", str(tmp_path / "course-home"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter-data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def whiteboard_faults():
    """The whiteboard hides its own faults from a user's graph, but not from a test. One that injects a fault
    on purpose clears this list."""
    handler, log, faults = logging.Handler(), logging.getLogger("whiteboard.faults"), []
    handler.emit = faults.append
    log.setLevel(logging.DEBUG)
    log.addHandler(handler)
    yield faults
    log.removeHandler(handler)
    if faults:
        raise AssertionError(f"The whiteboard {faults[0].getMessage()}") from faults[0].exc_info[1]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        needs_a_service = {"database_url", "ollama_host"} & {*getattr(item, "fixturenames", ())}
        if needs_a_service or item.path.parent.name in ("browser", "exercises"):
            item.add_marker("slow")


def pytest_terminal_summary(terminalreporter):
    """One line for each missing service, however many tests need it."""
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", ())
    )
    for reason, tests in reasons.most_common():
        terminalreporter.write_line(
            f"Skipped {tests} {'test' if tests == 1 else 'tests'}: {reason}", yellow=True
        )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every service and browser is present, so a skip there is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"A test may not skip in CI: {report.longrepr}"
    return report

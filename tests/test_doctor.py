from pathlib import Path

import pytest

from course_lib import doctor
from tests.backends import MODEL_WITHOUT_TOOLS


def test_the_defaults_are_healthy(capsys):
    assert doctor.main() == 0
    assert "the fake, offline" in capsys.readouterr().out


def test_every_problem_is_listed_with_its_fix(monkeypatch, closed_port, capsys):
    monkeypatch.setenv("OLLAMA_HOST", f"me:hunter2@{closed_port}")
    monkeypatch.setenv("COURSE_MODEL", "ollama:llama3.1:8b")
    monkeypatch.setenv("COURSE_EMBEDDINGS", "nomic-embed-text")
    monkeypatch.setenv("COURSE_DATABASE_URL", f"postgresql://me:hunter2@{closed_port}")
    monkeypatch.setenv("COURSE_SEARCH", "google")
    assert doctor.main() == 1
    report = capsys.readouterr().out
    for fix in (
        "`ollama serve`",
        "ollama:nomic-embed-text",
        "`course db start`",
        "takes duckduckgo",
        "4 to mend",
    ):
        assert fix in report
    assert "hunter2" not in report


@pytest.mark.parametrize(("file", "fix"), [(".env", "Did you mean COURSE_MODEL?"), (".env.txt", "Rename it")])
def test_settings_that_would_not_be_read(file, fix, capsys):
    Path(file).write_text("COURSE_MODLE=ollama:x")
    assert doctor.main() == 1
    assert fix in capsys.readouterr().out


def test_the_real_back_ends(ollama_host, database_url, monkeypatch, capsys):
    assert doctor.main() == 0
    assert "with pgvector" in capsys.readouterr().out
    monkeypatch.setenv("COURSE_MODEL", f"ollama:{MODEL_WITHOUT_TOOLS}")
    assert doctor.main() == 1
    assert "does not support tools" in capsys.readouterr().out

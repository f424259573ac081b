"""The COURSE_* settings, and where the data and the notebooks are."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path

from dotenv import dotenv_values, find_dotenv
from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries both folders inside the package; a checkout keeps them beside it.
_HOME = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
DATA = _HOME / "data"
NOTEBOOKS = _HOME / "notebooks"

# Set by nbval and `course refresh`, whose results must not depend on the user's settings or progress.
USE_DEFAULTS = "COURSE_USE_DEFAULTS"


@dataclass(frozen=True)
class Settings:
    """Each field is read from COURSE_<FIELD>. An empty one means the offline default."""

    model: str = ""
    fast_model: str = ""
    embeddings: str = ""
    database_url: str = field(default="", repr=False)
    search: str = ""


def using_defaults() -> bool:
    return os.environ.get(USE_DEFAULTS) == "1"


def current() -> Settings:
    """Read the environment, then the nearest `.env` at or above the working folder."""
    if using_defaults():
        return Settings()
    found = {**dotenv_values(find_dotenv(usecwd=True)), **os.environ}
    return Settings(**{f.name: (found.get(f"COURSE_{f.name.upper()}") or "").strip() for f in fields(Settings)})


def home() -> Path:
    """The user's own folder for what the course keeps: progress and the private database."""
    return Path(os.environ.get("COURSE_HOME") or user_data_path("langgraph-whiteboard"))

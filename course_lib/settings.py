"""The COURSE_* settings, and where the data and the notebooks are."""

import difflib
import io
import ipaddress
import os
import re
import unicodedata
from dataclasses import dataclass, field, fields
from pathlib import Path

from dotenv import find_dotenv
from dotenv.main import resolve_variables
from dotenv.parser import parse_stream
from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries both folders inside the package; a checkout keeps them beside it.
_HOME = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
DATA = _HOME / "data"
NOTEBOOKS = _HOME / "notebooks"
WORKSHOP_ORDER = ("approvals", "long_conversations", "several_agents", "async_and_mcp", "test_and_ship")
PROJECT_ORDER = ("support_desk", "docs_assistant", "crop_advisor", "deep_researcher", "bug_clinic")
WESTERN = "cp1252"  # what Windows saves in, in the Americas and western Europe
_UNICODE = ["utf_8", "utf_16", "utf_32"]

# Set by nbval and `course refresh`, whose results must not depend on the user's settings or progress.
USE_DEFAULTS = "COURSE_USE_DEFAULTS"


class SetupError(RuntimeError):
    """A setting or a back end needs attention. The message gives the fix, and holds no password or key."""


@dataclass(frozen=True)
class Settings:
    """Each field is read from COURSE_<FIELD>. An empty one means the offline default."""

    model: str = ""
    fast_model: str = ""
    context_tokens: str = ""
    embeddings: str = ""
    database_url: str = field(default="", repr=False)
    search: str = ""
    reply_tokens: str = ""
    reasoning: str = ""


_NAMES = {f"COURSE_{each.name.upper()}": each.name for each in fields(Settings)}


def using_defaults() -> bool:
    return os.environ.get(USE_DEFAULTS) == "1"


def current() -> Settings:
    """Read the environment, then the nearest `.env` at or above the working folder."""
    if using_defaults():
        return Settings()
    found = variables()
    return Settings(**{attribute: found.get(name, "").strip() for name, attribute in _NAMES.items()})


def variables() -> dict[str, str]:
    """The environment over `.env`, which may also hold OLLAMA_HOST and a provider's key."""
    path = None if using_defaults() else env_file()
    return {**(_read_env_file(path) if path else {}), **os.environ}


def env_file() -> Path | None:
    found = find_dotenv(usecwd=True)
    return Path(found) if found else None


def _read_env_file(path: Path) -> dict[str, str]:
    """A mistyped setting is an error: skipping it would leave the fake answering in a real model's place."""
    try:
        text = read_text(path)
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read the settings in {path}: {error}") from None
    known = [*_NAMES, "COURSE_HOME", "OLLAMA_HOST"]
    pairs = []
    for entry in parse_stream(io.StringIO(text)):
        typed, name = entry.original.string, (entry.key or "").upper()
        line = entry.original.line + typed[: -len(typed.lstrip())].count("\n")
        # The line itself is never quoted back, since it may hold a password.
        if (entry.error or entry.key) and (entry.value is None or not name.isidentifier()):
            if re.search("COURSE[_ -]|OLLAMA_|_API_KEY|_BASE_URL", typed, re.IGNORECASE):
                raise SetupError(f"{path}, line {line}: write it as NAME=value, and close any quotes.")
        elif name not in known and (meant := difflib.get_close_matches(name, _NAMES, 1, 0.85)):
            raise SetupError(f"{path}, line {line}: there is no setting {name}. Did you mean {meant[0]}?")
        elif entry.value is not None:
            pairs.append((name, entry.value.strip("“”‘’")))
    return {name: value or "" for name, value in resolve_variables(pairs, override=False).items()}


def whole_number(setting: str, value: str, least: int) -> int | None:
    digits = value.replace(",", "").replace("_", "")
    if digits and not (digits.isdecimal() and int(digits) >= least):
        raise SetupError(f"{setting} takes a whole number from {least} up, such as 8192.")
    return int(digits) if digits else None


def is_this_machine(host: str) -> bool:
    """Whether a host's name or address is loopback. Nothing is looked up."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host.lower().rstrip('.')}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def read_text(path: Path) -> str:
    """A file's text, however it was saved. Raises ValueError if it holds none."""
    return decode(path.read_bytes())[0]


def decode(content: bytes, legacy: str = WESTERN) -> tuple[str, str]:
    """The text, and the name of the encoding that it was read in: Unicode, or else `legacy`.

    There is no choosing between legacy encodings, since a guess misreads many short texts.
    """
    from charset_normalizer import from_bytes

    # Tables and code look messy, so no reading is dropped for its looks, and valid Unicode comes first.
    readings = from_bytes(
        content, cp_isolation=[*_UNICODE, legacy], threshold=100, preemptive_behaviour=False
    )
    match = min(readings, key=lambda reading: reading.encoding not in _UNICODE, default=None)
    if match is None or "\0" in str(match) or (match.encoding not in _UNICODE and match.chaos >= 1):
        raise ValueError("binary, or in an unknown encoding (save it as UTF-8)")
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", str(match).lstrip("\ufeff")))
    return text, re.sub("^CP(?=125)", "Windows-", match.encoding.upper().replace("_", "-"))


def home() -> Path:
    """The user's own folder for what the course keeps: progress and the private database."""
    chosen = variables().get("COURSE_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("langgraph-whiteboard")

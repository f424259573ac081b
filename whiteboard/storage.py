"""Trace files: written whole or not at all, and checked before anything reads them."""

import json
import uuid
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from .decoding import decode
from .findings import findings_of
from .schema import FORMAT, VERSION, TraceData
from .timeline import all_runs, placed_runs
from .transcript import transcript

MAX_FILE_BYTES = 200_000_000


def suffix_of(path: str | PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".html", ".json"):
        raise ValueError(
            f"Cannot save {Path(path).name}: end the name with .html for a player or .json for a trace."
        )
    return suffix


def write(path: str | PathLike[str], text: str) -> None:
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
        draft.replace(path)
    except OSError as error:  # it names the draft, which the caller has never heard of
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_trace(path: str | PathLike[str], data: TraceData) -> None:
    write(path, json.dumps(data, separators=(",", ":"), allow_nan=False))


def read_trace(path: str | PathLike[str]) -> TraceData:
    path = Path(path).expanduser()
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(
            f"{path.name} is over {MAX_FILE_BYTES // 1_000_000} MB, the limit for a trace. Save a shorter run."
        )
    again = 'Record the run again and save it with trace.save("name.json").'
    try:
        data = json.loads(path.read_bytes(), parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        if path.suffix.lower() == ".html":
            raise ValueError(
                f"{path.name} is a page: open it in a browser. load reads .json traces."
            ) from None
        raise ValueError(
            f"{path.name} is damaged or is not a trace: it is not valid JSON ({error}). {again}"
        ) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(
            f'{path.name} is not a whiteboard trace. load reads what trace.save("name.json") writes.'
        )
    version = data.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path.name} is a newer trace (format version {version}; this course reads up to {VERSION}). "
            "Update the course to open it."
        )
    try:
        return _checked(data)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"{path.name} is a damaged trace. {again}") from error


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


@cache
def _schema() -> TypeAdapter[TraceData]:
    return TypeAdapter(TraceData)


def _checked(raw: Any) -> TraceData:
    """Replays the whole trace once, so that damage shows now and not halfway through a lesson."""
    _schema().validate_python(raw, strict=True)
    data: TraceData = raw
    if data["version"] != VERSION or not data["runs"]:
        raise ValueError("no such version, or no run")
    for run in all_runs(data["runs"]):
        if not 0 <= run["graph"] < len(data["graphs"]) or (run["ending"]["status"] == "failed") != (
            "error" in run["ending"]
        ):
            raise ValueError("a run without its graph or its error")
        decode(
            [
                run.get("result"),
                *(
                    change.get("value")
                    for part in (run["opening"], *run["steps"])
                    for change in part["changes"]
                ),
            ]
        )
    for placed in placed_runs(data):
        placed.final_board()
    transcript(data, findings_of(data))
    return data

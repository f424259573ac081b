"""Read a small CSV table the way a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from course_lib.settings import read_text

MAX_BYTES = 1_000_000
NO_VALUE = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
NUMBER = re.compile(r"[$€£]?([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,2})?)(?:[$€£%]|°c|mm|km|kg)?")
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Row:
    where: str  # the file and line, for messages
    cells: dict[str, str]

    def error(self, problem: str) -> ValueError:
        return ValueError(f"{self.where}: {problem}")

    def number(self, column: str) -> float | None:
        """The cell's number, or None when it was left blank."""
        cell = self.cells[column]
        text = cell.lower().replace("−", "-").replace(" ", "").removeprefix("'")
        if text in NO_VALUE:
            return None
        if not (match := NUMBER.fullmatch(text)):
            raise self.error(f"{column} is {cell!r}. Write a plain number, such as 6.5.")
        if THOUSANDS_OR_DECIMALS.fullmatch(match[1]):
            raise self.error(
                f"{column} is {cell!r}, which could mean thousands or decimals. "
                "Write it without a thousands separator, and with two decimals at most."
            )
        return float(match[1].replace(",", "."))

    def required_number(self, column: str) -> float:
        value = self.number(column)
        if value is None:
            raise self.error(f"{column} is empty. Fill in a number.")
        return value


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the line that names `columns`. Whatever stands above it is passed over."""
    lines, header = _below_header(path, columns)
    rows = []
    for number, cells in lines:
        if _is_decoration(cells, header, columns[0]):
            continue
        row = Row(f"{path.name}, line {number}", dict(zip(header, cells + [""] * len(header), strict=False)))
        if any(cells[len(header) :]):
            raise row.error("it has more cells than the header. Write decimals with a point, such as 6.5.")
        if not row.cells[columns[0]]:
            raise row.error(f"{columns[0]} is empty. Fill it in, or delete the row.")
        rows.append(row)
    return rows


def _below_header(path: Path, columns: Sequence[str]) -> tuple[list[tuple[int, list[str]]], list[str]]:
    text = _read_text(path)
    missing = list(columns)
    for delimiter in ",;\t|":  # the right one is the one that makes the header appear
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise ValueError(f"{path.name} is not a CSV table ({error}). Save it as CSV.") from error
        for index, (_, cells) in enumerate(lines):
            header = _names(cells)
            missing = min(missing, [column for column in columns if column not in header], key=len)
            if not missing:
                if twice := [column for column in columns if header.count(column) > 1]:
                    raise ValueError(f"{path.name} has two columns named {twice[0]}. Delete one.")
                return lines[index + 1 :], header
    raise ValueError(f"{path.name} has no column {missing[0]}. Its header must name: {', '.join(columns)}.")


def _is_decoration(cells: list[str], header: list[str], key: str) -> bool:
    """An empty row, a row of units, a comment, a total, or the header once more."""
    name = dict(zip(header, cells, strict=False)).get(key, "")
    if not name and not re.search(r"\d", "".join(cells)):
        return True
    return cells[0].startswith("#") or name.lower() == "total" or _names(cells) == header


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in cells]


def _read_text(path: Path) -> str:
    if not path.is_file():
        raise FileNotFoundError(f"There is no {path.name} in {path.parent}. Save the table there, as CSV.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is over {MAX_BYTES:,} bytes. Keep only the rows that you need.")
    try:
        return read_text(path)
    except ValueError as error:
        raise ValueError(f"{path.name} is not CSV text: it is {error}.") from error

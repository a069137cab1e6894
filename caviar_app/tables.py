"""Tables as people save them from a spreadsheet, and as we write them for one."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from caviar_app.errors import CaviarError

MOST_BYTES = 20_000_000
_DELIMITERS = ",;\t|"
_ROWS_BEFORE_HEADER = 30
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*([a-z\"]*)\.?")


@dataclass(frozen=True)
class Row:
    place: str  # the file and line, for messages
    cells: dict[str, str]  # by role
    headings: dict[str, str]  # by role, in lower case
    delimiter: str

    def number(self, role: str) -> tuple[float, str]:
        """The cell's value, with a decimal point or comma, and any unit that follows it."""
        text = self.cells[role].casefold().replace("\N{MINUS SIGN}", "-")
        match = _NUMBER.fullmatch(text)
        if not text:
            raise CaviarError(f"{self.place}: the cell under “{self.headings[role]}” is empty.")
        if not match:
            raise CaviarError(f"{self.place}: “{self.cells[role]}” is not a number.")
        if self.delimiter != ";" and re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[1]):
            raise CaviarError(f"{self.place}: the comma in “{match[1]}” could be decimal or not. Use a point.")
        return float(match[1].replace(",", ".")), match[2]


def read_table(path: Path, roles: Mapping[str, Sequence[str]]) -> list[Row]:
    """Each role's column is the one whose heading has the earliest of its words. Titles and empty rows are skipped."""
    from charset_normalizer import from_bytes  # Slow to import.

    try:
        if path.stat().st_size > MOST_BYTES:
            raise CaviarError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
        text = str(from_bytes(path.read_bytes(), threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
        for delimiter in _DELIMITERS:
            if (rows := _rows(path.name, text, delimiter, roles)) is not None:
                return rows
    except OSError as error:
        raise CaviarError(f"{path.name} cannot be read: {error.strerror}.") from error
    except csv.Error as error:
        raise CaviarError(f"{path.name} is not a CSV table ({error}).") from error
    wanted = " and ".join(f"“{words[0]}”" for words in roles.values())
    raise CaviarError(f"{path.name} needs a header row with the columns {wanted}. Save it as CSV.")


def _rows(name: str, text: str, delimiter: str, roles: Mapping[str, Sequence[str]]) -> list[Row] | None:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    for header in reader:
        columns = _columns([cell.strip().casefold() for cell in header], roles)
        if columns:
            break
        if reader.line_num > _ROWS_BEFORE_HEADER:
            return None
    else:
        return None
    headings, rows = {role: header[column].strip().casefold() for role, column in columns.items()}, []
    for cells in reader:
        place, cells = (
            f"{name}, line {reader.line_num}",
            ["".join(filter(str.isprintable, " ".join(cell.split()))) for cell in cells],
        )
        if any(cells[len(header) :]):
            raise CaviarError(f"{place} has more cells than the header. Is a decimal comma not in quotes?")
        row = {role: cells[column] if column < len(cells) else "" for role, column in columns.items()}
        if any(row.values()) and {role: cell.casefold() for role, cell in row.items()} != headings:
            rows.append(Row(place, row, headings, delimiter))
    return rows


def _columns(header: list[str], roles: Mapping[str, Sequence[str]]) -> dict[str, int] | None:
    """The last role chooses first, because its words are the most particular: "roller circumference" is no name."""
    columns: dict[str, int] = {}
    for role, words in reversed([*roles.items()]):
        fitting = (
            column
            for word in words
            for column, heading in enumerate(header)
            if column not in columns.values() and len(heading) < 60 and re.search(rf"(?<![a-z]){word}", heading)
        )
        if (column := next(fitting, None)) is None:
            return None
        columns[role] = column
    return columns


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in ("=", "+", "-", "@") else cell

    text = io.StringIO(newline="")
    csv.writer(text).writerows([*map(inert, row)] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")

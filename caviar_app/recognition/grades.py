"""People's grades and scores, from a table of file names."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from caviar_app.errors import CaviarError
from caviar_app.gallery import label_key
from caviar_app.pictures import PICTURE_SUFFIXES, pictures_in
from caviar_app.recognition.recognizer import Recognizer
from caviar_app.tables import Row, read_table

T = TypeVar("T")
_FILE = ("file", "image", "picture", "scan", "page", "sample", "name")


def graded_pictures(table: Path, folder: Path) -> tuple[list[tuple[Path, str | None]], list[str]]:
    """The folder's pictures with the table's grades, and what was wrong with the other rows."""
    rows = read_table(table, {"file": _FILE, "value": ("grade", "label", "verdict", "class", "result")})
    matched, problems = _matched(rows, ((path.name, path) for path in pictures_in(folder)), f"in {folder}")
    return [(path, row.cells["value"]) for path, row in matched.items()], problems


def import_scores(recognizer: Recognizer, table: Path) -> tuple[int, list[str]]:
    """Numbers, or letters as 1 for A and so on. Returns how many were taken, and what was wrong with the rest."""
    rows = read_table(table, {"file": _FILE, "value": ("score", "rating", "mos", "grade")})
    pictures = {reference.picture.id: reference.picture.name for reference in recognizer.gallery.references()}
    matched, problems = _matched(rows, ((name, id) for id, name in pictures.items()), "in the gallery")
    letters = {
        id: "abcdef".index(cell) + 1.0
        for id, row in matched.items()
        if (cell := row.cells["value"].casefold()) in [*"abcdef"]
    }
    scores = {id: letters.get(id) or row.number("value")[0] for id, row in matched.items()}
    if letters and len(letters) < len(scores):
        raise CaviarError(f"{table.name} mixes letters and numbers, which cannot be on one scale.")
    recognizer.note_scores(scores)
    return len(scores), problems


def _matched(rows: list[Row], named: Iterable[tuple[str, T]], where: str) -> tuple[dict[T, Row], list[str]]:
    """A row may give a path, another letter case, or the name without its ending. One with no value is passed over."""
    known: dict[str, list[T]] = {}
    for name, thing in named:
        for key in {
            label_key(name),
            label_key(Path(name).stem if name.casefold().endswith(PICTURE_SUFFIXES) else name),
        }:
            known.setdefault(key, []).append(thing)
    matched: dict[T, Row] = {}
    problems = []
    for row in (row for row in rows if row.cells["value"]):
        things = known.get(label_key(PureWindowsPath(row.cells["file"]).name), [])
        if len(things) != 1:
            how_many = "several pictures are" if things else "no picture is"
            problems.append(f"{row.place}: {how_many} named “{row.cells['file']}” {where}.")
        elif matched.setdefault(things[0], row).cells["value"].casefold() != row.cells["value"].casefold():
            raise CaviarError(f"{row.place} contradicts {matched[things[0]].place}.")
    return matched, problems

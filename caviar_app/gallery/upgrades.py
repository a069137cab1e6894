"""Bringing a database of an earlier format up to today's."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from caviar_app.errors import PictureError
from caviar_app.gallery.picture_store import PictureStore
from caviar_app.gallery.records import clock_of
from caviar_app.pictures.metadata import capture_of

_TO_FORMAT_2 = """
    CREATE TABLE facts (
        id TEXT PRIMARY KEY, label TEXT NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL,
        clock INTEGER NOT NULL, live INTEGER NOT NULL
    );
    INSERT INTO facts SELECT id || '/name', id, 'name', name, 0, 1 FROM labels;
    INSERT INTO facts SELECT id || '/scientific_name', id, 'scientific_name', scientific_name, 0, 1
        FROM labels WHERE scientific_name != '';
    INSERT INTO facts SELECT id || '/scientific_source', id, 'scientific_source', scientific_source, 0, 1
        FROM labels WHERE scientific_source != '';
    ALTER TABLE labels ADD rank TEXT NOT NULL DEFAULT '';
    ALTER TABLE labels ADD parent TEXT;
    ALTER TABLE labels ADD synonyms TEXT NOT NULL DEFAULT '';
    ALTER TABLE labels ADD notes TEXT NOT NULL DEFAULT '';
    ALTER TABLE labels ADD lead TEXT;
    ALTER TABLE labels ADD head TEXT;
    ALTER TABLE pictures ADD taken TEXT;
    ALTER TABLE pictures ADD latitude REAL;
    ALTER TABLE pictures ADD longitude REAL;
    ALTER TABLE refs ADD given TEXT NOT NULL DEFAULT '';
    ALTER TABLE refs ADD occurrence TEXT NOT NULL DEFAULT '';
    ALTER TABLE refs ADD clock INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE refs ADD state TEXT NOT NULL DEFAULT 'standing';
    ALTER TABLE refs ADD changed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE log ADD clock INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX facts_by_label ON facts (label);
    CREATE INDEX refs_by_occurrence ON refs (occurrence);
    CREATE INDEX refs_in_order ON refs (clock, id);
    CREATE INDEX log_by_picture ON log (picture);
    CREATE INDEX log_in_order ON log (clock, id)
"""


def _to_format_2(database: sqlite3.Connection, pictures: PictureStore) -> None:
    for statement in _TO_FORMAT_2.split(";"):  # executescript would commit.
        database.execute(statement)
    for table, time in (("refs", "created"), ("log", "time")):
        clock = 0
        for number, text in database.execute(f"SELECT number, {time} FROM {table} ORDER BY number").fetchall():
            clock = max(clock + 1, clock_of(text))
            database.execute(f"UPDATE {table} SET clock = ? WHERE number = ?", (clock, number))

    rows = database.execute("SELECT id, replaces, live, clock FROM refs ORDER BY number").fetchall()
    occurrences: dict[str, str] = {}
    for id, replaces, *_ in rows:
        occurrences[id] = next((occurrences[old] for old in json.loads(replaces) if old in occurrences), id)
    replaced: set[str] = set()
    for id, replaces, live, clock in reversed(rows):
        # Format 1 does not say why a reference is not live. One that nothing replaced was retracted.
        stands = live or id in replaced
        replaced.update(json.loads(replaces) if stands else ())
        database.execute(
            "UPDATE refs SET given = label, occurrence = ?, state = ?, changed = ? WHERE id = ?",
            (occurrences[id], "standing" if stands else "retracted", 0 if stands else clock, id),
        )

    for id, name in database.execute("SELECT id, file FROM pictures WHERE file IS NOT NULL").fetchall():
        with suppress(OSError, PictureError), pictures.path(name).open("rb") as file:
            database.execute(
                "UPDATE pictures SET taken = ?, latitude = ?, longitude = ? WHERE id = ?", (*capture_of(file), id)
            )


_STEPS: dict[int, Callable[[sqlite3.Connection, PictureStore], None]] = {1: _to_format_2}


def upgrade(database: sqlite3.Connection, pictures: PictureStore) -> None:
    """In one transaction, so that a kill leaves the earlier format whole."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        while (version := database.execute("PRAGMA user_version").fetchone()[0]) in _STEPS:
            _STEPS[version](database, pictures)
            database.execute(f"PRAGMA user_version = {version + 1}")

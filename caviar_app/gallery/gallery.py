"""Opening a gallery, and writing to it."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Self

import numpy as np

from caviar_app.errors import GalleryError, GalleryReadOnlyError
from caviar_app.gallery.backups import back_up
from caviar_app.gallery.database import (
    FORMAT,
    INCOMING,
    WriterLock,
    connect,
    create_database,
    damaged,
    explained,
    format_of,
    has_todays_tables,
    is_gallery,
    temporary_copy,
)
from caviar_app.gallery.picture_store import PictureStore
from caviar_app.gallery.reading import Reading
from caviar_app.gallery.records import (
    LogEntry,
    PictureRecord,
    Reference,
    State,
    clock_of,
    new_id,
    now,
)
from caviar_app.gallery.taxonomy import Taxonomy
from caviar_app.gallery.upgrades import upgrade
from caviar_app.pictures import Picture

ARRIVING = "arriving.txt"
_NEXT_CLOCK = "(SELECT max(?, coalesce(max(clock), 0) + 1) FROM {})"


class Gallery(Reading):
    """For one thread at a time. Methods that write must be called inside `writing()`."""

    def __init__(self, folder: Path, read_only: bool = False) -> None:
        self.folder, self.read_only = folder.absolute(), read_only
        if not is_gallery(self.folder):
            raise GalleryError(
                f"{folder} is not a gallery." if folder.exists() else f"There is no gallery at {folder}."
            )
        self.pictures, self.taxonomy = PictureStore(self.folder), Taxonomy(self.query)
        with explained(self.folder), ExitStack() as held:
            if not read_only:
                held.enter_context(closing(WriterLock(self.folder)))
            self._database = self._file = held.enter_context(closing(connect(self.folder, read_only)))
            if format_of(self._file) < FORMAT:
                if read_only:  # Looking writes nothing, so a temporary copy is upgraded.
                    self._database = held.enter_context(closing(temporary_copy(self._file)))
                else:
                    back_up(self._file, self.folder, f"format {FORMAT}")
                upgrade(self._database, self.pictures)
            # As they were at opening. Only "options" ever changes, and `options` reads that afresh.
            self.settings: dict[str, str] = dict(self._database.execute("SELECT key, value FROM settings"))
            if not {"domain", "features"} <= self.settings.keys():
                raise damaged(self.folder, "it does not say what it holds")
            self._held: ExitStack | None = held.pop_all()
        self._new_files: list[str] = []
        self._unused_files: list[str] = []
        for left in () if read_only else self.folder.glob(f"{INCOMING}*"):  # by a merge that was killed
            self.take_out_arrivals(left)
            shutil.rmtree(left, ignore_errors=True)

    @classmethod
    def create(cls, folder: Path, **settings: str) -> Self:
        with explained(folder):
            crowded = folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir())
        if crowded and not is_gallery(folder):
            raise GalleryError(f"{folder} has other files in it. A new gallery needs a new or empty folder.")
        create_database(folder, {"id": new_id(), **settings})
        return cls(folder)

    def close(self) -> None:
        if self._held:
            self._held.close()
            self._held = None

    @property
    def title(self) -> str:
        return self.folder.resolve().name

    def revision(self) -> int:
        """Changes when another process has written."""
        self._open()
        with explained(self.folder):
            return self._file.execute("PRAGMA data_version").fetchone()[0]

    def require_writable(self) -> None:
        if self.read_only:
            raise GalleryReadOnlyError(f"The gallery {self.title} is open read-only, so it cannot be taught.")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of the block is on disk when it ends, or none of it if it raises."""
        self.require_writable()
        database = self._open()
        self._new_files, self._unused_files = [], []
        try:
            with explained(self.folder), database:
                database.execute("BEGIN IMMEDIATE")
                yield
        except Exception:
            for file in self._new_files:
                self.pictures.discard(file)
            raise
        for file in self._unused_files:
            self.pictures.discard(file)

    def put_setting(self, key: str, value: str) -> None:
        self.query("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, value)

    def put_picture(self, record: PictureRecord, picture: Picture | None = None) -> PictureRecord:
        """Record a picture, and store its file unless the gallery has it already, undamaged."""
        self.query("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *astuple(record))
        if picture:
            self.query(
                "UPDATE pictures SET taken = coalesce(taken, ?), latitude = coalesce(latitude, ?),"
                " longitude = coalesce(longitude, ?) WHERE id = ?",
                *(*picture.capture, record.id),
            )
        record = PictureRecord(*self.query("SELECT * FROM pictures WHERE id = ?", record.id)[0])
        if picture is None or self.pictures.is_sound(record):
            return record
        file, checksum = self.pictures.put(record.id, picture.suffix, picture.file_bytes())
        self._new_files += [file] * (file != record.file)
        self.query("UPDATE pictures SET file = ?, checksum = ? WHERE id = ?", file, checksum, record.id)
        return replace(record, file=file, checksum=checksum)

    def add_reference(self, reference: Reference, vectors: Mapping[str, np.ndarray]) -> None:
        for old in reference.replaces:
            self.query("UPDATE refs SET live = 0 WHERE id = ?", old)
        self.query(
            f"INSERT INTO refs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?, {_NEXT_CLOCK.format('refs')},"
            " 'standing', 0)",
            *(reference.id, reference.picture.id, reference.label_id),
            *(json.dumps(reference.automatic), json.dumps(reference.model)),
            *(reference.guidance, reference.origin, reference.author),
            *(json.dumps(reference.colours), json.dumps(reference.replaces), reference.created),
            *(reference.label_id, reference.occurrence, clock_of(reference.created)),
        )
        for extractor, vector in vectors.items():
            self.put_vector(reference.id, extractor, vector)

    def set_state(self, reference: Reference, state: State) -> State:
        """Returns the state that it had. A picture that is neither in use nor in the bin leaves the folder."""
        [(before,)] = self.query("SELECT state FROM refs WHERE id = ?", reference.id)
        self.query("UPDATE refs SET state = ? WHERE id = ?", state, reference.id)
        if state != "purged":  # Emptying one's own bin does not outrank a colleague who took the reference out of it.
            self.query("UPDATE refs SET changed = max(changed + 1, ?) WHERE id = ?", clock_of(now()), reference.id)
        picture = reference.picture.id
        self.settle_references(picture)
        if not self.query("SELECT 1 FROM refs WHERE picture = ? AND (live OR state = 'binned')", picture):
            self._unused_files += [
                file for (file,) in self.query("SELECT file FROM pictures WHERE id = ?", picture) if file
            ]
            self.query(
                "UPDATE pictures SET file = NULL, checksum = NULL, latitude = NULL, longitude = NULL WHERE id = ?",
                picture,
            )
            for (id,) in self.query("SELECT id FROM refs WHERE picture = ?", picture):
                self.pictures.discard_thumbnail(id)
        return before

    def settle_references(self, picture: str | None = None) -> None:
        """Derive which references are live, in one picture or in all."""
        scope = "picture = ?1" if picture else "?1 IS NULL"
        live = f"""(state = 'standing' AND id NOT IN (
            SELECT value FROM refs AS newer, json_each(newer.replaces) WHERE {scope} AND state != 'retracted'
        ))"""
        self.query(f"UPDATE refs SET live = {live} WHERE {scope} AND live != {live}", picture)

    def put_vector(self, reference_id: str, extractor: str, vector: np.ndarray) -> None:
        blob = vector.astype("<f4").tobytes()
        self.query(
            "INSERT OR REPLACE INTO features SELECT number, ?, ? FROM refs WHERE id = ?",
            extractor,
            blob,
            reference_id,
        )

    def drop_vector(self, reference_id: str, extractor: str) -> None:
        scope = "reference = (SELECT number FROM refs WHERE id = ?) AND extractor = ?"
        self.query(f"DELETE FROM features WHERE {scope}", reference_id, extractor)

    def append_log(self, entry: LogEntry) -> None:
        self.query(
            f"INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, {_NEXT_CLOCK.format('log')})",
            *(entry.id, entry.time, entry.action, entry.author),
            *(entry.picture_id, entry.label_id, entry.reference_id, json.dumps(entry.details)),
            clock_of(entry.time),
        )

    def has_todays_tables(self) -> bool:
        with explained(self.folder):
            return has_todays_tables(self._open())

    def snapshot(self) -> sqlite3.Connection:
        with explained(self.folder):
            return temporary_copy(self._open())

    def take_out_arrivals(self, scratch: Path) -> None:
        """The files that a merge moved in from this folder, unless it went on to commit the rows that name them."""
        with suppress(OSError):
            for file in (scratch / ARRIVING).read_text(encoding="ascii", errors="replace").split():
                if not self.query("SELECT 1 FROM pictures WHERE id = ? AND file = ?", file.partition(".")[0], file):
                    self.pictures.discard(file)

    def back_up(self, occasion: str) -> Path:
        with explained(self.folder):
            return back_up(self._open(), self.folder, occasion)

    def _open(self) -> sqlite3.Connection:
        if self._held is None:
            raise GalleryError(f"The gallery {self.title} has been closed.")
        if self._database is not self._file and format_of(self._file) == FORMAT:
            self._database = self._file  # A writer has upgraded it since.
        return self._database

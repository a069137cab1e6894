"""Reading and writing a gallery's labels, references, features and log."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, Self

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
from caviar_app.gallery.records import (
    Label,
    LogEntry,
    Origin,
    PictureRecord,
    Reference,
    State,
    Summary,
    clock_of,
    new_id,
    now,
)
from caviar_app.gallery.taxonomy import Taxonomy
from caviar_app.gallery.upgrades import upgrade
from caviar_app.pictures import Picture

ARRIVING = "arriving.txt"
_SELECT_REFERENCES = """
    SELECT refs.id, label, automatic, model, guidance, origin, author, colours, replaces, created, occurrence,
        pictures.*
    FROM refs JOIN pictures ON pictures.id = picture
"""
_IN_ORDER = "ORDER BY clock, refs.id"
_SHARED = "picture IN (SELECT picture FROM refs GROUP BY picture HAVING count(*) > 1)"
DISPUTED = f"""(picture, occurrence) IN (
    SELECT picture, occurrence FROM refs
    WHERE live AND {_SHARED}
    GROUP BY picture, occurrence HAVING min(label) != max(label)
)"""
_NEXT_CLOCK = "(SELECT max(?, coalesce(max(clock), 0) + 1) FROM {})"


class Gallery:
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

    def options(self) -> dict[str, Any]:
        """What the user has set for this gallery's domain."""
        return json.loads(dict(self.query("SELECT key, value FROM settings")).get("options", "{}"))

    def labels(self) -> list[Label]:
        """Those that have a reference."""
        return self.taxonomy.select("EXISTS (SELECT 1 FROM refs WHERE label = labels.id AND live)")

    def taxa(self) -> list[Label]:
        """The labels, and all their parents, which may have no reference."""
        return self.taxonomy.select(
            """id IN (
                WITH RECURSIVE used (id) AS (
                    SELECT id FROM labels WHERE EXISTS (SELECT 1 FROM refs WHERE label = labels.id AND live)
                    UNION SELECT parent FROM labels JOIN used USING (id)
                ) SELECT id FROM used
            )"""
        )

    def find_label(self, name: str) -> Label | None:
        return self.taxonomy.find(name)

    def references(
        self,
        *,
        id: str | None = None,
        label: str | None = None,
        picture: str | None = None,
        origin: Origin | None = None,
        occurrence: str | None = None,
    ) -> list[Reference]:
        """The live references that match, oldest first."""
        wanted = {"refs.id": id, "label": label, "picture": picture, "origin": origin, "occurrence": occurrence}
        given = {column: value for column, value in wanted.items() if value is not None}
        return self.select("live" + "".join(f" AND {column} = ?" for column in given), *given.values())

    def select(self, condition: str, *parameters: Any) -> list[Reference]:
        """References, live or not, by a condition in SQL."""
        return [*map(_reference, self.query(f"{_SELECT_REFERENCES} WHERE {condition} {_IN_ORDER}", *parameters))]

    def lead_of(self, label_id: str) -> list[Reference]:
        """The one that was chosen to be shown first, or none."""
        return self.select("live AND label = ?1 AND picture = (SELECT lead FROM labels WHERE id = ?1)", label_id)[:1]

    def disputes(self) -> list[list[Reference]]:
        """Each thing in a picture that people have given different names, as its references."""
        groups: dict[tuple[str, str], list[Reference]] = {}
        for reference in self.select(f"live AND {DISPUTED}"):
            groups.setdefault((reference.picture.id, reference.occurrence), []).append(reference)
        return [*groups.values()]

    def backers(self, reference: Reference) -> list[str]:
        """The people who gave this thing this name: its author, and those whose word it took over or who agreed."""
        alike = {
            each.id: each for each in self.select("picture = ? AND label = ?", reference.picture.id, reference.label_id)
        }
        line = [reference]
        for each in line:
            line += [alike.pop(old) for old in each.replaces if old in alike]
        ids = {each.id for each in line}
        authors = [each.author for each in reversed(line) if each.origin == "person"]
        log = self.log(picture=reference.picture.id)
        return [
            *dict.fromkeys(
                authors + [each.author for each in log if each.action == "confirm" and each.reference_id in ids]
            )
        ]

    def vectors(
        self, extractor: str, dimensions: int, corrected: bool = False
    ) -> tuple[list[Summary], np.ndarray, list[str]]:
        """Live references that have a vector from `extractor`, those vectors, and the ids of the rest.

        With `corrected`, only the references whose model a person changed.
        """
        scope = "live AND guidance != 'none'" if corrected else "live"
        summaries, missing, packed = [], [], bytearray()
        with explained(self.folder):
            for *summary, vector in self._open().execute(
                "SELECT refs.id, label, origin, guidance, sketch, vector"
                " FROM refs JOIN pictures ON pictures.id = picture"
                f" LEFT JOIN features ON reference = number AND extractor = ? WHERE {scope} {_IN_ORDER}",
                (extractor,),
            ):
                if vector is None or len(vector) != 4 * dimensions:
                    missing.append(summary[0])
                else:
                    summaries.append(Summary(*summary))
                    packed += vector
        return summaries, np.frombuffer(packed, "<f4").reshape(len(summaries), dimensions), missing

    def vectors_of(self, reference_id: str) -> dict[str, np.ndarray]:
        """By extractor."""
        rows = self.query(
            "SELECT extractor, vector FROM features JOIN refs ON number = reference WHERE id = ?", reference_id
        )
        return {extractor: np.frombuffer(vector, "<f4") for extractor, vector in rows}

    def labels_by_reference(self) -> dict[str, str]:
        return dict(self.query("SELECT id, label FROM refs WHERE live"))

    def shared_pictures(self) -> dict[str, str]:
        """The picture of each reference that is not alone in it."""
        return dict(self.query(f"SELECT id, picture FROM refs WHERE live AND {_SHARED}"))

    def vouched_for(self) -> set[str]:
        """The references whose labels a person has looked at again, and stood by."""
        return {id for (id,) in self.query("SELECT reference FROM log WHERE action IN ('vouch', 'endorse', 'decide')")}

    def lacks_starter_pictures(self) -> bool:
        return bool(self.query(f"{_SELECT_REFERENCES} WHERE live AND origin = 'starter' AND file IS NULL LIMIT 1"))

    def labels_by_picture(self) -> dict[str, str]:
        """The latest name that a person gave in each picture."""
        return dict(
            self.query(
                "SELECT picture, name FROM refs JOIN labels ON labels.id = label"
                f" WHERE live AND origin != 'machine' {_IN_ORDER}"
            )
        )

    def log(self, picture: str | None = None) -> list[LogEntry]:
        rows = self.query(
            "SELECT action, author, picture, label, reference, details, id, time FROM log"
            f" WHERE {'picture = ?' if picture else '? IS NULL'} ORDER BY clock, id",
            picture,
        )
        return [
            LogEntry(action, author, picture, label, reference, json.loads(details), entry_id, time)
            for action, author, picture, label, reference, details, entry_id, time in rows
        ]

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

    def query(self, statement: str, *parameters: Any) -> list[Any]:
        """Raw SQL, for this package only."""
        with explained(self.folder):
            return self._open().execute(statement, parameters).fetchall()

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


def _reference(row: tuple[Any, ...]) -> Reference:
    reference_id, label, automatic, model, guidance, origin, author, colours, replaces, created = row[:10]
    return Reference(
        id=reference_id,
        picture=PictureRecord(*row[11:]),
        label_id=label,
        automatic=json.loads(automatic),
        model=json.loads(model),
        guidance=guidance,
        origin=origin,
        author=author,
        colours=tuple(json.loads(colours)),
        replaces=tuple(json.loads(replaces)),
        created=created,
        occurrence=row[10],
    )

"""Reading and writing a gallery's labels, references, features and log."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from caviar_app.errors import GalleryError, GalleryReadOnlyError
from caviar_app.gallery.database import WriterLock, connect, create_database, damaged, explained, is_gallery
from caviar_app.gallery.labels import label_key, tidy_label
from caviar_app.gallery.picture_store import PictureStore
from caviar_app.gallery.records import Label, LogEntry, Origin, PictureRecord, Reference, Summary, new_id
from caviar_app.pictures import Picture

_SELECT_REFERENCES = """
    SELECT refs.id, label, automatic, model, guidance, origin, author, colours, replaces, created, pictures.*
    FROM refs JOIN pictures ON pictures.id = picture
"""


class Gallery:
    """For one thread at a time. Methods that write must be called inside `writing()`."""

    def __init__(self, folder: Path, read_only: bool = False) -> None:
        self.folder, self.read_only = folder.absolute(), read_only
        if not is_gallery(self.folder):
            raise GalleryError(
                f"{folder} is not a gallery." if folder.exists() else f"There is no gallery at {folder}."
            )
        self.pictures = PictureStore(self.folder)
        with explained(self.folder), ExitStack() as held:
            if not read_only:
                held.enter_context(closing(WriterLock(self.folder)))
            self._database = held.enter_context(closing(connect(self.folder, read_only)))
            # As they were at opening. Only "options" ever changes, and `options` reads that afresh.
            self.settings: dict[str, str] = dict(self._database.execute("SELECT key, value FROM settings"))
            if not {"domain", "features"} <= self.settings.keys():
                raise damaged(self.folder, "it does not say what it holds")
            self._held: ExitStack | None = held.pop_all()
        self._new_files: list[str] = []
        self._unused_files: list[str] = []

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
        return self.query("PRAGMA data_version")[0][0]

    def options(self) -> dict[str, Any]:
        """What the user has set for this gallery's domain."""
        return json.loads(dict(self.query("SELECT key, value FROM settings")).get("options", "{}"))

    def labels(self) -> list[Label]:
        """Those that have a reference."""
        rows = self.query(
            "SELECT id, name, scientific_name, scientific_source FROM labels"
            " WHERE EXISTS (SELECT 1 FROM refs WHERE label = labels.id AND live) ORDER BY key"
        )
        return [Label(*row) for row in rows]

    def find_label(self, name: str) -> Label | None:
        rows = self.query(
            "SELECT id, name, scientific_name, scientific_source FROM labels WHERE key = ?", label_key(name)
        )
        return Label(*rows[0]) if rows else None

    def references(
        self,
        *,
        id: str | None = None,
        label: str | None = None,
        picture: str | None = None,
        origin: Origin | None = None,
    ) -> list[Reference]:
        """The live references that match, oldest first."""
        wanted = {"refs.id": id, "label": label, "picture": picture, "origin": origin}
        given = {column: value for column, value in wanted.items() if value is not None}
        conditions = "".join(f" AND {column} = ?" for column in given)
        rows = self.query(f"{_SELECT_REFERENCES} WHERE live{conditions} ORDER BY number", *given.values())
        return [_reference(row) for row in rows]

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
                f" LEFT JOIN features ON reference = number AND extractor = ? WHERE {scope} ORDER BY number",
                (extractor,),
            ):
                if vector is None or len(vector) != 4 * dimensions:
                    missing.append(summary[0])
                else:
                    summaries.append(Summary(*summary))
                    packed += vector
        return summaries, np.frombuffer(packed, "<f4").reshape(len(summaries), dimensions), missing

    def lacks_starter_pictures(self) -> bool:
        return bool(self.query(f"{_SELECT_REFERENCES} WHERE live AND origin = 'starter' AND file IS NULL LIMIT 1"))

    def labels_by_picture(self) -> dict[str, str]:
        """The latest name that a person gave in each picture."""
        return dict(
            self.query(
                "SELECT picture, name FROM refs JOIN labels ON labels.id = label"
                " WHERE live AND origin != 'machine' ORDER BY number"
            )
        )

    def log(self, picture: str | None = None) -> list[LogEntry]:
        rows = self.query(
            "SELECT action, author, picture, label, reference, details, id, time FROM log"
            " WHERE ? IS NULL OR picture = ? ORDER BY number",
            picture,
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

    def put_label(self, name: str) -> Label:
        """The label of this name, made if it is new. One that has no references takes the new spelling."""
        name, label = tidy_label(name), self.find_label(name)
        if label and self.query("SELECT 1 FROM refs WHERE label = ? AND live LIMIT 1", label.id):
            return label
        label = replace(label, name=name) if label else Label(new_id(), name)
        self.add_label(label)
        return label

    def add_label(self, label: Label) -> None:
        self.query(
            "INSERT INTO labels VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name",
            *astuple(label),
            label_key(label.name),
        )

    def put_picture(self, record: PictureRecord, picture: Picture | None = None) -> PictureRecord:
        """Record a picture, and store its file unless the gallery has it already."""
        self.query("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?, ?, ?, ?, ?)", *astuple(record))
        record = PictureRecord(*self.query("SELECT * FROM pictures WHERE id = ?", record.id)[0])
        if picture is None or self.pictures.has(record):
            return record
        file, checksum = self.pictures.put(record.id, picture.suffix, picture.file_bytes())
        self._new_files.append(file)
        self.query("UPDATE pictures SET file = ?, checksum = ? WHERE id = ?", file, checksum, record.id)
        return replace(record, file=file, checksum=checksum)

    def add_reference(self, reference: Reference, vectors: Mapping[str, np.ndarray]) -> None:
        self._set_live(reference.replaces, False)
        self.query(
            "INSERT INTO refs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)",
            *(reference.id, reference.picture.id, reference.label_id),
            *(json.dumps(reference.automatic), json.dumps(reference.model)),
            *(reference.guidance, reference.origin, reference.author),
            *(json.dumps(reference.colours), json.dumps(reference.replaces), reference.created),
        )
        for extractor, vector in vectors.items():
            self.put_vector(reference.id, extractor, vector)

    def retract(self, reference: Reference) -> None:
        """What it replaced comes back. A picture that nothing refers to any longer leaves the folder."""
        self._set_live([reference.id], False)
        self._set_live(reference.replaces, True)
        if reference.picture.file and not self.references(picture=reference.picture.id):
            self.query("UPDATE pictures SET file = NULL, checksum = NULL WHERE id = ?", reference.picture.id)
            self._unused_files.append(reference.picture.file)
        self.pictures.discard_thumbnail(reference.id)

    def put_vector(self, reference_id: str, extractor: str, vector: np.ndarray) -> None:
        blob = vector.astype("<f4").tobytes()
        self.query(
            "INSERT OR REPLACE INTO features SELECT number, ?, ? FROM refs WHERE id = ?",
            extractor,
            blob,
            reference_id,
        )

    def append_log(self, entry: LogEntry) -> None:
        self.query(
            "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(entry.id, entry.time, entry.action, entry.author),
            *(entry.picture_id, entry.label_id, entry.reference_id, json.dumps(entry.details)),
        )

    def query(self, statement: str, *parameters: Any) -> list[Any]:
        """Raw SQL, for this package only."""
        with explained(self.folder):
            return self._open().execute(statement, parameters).fetchall()

    def _set_live(self, reference_ids: Sequence[str], live: bool) -> None:
        for reference_id in reference_ids:
            self.query("UPDATE refs SET live = ? WHERE id = ?", live, reference_id)

    def _open(self) -> sqlite3.Connection:
        if self._held is None:
            raise GalleryError(f"The gallery {self.title} has been closed.")
        return self._database


def _reference(row: tuple[Any, ...]) -> Reference:
    reference_id, label, automatic, model, guidance, origin, author, colours, replaces, created, *picture = row
    return Reference(
        id=reference_id,
        picture=PictureRecord(*picture),
        label_id=label,
        automatic=json.loads(automatic),
        model=json.loads(model),
        guidance=guidance,
        origin=origin,
        author=author,
        colours=tuple(json.loads(colours)),
        replaces=tuple(json.loads(replaces)),
        created=created,
    )

"""Reading a gallery's labels, references, features and log."""

import json
import sqlite3
from abc import ABC, abstractmethod
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from caviar_app.gallery.database import (
    explained,
)
from caviar_app.gallery.records import (
    Label,
    LogEntry,
    Origin,
    PictureRecord,
    Reference,
    Summary,
)
from caviar_app.gallery.taxonomy import Taxonomy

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


class Reading(ABC):
    """The half of a Gallery that only asks."""

    folder: Path
    taxonomy: Taxonomy

    @abstractmethod
    def _open(self) -> sqlite3.Connection: ...

    def query(self, statement: str, *parameters: Any) -> list[Any]:
        """Raw SQL, for this package and for checking it."""
        with explained(self.folder):
            return self._open().execute(statement, parameters).fetchall()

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
                if not isinstance(vector, bytes) or len(vector) != 4 * dimensions:
                    missing.append(summary[0])
                else:
                    summaries.append(Summary(*summary))
                    packed += vector
        vectors = np.frombuffer(packed, "<f4").reshape(len(summaries), dimensions)
        sizes = np.einsum("ij,ij->i", vectors, vectors)
        sound = np.isfinite(sizes) & (sizes > 0)
        if not corrected and not sound.all():  # One spoilt vector would spoil every ranking.
            missing += [summary.id for summary in compress(summaries, ~sound)]
            summaries, vectors = [*compress(summaries, sound)], vectors[sound]
        return summaries, vectors, missing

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

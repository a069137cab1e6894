"""Removing a label so that no trace of it is left in the gallery's files."""

import hashlib
import json
import re
import unicodedata
from typing import Any

from caviar_app.gallery.database import explained
from caviar_app.gallery.gallery import Gallery
from caviar_app.gallery.records import Label, LogEntry

ERASED = "[erased]"
# The only free text in the log. The rest is ids and the domain's own words.
_FREE_TEXT = ("notes", "remarks")


def erasure_mark(id: str) -> str:
    """By which a label's or a picture's id is known to have been erased. It cannot be turned back into the id."""
    return hashlib.sha256(f"erased {id}".encode()).hexdigest()


def erase_label(gallery: Gallery, label: Label, author: str) -> int:
    """Returns how many pictures went. If this is cut short, the label is still there to be erased again."""
    mention = _mentions_of(label.name)
    with gallery.writing():
        # A picture is not theirs if they were only its mistaken label, and it now has another.
        rows = gallery.query(
            "SELECT DISTINCT picture FROM refs AS own WHERE label = ?"
            " AND (live OR NOT EXISTS (SELECT 1 FROM refs WHERE picture = own.picture AND live))",
            label.id,
        )
        pictures = json.dumps([picture for (picture,) in rows])
        theirs = "picture IN (SELECT value FROM json_each(?))"
        doomed = f"label = ? OR (NOT live AND {theirs})"
        gone = {id for (id,) in gallery.query(f"SELECT id FROM refs WHERE {doomed}", label.id, pictures)}
        gallery.query(
            f"DELETE FROM features WHERE reference IN (SELECT number FROM refs WHERE {doomed})", label.id, pictures
        )
        gallery.query(f"DELETE FROM refs WHERE {doomed}", label.id, pictures)
        gallery.query(f"DELETE FROM log WHERE label = ? OR {theirs}", label.id, pictures)
        gallery.query("DELETE FROM labels WHERE id = ?", label.id)
        _unhook_companions(gallery, [picture for (picture,) in rows])
        _scrub(gallery, mention, gone | {label.id})
        marks = sorted(erasure_mark(id) for id in (label.id, *(picture for (picture,) in rows)))
        gallery.append_log(LogEntry("erase", mention.sub(ERASED, author), details={"marks": marks}))

        # Before the commit, so that no kill can leave files behind that nothing would erase again.
        kept = gallery.query(
            "SELECT file, refs.id FROM refs JOIN pictures ON pictures.id = picture WHERE file IS NOT NULL"
        )
        with explained(gallery.folder):
            gallery.pictures.keep_only((file for file, _ in kept), (id for _, id in kept))
    gallery.query("VACUUM")
    return len(rows)


def _mentions_of(name: str) -> re.Pattern[str]:
    """In any case or Unicode form, with its words joined as file names join them."""
    forms = {unicodedata.normalize(form, name) for form in ("NFC", "NFD")}
    spellings = [r"[\s_.-]*".join(map(re.escape, form.replace("_", " ").split())) for form in forms]
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(spellings)})(?![^\W\d_])", re.IGNORECASE)


def _unhook_companions(gallery: Gallery, pictures: list[str]) -> None:
    """Somebody else in an erased picture keeps their features, under a record that says nothing of the picture."""
    for picture in pictures:
        mark = erasure_mark(picture)
        gallery.query(
            "INSERT OR IGNORE INTO pictures SELECT ?, ?, width, height, 0, NULL, NULL FROM pictures WHERE id = ?",
            mark,
            ERASED,
            picture,
        )
        gallery.query("UPDATE refs SET picture = ? WHERE picture = ?", mark, picture)
    gallery.query("DELETE FROM pictures WHERE NOT EXISTS (SELECT 1 FROM refs WHERE picture = pictures.id)")


def _scrub(gallery: Gallery, mention: re.Pattern[str], gone: set[str]) -> None:
    """The name in others' notes and file names, and the ids among others' candidates."""

    def cleaned(value: Any, free: bool = False) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(item, free or key in _FREE_TEXT) for key, item in value.items()}
        if isinstance(value, list):
            return [cleaned(item, free) for item in value]
        if isinstance(value, str):
            return ERASED if value in gone else mention.sub(ERASED, value) if free else value
        return value

    for table, column in (("log", "details"), ("refs", "replaces")):
        for row, text in gallery.query(f"SELECT rowid, {column} FROM {table}"):
            if (clean := json.dumps(cleaned(json.loads(text)))) != text:
                gallery.query(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", clean, row)
    for table, column in (("pictures", "name"), ("log", "author"), ("refs", "author")):
        for row, text in gallery.query(f"SELECT rowid, {column} FROM {table}"):
            if mention.search(text):
                gallery.query(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", mention.sub(ERASED, text), row)

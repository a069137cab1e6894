"""Removing a label so that no trace of it is left in the gallery's files."""

import hashlib
import json
import re
import shutil
import unicodedata
from collections.abc import Iterable
from typing import Any

from caviar_app.gallery.backups import BACKUPS
from caviar_app.gallery.database import INCOMING, explained
from caviar_app.gallery.gallery import Gallery
from caviar_app.gallery.records import Label, LogEntry

ERASED = "[erased]"
# The only free text in the log. The rest is ids and the domain's own words.
_FREE_TEXT = ("notes", "remarks")
_AMONG = "IN (SELECT value FROM json_each(?))"
# These cannot be cleaned piece by piece, and hold nothing that people decided.
_DELETED_WHOLE = (BACKUPS, "trips", f"{INCOMING}*")


def erasure_mark(id: str) -> str:
    """By which a label's or a picture's id is known to have been erased. It cannot be turned back into the id."""
    return hashlib.sha256(f"erased {id}".encode()).hexdigest()


def erase_label(gallery: Gallery, label: Label, author: str | None) -> int:
    """Returns how many pictures went. With no author, nothing is logged.

    If this is cut short, the label is still there to be erased again.
    """
    mention, members = _mentions_of(names_of(gallery, label)), gallery.taxonomy.members(label.id)
    with gallery.writing():
        # A picture is not theirs if they were only its mistaken label, and it now has another.
        rows = gallery.query(
            "SELECT DISTINCT picture FROM refs AS own WHERE label = ?"
            " AND (live OR NOT EXISTS (SELECT 1 FROM refs WHERE picture = own.picture AND live))",
            label.id,
        )
        pictures = [picture for (picture,) in rows]
        ids, theirs = json.dumps(members), json.dumps(pictures)
        # Another name for the very same face is no companion.
        doomed = """label = ?1 OR picture IN (SELECT value FROM json_each(?2)) AND (
            NOT live OR (picture, occurrence) IN (SELECT picture, occurrence FROM refs WHERE label = ?1 AND live))"""
        gone = delete_references(gallery, doomed, label.id, theirs)
        gallery.query(f"DELETE FROM log WHERE label {_AMONG} OR picture {_AMONG}", ids, theirs)
        gallery.query(f"DELETE FROM facts WHERE label {_AMONG} OR value {_AMONG} OR value {_AMONG}", ids, ids, theirs)
        gallery.query(f"DELETE FROM labels WHERE id {_AMONG}", ids)
        _unhook_companions(gallery, pictures)
        _scrub(gallery, mention, gone | {*members})
        gallery.taxonomy.settle()
        if author is not None:
            marks = sorted(map(erasure_mark, members + pictures))
            gallery.append_log(LogEntry("erase", mention.sub(ERASED, author), details={"marks": marks}))

        # Before the commit, so that no kill can leave files behind that nothing would erase again.
        kept = gallery.query(
            "SELECT file, refs.id FROM refs JOIN pictures ON pictures.id = picture WHERE file IS NOT NULL"
        )
        with explained(gallery.folder):
            gallery.pictures.keep_only((file for file, _ in kept), (id for _, id in kept))
            for folder in (found for pattern in _DELETED_WHOLE for found in gallery.folder.glob(pattern)):
                folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)
    gallery.query("VACUUM")
    return len(rows)


def names_of(gallery: Gallery, label: Label) -> list[str]:
    """All that it is or was called, less what is now somebody else's name."""
    members = json.dumps(gallery.taxonomy.members(label.id))
    rows = gallery.query(
        f"SELECT DISTINCT value FROM facts WHERE field IN ('name', 'synonyms') AND label {_AMONG}", members
    )
    return [name for (name,) in rows if (gallery.find_label(name) or label).id == label.id]


def delete_references(gallery: Gallery, condition: str, *parameters: Any) -> set[str]:
    """Returns their ids. What they had replaced does not come back."""
    rows = gallery.query(f"SELECT id, replaces, state FROM refs WHERE {condition}", *parameters)
    gone = json.dumps([id for id, *_ in rows])
    replaced = [old for _, replaces, state in rows if state != "retracted" for old in json.loads(replaces)]
    gallery.query(f"UPDATE refs SET state = 'purged', changed = changed + 1 WHERE id {_AMONG}", json.dumps(replaced))
    gallery.query(f"DELETE FROM features WHERE reference IN (SELECT number FROM refs WHERE id {_AMONG})", gone)
    gallery.query(f"DELETE FROM refs WHERE id {_AMONG}", gone)
    return {id for id, *_ in rows}


def _mentions_of(names: Iterable[str]) -> re.Pattern[str]:
    """In any case or Unicode form, with its words joined as file names join them."""
    forms = {unicodedata.normalize(form, name) for name in names for form in ("NFC", "NFD")}
    spellings = [r"[\s_.-]*".join(map(re.escape, form.replace("_", " ").split())) for form in forms]
    longest_first = "|".join(sorted(spellings, key=len, reverse=True))
    return re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W\d_])", re.IGNORECASE)


def _unhook_companions(gallery: Gallery, pictures: list[str]) -> None:
    """Somebody else in an erased picture keeps their features, under a record that says nothing of the picture."""
    for picture in pictures:
        mark = erasure_mark(picture)
        gallery.query(
            "INSERT OR IGNORE INTO pictures (id, name, width, height, sketch)"
            " SELECT ?, ?, width, height, 0 FROM pictures WHERE id = ?",
            *(mark, ERASED, picture),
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
    for id in gone:
        gallery.query("UPDATE refs SET occurrence = ? WHERE occurrence = ?", erasure_mark(id)[:32], id)
    for table, column, scope in (
        ("pictures", "name", "1"),
        ("log", "author", "1"),
        ("refs", "author", "1"),
        ("facts", "value", "field = 'notes' OR NOT live AND field IN ('name', 'synonyms')"),
    ):
        for row, text in gallery.query(f"SELECT rowid, {column} FROM {table} WHERE {scope}"):
            if mention.search(text):
                gallery.query(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", mention.sub(ERASED, text), row)

"""Joining another gallery's rows to ours. Each rule gives the same in either order, and nothing more a second time."""

import json
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import NamedTuple

from caviar_app.files import sync_folder
from caviar_app.gallery.database import DATABASE
from caviar_app.gallery.erasure import delete_references, erase_label, erasure_mark
from caviar_app.gallery.gallery import ARRIVING, Gallery
from caviar_app.gallery.packing import sync_file
from caviar_app.gallery.records import Reference

SameThing = Callable[[Reference, Reference], bool]
_FIXED = "id, picture, automatic, model, guidance, origin, author, colours, replaces, created, given, occurrence, clock"
_ENTRY = "id, time, action, author, picture, label, reference, details, clock"


class Merged(NamedTuple):
    added: int  # references
    removed: int  # that the colleague had replaced or deleted
    erased: list[str]  # the names of those that the colleague erased for good, which are now in the bin
    disputes: int


def merge(ours: Gallery, theirs: Gallery, same_thing: SameThing) -> Merged:
    """In one transaction. `theirs` is a scratch copy on the same disk, and is used up."""
    _leave_out_the_erased(theirs, _erasures(ours))
    news = dict(_erasures(theirs).items() - _erasures(ours).items())
    before = ours.labels_by_reference()
    ours.back_up("merge")
    ours.query("ATTACH ? AS theirs", str(theirs.folder / DATABASE))
    try:
        with ours.writing():
            shared = ours.query("SELECT picture FROM main.refs INTERSECT SELECT picture FROM theirs.refs")
            aliases = ours.query(
                "SELECT a.occurrence, b.occurrence FROM main.refs AS a JOIN theirs.refs AS b USING (id)"
                " WHERE a.occurrence != b.occurrence"
            )
            erased = _bin_the_erased(ours, news)
            _pool(ours)
            for (picture,) in shared:
                aliases += _count_once(ours, ours.references(picture=picture), same_thing)
            _join_occurrences(ours, aliases)
            _take_files(ours, theirs)
    finally:
        ours.query("DETACH theirs")
        ours.take_out_arrivals(theirs.folder)
    # By what a person sees of a reference, which two galleries may have held under different ids.
    rows = ours.query("SELECT id, live, picture, label, occurrence FROM refs")
    then, now = {row[2:] for row in rows if row[0] in before}, {row[2:] for row in rows if row[1]}
    return Merged(len(now - then), len(then - now), erased, len(ours.disputes()))


def _pool(ours: Gallery) -> None:
    # A colleague's miss rate must not become that of a gallery which is already judging pages.
    ours.query(
        "INSERT OR IGNORE INTO main.settings SELECT key, value FROM theirs.settings"
        " WHERE key = 'starter' OR key = 'options' AND NOT EXISTS (SELECT 1 FROM main.refs)"
    )
    ours.query(
        "INSERT INTO main.facts SELECT id, label, field, value, clock, live FROM theirs.facts WHERE 1"
        " ON CONFLICT DO UPDATE SET live = min(live, excluded.live)"
    )
    ours.taxonomy.settle()
    ours.query(
        """INSERT INTO main.pictures
        SELECT id, name, width, height, sketch, NULL, NULL, taken, latitude, longitude FROM theirs.pictures
        WHERE id IN (SELECT id FROM main.pictures)
            OR id IN (SELECT picture FROM theirs.refs WHERE id NOT IN (SELECT id FROM main.refs))
        ON CONFLICT DO UPDATE SET taken = coalesce(taken, excluded.taken),
            latitude = coalesce(latitude, excluded.latitude), longitude = coalesce(longitude, excluded.longitude)"""
    )
    # The later change of state wins. What a colleague threw away only goes as far as our bin.
    for id, state, changed, clock, *lists in ours.query(
        """SELECT id, iif(b.changed > a.changed, replace(b.state, 'purged', 'binned'), a.state),
            max(a.changed, b.changed), min(a.clock, b.clock), a.replaces, b.replaces
        FROM main.refs AS a JOIN theirs.refs AS b USING (id)
        WHERE b.changed > a.changed OR b.clock < a.clock OR a.replaces != b.replaces"""
    ):
        replaces = json.dumps(sorted({old for text in lists for old in json.loads(text)}))
        ours.query(
            "UPDATE main.refs SET state = ?, changed = ?, clock = ?, replaces = ? WHERE id = ?",
            *(state, changed, clock, replaces, id),
        )
    ours.query(
        f"INSERT INTO main.refs ({_FIXED}, label, state, changed) SELECT {_FIXED}, given, state, changed"
        " FROM theirs.refs WHERE id NOT IN (SELECT id FROM main.refs) ORDER BY clock, id"
    )
    ours.query(
        "INSERT OR IGNORE INTO main.features SELECT a.number, extractor, vector FROM theirs.features"
        " JOIN theirs.refs AS b ON b.number = reference JOIN main.refs AS a ON a.id = b.id"
    )
    ours.query(
        f"INSERT INTO main.log ({_ENTRY}) SELECT {_ENTRY} FROM theirs.log WHERE 1 ORDER BY clock, id"
        " ON CONFLICT (id) DO UPDATE SET clock = min(clock, excluded.clock)"
    )
    ours.taxonomy.settle()
    ours.settle_references()


def _count_once(ours: Gallery, references: list[Reference], same_thing: SameThing) -> list[tuple[str, str]]:
    """Where both labelled one thing alike, the best model stands for both. Returns the occurrences that are one."""

    def merit(reference: Reference) -> tuple[int, int]:
        return ("person", "starter", "machine").index(reference.origin), ("drawn", "pointed", "none").index(
            reference.guidance
        )

    pairs = [pair for pair in combinations(sorted(references, key=merit), 2) if same_thing(*pair)]
    replaces: dict[str, set[str]] = defaultdict(set)
    for better, worse in pairs:
        if better.label_id == worse.label_id or (worse.origin == "machine" != better.origin):
            replaces[better.id] |= {*better.replaces, worse.id}
    for id, replaced in replaces.items():
        ours.query("UPDATE refs SET replaces = ? WHERE id = ?", json.dumps(sorted(replaced)), id)
    if replaces:
        ours.settle_references(references[0].picture.id)
    return [(first.occurrence, second.occurrence) for first, second in pairs]


def _join_occurrences(ours: Gallery, pairs: Iterable[tuple[str, str]]) -> None:
    """The oldest id lives on, since it is the likeliest to have been published."""
    groups: dict[str, set[str]] = {}
    for pair in pairs:
        joined = {id for each in pair for id in groups.get(each, {each})}
        groups.update(dict.fromkeys(joined, joined))
    ages = {id: (ours.query("SELECT clock FROM refs WHERE id = ?", id) or [(0,)], id) for id in groups}
    for id, group in groups.items():
        ours.query("UPDATE refs SET occurrence = ? WHERE occurrence = ?", min(group, key=ages.__getitem__), id)


def _take_files(ours: Gallery, theirs: Gallery) -> None:
    """Those that we lack, or have damaged. They are listed first, so that after a kill they can be taken out again."""
    offered = {row[0]: row for row in theirs.query("SELECT id, file, checksum FROM pictures WHERE file IS NOT NULL")}
    records = {reference.picture for reference in ours.references() if reference.picture.id in offered}
    wanted = [offered[record.id] for record in records if not ours.pictures.is_sound(record)]
    (theirs.folder / ARRIVING).write_text("\n".join(file for _, file, _ in wanted), encoding="ascii")
    for id, file, checksum in wanted:
        sync_file(theirs.pictures.path(file))
        ours.pictures.path(file).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(theirs.pictures.path(file), ours.pictures.path(file))
        ours.query("UPDATE pictures SET file = ?, checksum = ? WHERE id = ?", file, checksum, id)
    for folder in {ours.pictures.path(file).parent for _, file, _ in wanted}:
        sync_folder(folder)


def _erasures(gallery: Gallery) -> dict[str, int]:
    """The clock of each mark."""
    rows = gallery.query("SELECT details, clock FROM log WHERE action = 'erase' ORDER BY clock")
    return {mark: clock for details, clock in rows for mark in json.loads(details)["marks"]}


def _leave_out_the_erased(theirs: Gallery, marks: dict[str, int]) -> None:
    """Somebody whom we erased does not come back with a colleague's older copy."""
    if not marks:
        return
    for (id,) in theirs.query("SELECT id FROM labels"):
        if erasure_mark(id) in marks and (label := theirs.taxonomy.get(id)):
            erase_label(theirs, label, author=None)
    with theirs.writing():
        for (id,) in theirs.query("SELECT id FROM pictures"):
            if clock := marks.get(erasure_mark(id)):
                delete_references(theirs, "picture = ? AND clock < ?", id, clock)
                theirs.query("DELETE FROM log WHERE picture = ? AND clock < ?", id, clock)


def _bin_the_erased(ours: Gallery, marks: dict[str, int]) -> list[str]:
    """A merge destroys nothing, so erasing them here as well is left to the owner."""
    names = set()
    marked = {id for (id,) in ours.query("SELECT id FROM labels") if marks and erasure_mark(id) in marks}
    classes = {label.id for id in marked if (label := ours.taxonomy.get(id))}
    for id, picture, label_id, name, clock in ours.query(
        "SELECT refs.id, picture, label, name, clock FROM main.refs JOIN main.labels ON labels.id = label"
        " WHERE ? AND live AND refs.id NOT IN (SELECT id FROM theirs.refs)",
        bool(marks),
    ):
        if label_id in classes or clock < marks.get(erasure_mark(picture), 0):
            ours.set_state(ours.references(id=id)[0], "binned")
            names.add(name)
    return sorted(names)

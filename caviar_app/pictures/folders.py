"""Finding the pictures in users' folders."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from caviar_app.errors import PictureError

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp"),
    *(".pgm", ".ppm", ".pbm", ".pnm", ".heic", ".heif", ".hif", ".pdf"),
)
_LITTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "@eadir", "$recycle.bin"}
# Notes and sidecars lie beside pictures all the time, and nobody expects them to be read.
_COMPANIONS = {".txt", ".md", ".csv", ".json", ".xml", ".xmp", ".aae", ".pp3", ".dop", ".ini", ".db"}


def pictures_in(folder: Path) -> list[Path]:
    """The files at any depth, less litter and sidecars, in a file manager's order.

    Files of unknown kinds are listed too, so that a RAW photo is reported and not passed over in silence.
    """
    return list(_walk(folder, set()))


def expand_folders(paths: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """Each folder replaced by its pictures, and what was wrong with the folders that gave none."""
    found, problems = [], []
    for path in paths:
        try:
            inside = pictures_in(path) if os.path.isdir(path) else [path]  # noqa: PTH112 (Path's can raise)
        except PictureError as error:
            problems.append(str(error))
            continue
        found += inside
        problems += [] if inside else [f"The folder {path} has no pictures in it."]
    return found, problems


def labelled_pictures(folder: Path) -> list[tuple[Path, str | None]]:
    """Each picture with the name of its subfolder, or None where it lies in none."""
    found = [(path, path.relative_to(folder).parts) for path in pictures_in(folder)]
    return [(path, parts[0] if len(parts) > 1 else None) for path, parts in found]


def _walk(folder: Path, ancestors: set[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors or (ancestors and os.access(folder / "gallery.sqlite", os.F_OK)):
        return  # A link that loops, or a gallery kept among the photos.
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: (_natural_order(entry), entry.name))
    except OSError as error:
        if not ancestors:
            raise PictureError(f"The folder {folder} cannot be read: {error.strerror}.") from error
        yield folder  # The loader will report it, and the other folders are still done.
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name.casefold() in _LITTER:
            continue
        if entry.is_dir():
            yield from _walk(entry, ancestors | {real})
        elif entry.suffix.casefold() not in _COMPANIONS:
            yield entry


def _natural_order(path: Path) -> list[int | str]:
    pieces = re.split(r"([0-9]+)", path.name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]

"""Writing files so that a crash leaves the old one or the new one, never half of one."""

import hashlib
import os
import re
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from caviar_app.errors import CaviarError

_LONGEST_STEM = 150  # bytes


class AlreadyThereError(CaviarError):
    """Going on would replace something of the user's."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} exists already.")
        self.path = path


@contextmanager
def writing_atomically(path: Path) -> Iterator[BinaryIO]:
    """What is written takes `path`'s place when the block ends, and is thrown away if it raises."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def write_atomically(path: Path, content: bytes) -> None:
    with writing_atomically(path) as file:
        file.write(content)


def save_as(path: Path, content: bytes) -> None:
    """For a file that the user asked for."""
    with saving(path):
        write_atomically(path, content)


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Turns the disk's errors into the user's."""
    try:
        yield
    except OSError as error:
        raise CaviarError(f"{path} could not be saved: {error.strerror}.") from error


def hash_of(path: Path) -> str:
    """The SHA-256, which for an original is its picture's id. What is not a plain file has none."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def safe_name(text: str) -> str:
    """A name that stays in its folder, and that every system takes for a plain file."""
    name = re.sub(r'[<>:"/\\|?*]', "_", unicodedata.normalize("NFC", text))
    name = "".join(letter if letter.isprintable() else "_" for letter in name).strip(". ") or "_"
    stem, suffix = (Path(name).stem, Path(name).suffix) if len(Path(name).suffix) <= 6 else (name, "")
    stem = stem.encode()[:_LONGEST_STEM].decode(errors="ignore") + suffix
    return f"_{stem}" if re.match(r"(?i)-|(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", stem) else stem.rstrip(". ")


def sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut. Windows cannot open a folder to flush it."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def unused_path(path: Path) -> Path:
    """`path`, or the first of "name 2", "name 3" and so on that does not exist."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem} {number}")
    return candidate

"""Writing files so that a crash leaves the old one or the new one, never half of one."""

import os
import uuid
from pathlib import Path

from caviar_app.errors import CaviarError


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def save_as(path: Path, content: bytes) -> None:
    """For a file that the user asked for."""
    try:
        write_atomically(path, content)
    except OSError as error:
        raise CaviarError(f"{path} could not be saved: {error.strerror}.") from error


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

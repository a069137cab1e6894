"""Teaching a gallery a whole folder. A bad file is reported, and the rest are still done."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from caviar_app.errors import CancelledError, CaviarError, DownloadError, GalleryError, PictureError
from caviar_app.pictures import Picture, labelled_pictures, load_picture
from caviar_app.progress import Progress, silent, tracked
from caviar_app.recognition.examination import Work
from caviar_app.recognition.recognizer import Recognizer

MOST_SELF_LABELLED = 50_000
_SELF_LABELLING_ROUNDS = 4
# These would fail for every other file as well.
_FATAL = (GalleryError, DownloadError, CancelledError)


@dataclass
class Outcome:
    added: int = 0
    already_there: int = 0
    unsure: int = 0
    problems: list[tuple[Path, str]] = field(default_factory=list)

    def summary(self) -> str:
        parts = [
            (self.already_there, "already in the gallery"),
            (self.unsure, "left out as unsure"),
            (len(self.problems), "with problems"),
        ]
        rest = "".join(f", {count:,} {what}" for count, what in parts if count)
        return f"{self.added:,} picture{'' if self.added == 1 else 's'} added{rest}."


def enrolment_list(folder: Path) -> list[tuple[Path, str | None]]:
    found = labelled_pictures(folder)
    if not any(label for _, label in found):
        raise CaviarError(
            f"{folder} has no subfolder with pictures in it. Put each label's pictures in a subfolder named for it."
        )
    return found


def enroll_all(
    recognizer: Recognizer, pictures: Sequence[tuple[Path, str | None]], progress: Progress = silent
) -> Outcome:
    outcome = Outcome()
    recognizer.domain.prepare(progress)
    for (path, label), loading in zip(
        pictures, read_ahead([path for path, _ in pictures], "Enrolling", progress), strict=True
    ):
        try:
            picture = loading.result()
            if label is None:
                raise CaviarError(f"{picture.name} is in no subfolder, so it has no label.")
            added = recognizer.enroll(picture, label, unattended=True).added
        except _FATAL:
            raise
        except CaviarError as error:
            outcome.problems.append((path, str(error)))
        else:
            outcome.added += added
            outcome.already_there += not added
    return outcome


def self_label(recognizer: Recognizer, paths: Sequence[Path], progress: Progress = silent) -> Outcome:
    """Adopt the pictures that the machine is sure of. One round can make it sure in the next."""
    recognizer.gallery.require_writable()
    if len(paths) > MOST_SELF_LABELLED:
        raise CaviarError(f"At most {MOST_SELF_LABELLED:,} pictures can be labelled at a time, not {len(paths):,}.")
    if not recognizer.labels:
        raise CaviarError("The gallery is empty, so the machine has no names to give. Enrol some pictures first.")
    recognizer.prepare(progress)
    outcome = Outcome()
    waiting: dict[str, tuple[Path, Work, np.ndarray]] = {}
    for path, loading in zip(paths, read_ahead(paths, "Looking at the pictures", progress), strict=True):
        try:
            picture = loading.result()
        except PictureError as error:
            outcome.problems.append((path, str(error)))
            continue
        if picture.id in waiting or recognizer.gallery.references(picture=picture.id):
            outcome.already_there += 1
        elif (exam := recognizer.examine(picture)).problem:
            outcome.unsure += 1
        else:
            waiting[picture.id] = (path, exam.work, exam.description.vector)
    for _ in range(_SELF_LABELLING_ROUNDS):
        verdicts = ((picture_id, *recognizer.memory.rank(waiting[picture_id][2])) for picture_id in list(waiting))
        sure = [
            (picture_id, candidates[0].label) for picture_id, candidates, decision in verdicts if decision == "accept"
        ]
        for picture_id, label in tracked(sure, "Adopting the sure ones", progress):
            path, work, vector = waiting.pop(picture_id)
            try:
                if (picture := load_picture(path)).id != picture_id:
                    raise PictureError(f"{picture.name} changed while it was being labelled.")
            except PictureError as error:
                outcome.problems.append((path, str(error)))
            else:
                recognizer.adopt(picture, work, vector, label)
                outcome.added += 1
        if not sure:
            break
    outcome.unsure += len(waiting)
    return outcome


def read_ahead(paths: Sequence[Path], activity: str, progress: Progress) -> Iterator[Future[Picture]]:
    """Each picture's loading, with the next one decoded meanwhile."""
    with ThreadPoolExecutor(1, "read-ahead") as reader:
        upcoming = [reader.submit(load_picture, path) for path in paths[:1]]
        for index in tracked(range(len(paths)), activity, progress):
            upcoming += [reader.submit(load_picture, path) for path in paths[index + 1 : index + 2]]
            yield upcoming.pop(0)

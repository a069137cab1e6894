"""Taking one of a trip's photos to the Identify tab, and bringing back what is done to it there."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from caviar_app.gui.desk import Desk
from caviar_app.gui.shelf import Shelf
from caviar_app.gui.trip.scout import Scout
from caviar_app.recognition import Examination, Recognizer
from caviar_app.recognition.examination import Step
from caviar_app.recognition.sheet import Sheet
from caviar_app.recognition.trip.photo import Photo

_SETTLED_MS = 500


class _TripSheet(Sheet):
    """It opens on the model that the trip has, which may be a person's own."""

    def __init__(self, recognizer: Recognizer, photo: Photo) -> None:
        model = recognizer.domain.words.model
        hint = f"From the trip. Correct the {model} and go back to the Trip tab, or confirm the photo here."
        super().__init__(recognizer, photo.path, hint=hint)
        if photo.work.guidance != "none":
            work = replace(photo.work, steps=(Step("open", 0, ()),), started=time.monotonic())
            self._put_aside = photo.id, work, 0


class Detour(QObject):
    def __init__(self, shelf: Shelf, desk: Desk, scout: Scout, come_back: Callable[[], None]) -> None:
        super().__init__(shelf)
        self._shelf, self._desk, self._scout, self._come_back = shelf, desk, scout, come_back
        self._sheets: dict[str, Sheet] = {}
        self._away_on: Sheet | None = None
        self._corrected: Examination | None = None
        self._settled = QTimer(self, singleShot=True, interval=_SETTLED_MS)
        self._settled.timeout.connect(self.bring_back)
        desk.changed.connect(self._notice)
        desk.turned.connect(self.bring_back)
        desk.decided.connect(self._return_if_decided)
        scout.opened.connect(self._forget)

    def open(self, photo: Photo) -> None:
        if not (recognizer := self._shelf.recognizer):
            return
        if (sheet := self._sheets.get(photo.id)) and sheet in self._desk.sheets:
            self._desk.turn_to(sheet)
        else:
            sheet = self._sheets[photo.id] = _TripSheet(recognizer, photo)
            self._desk.add([sheet])
        self._away_on = sheet

    def bring_back(self) -> None:
        trip, exam, self._corrected = self._scout.trip, self._corrected, None

        def ended(error: Exception | None) -> None:
            self._scout.writes -= 1
            self._scout.sort()
            if error:
                self._shelf.tasks.report(error)

        if trip and exam:
            self._scout.writes += 1
            self._scout.sort()
            self._shelf.tasks.run(partial(trip.correct, exam), ended, ended)

    def _notice(self) -> None:
        self._scout.give_way()
        trip, exam = self._scout.trip, self._desk.shown.exam if self._desk.shown else None
        if not (trip and exam and (photo := trip.journal.photos.get(exam.picture.id))):
            return
        # The same file, opened afresh some other way, must not undo a correction.
        is_meant = exam.work.guidance != "none" or self._desk.current is self._sheets.get(photo.id)
        is_new = (exam.model, exam.work.guidance) != (photo.work.model, photo.work.guidance)
        was_touched = exam.work.guidance != "none" or photo.work.guidance != "none"
        self._corrected = exam if is_meant and is_new and was_touched else None
        self._settled.start()

    def _return_if_decided(self) -> None:
        if self._away_on in self._desk.outcomes:
            self._away_on = None
            self._come_back()

    def _forget(self) -> None:
        self._sheets, self._away_on, self._corrected = {}, None, None

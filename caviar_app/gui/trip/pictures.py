"""The pictures that the Trip tab paints. Each is None until it has been loaded in the background."""

from functools import partial

import numpy as np
from PySide6.QtGui import QPixmap

from caviar_app.gui.shelf import Shelf
from caviar_app.gui.trip.scout import Scout
from caviar_app.gui.widgets import to_pixmap
from caviar_app.recognition.trip.photo import Photo


class Pictures:
    def __init__(self, shelf: Shelf, scout: Scout) -> None:
        self._shelf, self._scout = shelf, scout
        self._overviews: dict[str, QPixmap | None] = {}  # too large to keep among the thumbnails

    def thumbnail(self, photo: Photo) -> QPixmap | None:
        trip = self._scout.trip
        key = photo.id, hash(photo.vector.tobytes())  # A correction changes both it and the thumbnail.
        return self._shelf.thumbnails.get(key, partial(trip.thumbnail, photo)) if trip else None

    def overview(self, photo: Photo) -> QPixmap | None:
        def arrived(pixels: np.ndarray) -> None:
            if photo.id in self._overviews:
                self._overviews[photo.id] = to_pixmap(pixels)
                self._shelf.thumbnails.arrived.emit()

        if (trip := self._scout.trip) and photo.id not in self._overviews:
            self._overviews[photo.id] = None
            self._shelf.tasks.run(partial(trip.overview, photo), arrived, lambda _: self._scout.scan(), "pictures")
        return self._overviews.get(photo.id)

    def keep_only(self, photos: list[Photo]) -> None:
        self._overviews = {photo.id: self._overviews[photo.id] for photo in photos if photo.id in self._overviews}

"""Starting the booth from the window, which steps aside until the booth is left."""

import gc
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from caviar_app.errors import CaviarError
from caviar_app.evaluation.showcase import Showcase
from caviar_app.gui.actions import Actions
from caviar_app.gui.booth.window import Booth
from caviar_app.gui.camera.feed import Source, camera_source
from caviar_app.gui.desk import Desk
from caviar_app.gui.preferences import Preferences
from caviar_app.gui.shelf import Shelf
from caviar_app.gui.status import StatusStrip
from caviar_app.recognition import Recognizer

IDLE_SECONDS = 60


class BoothLauncher:
    def __init__(
        self, window: QWidget, shelf: Shelf, desk: Desk, actions: Actions, status: StatusStrip, preferences: Preferences
    ) -> None:
        self._window, self._shelf, self._action = window, shelf, actions.booth
        self._status, self._preferences = status, preferences
        self.booth: Booth | None = None
        actions.bind({actions.booth: self._start})
        shelf.opened.connect(self._follow_gallery)
        self._follow_gallery()

    def _follow_gallery(self) -> None:
        if self.booth:
            self.booth.leave()
        self._action.setEnabled(self._shelf.recognizer is not None and not self._shelf.in_study)

    def _start(self) -> None:
        """The booth opens the gallery again for itself, read-only."""

        def failed(error: Exception) -> None:
            self._follow_gallery()
            self._shelf.tasks.report(error)

        if recognizer := self._shelf.recognizer:
            self._action.setEnabled(False)
            job = partial(Showcase.of, recognizer.gallery.folder, [])
            self._shelf.tasks.run_long(job, partial(self._show, recognizer), failed)

    def _show(self, recognizer: Recognizer, showcase: Showcase) -> None:
        if recognizer is not self._shelf.recognizer:
            showcase.close()
            return
        self.booth = Booth(showcase, chosen_camera(self._preferences), IDLE_SECONDS)
        self.booth.left.connect(self._come_back)
        self.booth.setScreen(self._window.screen())
        self.booth.move(self._window.screen().geometry().topLeft())
        self.booth.showFullScreen()
        self._window.hide()  # Or a visitor could switch to it, and teach the gallery.

    def _come_back(self) -> None:
        gc.disable()  # The booth's tasks turned it on as they closed, and the window's still need it off.
        if booth := self.booth:
            self.booth = None
            booth.deleteLater()
            self._follow_gallery()
            if self._shelf.recognizer:
                self._window.show()
                self._status.say(f"The booth is closed. Games played today: {booth.games_today:,}.")


def chosen_camera(preferences: Preferences) -> Source:
    """The one that was last used in the window."""
    with suppress(CaviarError):
        return camera_source(preferences.text("camera", "0"))
    return 0

from PySide6.QtWidgets import QWidget

from caviar_app.gui.actions import Actions
from caviar_app.gui.desk import Desk
from caviar_app.gui.preferences import Preferences
from caviar_app.gui.shelf import Shelf
from caviar_app.gui.status import StatusStrip


class Exporter:
    def __init__(
        self, window: QWidget, shelf: Shelf, desk: Desk, actions: Actions, status: StatusStrip, preferences: Preferences
    ) -> None:
        pass

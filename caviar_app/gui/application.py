"""Starting Qt and the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from caviar_app.gui import theme
from caviar_app.gui.main_window import MainWindow


def run_window(gallery: Path | None) -> int:
    application = QApplication(["caviar"])
    application.setApplicationName("CAVIAR")
    theme.dress(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt would otherwise swallow Ctrl+C. The gallery survives a kill.
    window = MainWindow()
    sys.excepthook = lambda kind, error, trace: window.show_error(error)
    window.show()
    if gallery:
        window.opener.open(gallery)
    return application.exec()

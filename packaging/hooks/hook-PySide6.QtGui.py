"""In place of PyInstaller's own, which takes every plugin, and with them GTK and Qt Quick."""

import re

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_UNUSED = re.compile(r"gtk|egl|glx|vnc|linuxfb|minimal|vkkhr|evdev|tuio|virtualkeyboard|qpdf|qtiff|qwebp|qtga|qwbmp")

hiddenimports, binaries, _translations = add_qt6_dependencies(__file__)
binaries = [(file, folder) for file, folder in binaries if not _UNUSED.search(file.rpartition("plugins")[2])]

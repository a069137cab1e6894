"""Whether this computer can show a window. On Linux, Qt aborts the process where it cannot."""

import ctypes
import os
import shutil
import subprocess
import sys
from typing import NamedTuple


class Need(NamedTuple):
    file: str
    apt: str
    dnf: str
    pacman: str


VENV = Need("ensurepip", "python3-venv", "python3-libs", "python")
_FONT = Need("a font", "fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")
_LIBRARIES = (
    Need("libEGL.so.1", "libegl1", "libglvnd-egl", "libglvnd"),
    Need("libGL.so.1", "libgl1", "libglvnd-glx", "libglvnd"),
    Need("libfontconfig.so.1", "libfontconfig1", "fontconfig", "fontconfig"),
    Need("libdbus-1.so.3", "libdbus-1-3", "dbus-libs", "dbus"),
    Need("libglib-2.0.so.0", "libglib2.0-0", "glib2", "glib2"),
    Need("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    Need("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    Need("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb", "libx11"),
    Need("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    Need("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    Need("libxcb-image.so.0", "libxcb-image0", "xcb-util-image", "xcb-util-image"),
    Need("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    Need("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    Need("libxcb-util.so.1", "libxcb-util1", "xcb-util", "xcb-util"),
    *(
        Need(f"libxcb-{name}.so.{version}", f"libxcb-{name}{version}", "libxcb", "libxcb")
        for name, version in (
            ("randr", 0),
            ("render", 0),
            ("shape", 0),
            ("shm", 0),
            ("sync", 1),
            ("xfixes", 0),
            ("xkb", 1),
        )
    ),
)
_INSTALLERS = {
    "apt": ["apt-get", "install", "-y"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
}


def display_is_named() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def display_answers() -> bool:
    """DISPLAY often outlives its server, as in a remote shell."""
    if (
        sys.platform != "linux"
        or os.environ.get("WAYLAND_DISPLAY")
        or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb"
    ):
        return True
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    _held_connections.append(connection)
    return not xcb.xcb_connection_has_error(connection)


# Never closed: a bare X server resets when its last client leaves, and would refuse Qt a moment later.
_held_connections: list[ctypes.c_void_p] = []


def missing_libraries() -> list[Need]:
    if sys.platform != "linux":
        return []
    missing = [need for need in _LIBRARIES if not _loads(need.file)]
    return [*missing, _FONT] if _LIBRARIES[2] in missing else missing


def advice(needs: list[Need]) -> str:
    command = _command(needs)
    if not command:
        return f"CAVIAR needs these from your system's packages: {', '.join(need.file for need in needs)}"
    refresh = "sudo apt-get update && " if command[0] == "apt-get" else ""
    return f"CAVIAR needs some system packages. Install them with:\n\n    {refresh}sudo {' '.join(command)}\n"


def install(needs: list[Need]) -> bool:
    """Only as root. For anyone else, what to run as administrator is their own decision."""
    command = _command(needs)
    if not command or os.geteuid() != 0:
        return False
    print(f"Running: {' '.join(command)}", file=sys.stderr)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    if command[0] == "apt-get":
        subprocess.call(["apt-get", "update", "-qq"], stdout=sys.stderr, env=environment)
    return subprocess.call(command, stdout=sys.stderr, env=environment) == 0


def _command(needs: list[Need]) -> list[str]:
    for manager, command in _INSTALLERS.items():
        if shutil.which(command[0]):
            return [*command, *dict.fromkeys(getattr(need, manager) for need in needs)]
    return []


def _loads(file: str) -> bool:
    try:
        ctypes.CDLL(file)
    except OSError:
        return False
    return True

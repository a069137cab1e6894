"""Build CAVIAR for people who have no Python. `python3 run.py bundle` runs this."""

import argparse
import gc
import platform
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).resolve().parent
ICON = HERE.parent / "resources/caviar.svg"


def draw_icon(path: Path) -> None:
    """PyInstaller makes Windows' and macOS's icons from it."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    image.save(str(path))


def build(output: Path) -> Path:
    gc.disable()  # PyInstaller keeps nearly all that it makes, so collecting only costs time.
    with tempfile.TemporaryDirectory() as work:
        draw_icon(Path(work, "caviar.png"))
        options = ["--noconfirm", "--log-level=WARN", f"--distpath={output}", f"--workpath={work}"]
        PyInstaller.__main__.run([str(HERE / "caviar.spec"), *options])
    if sys.platform == "darwin":
        return output / "CAVIAR.app"
    launcher = (
        [ICON, HERE / "caviar.desktop", HERE / "install.sh"] if sys.platform == "linux" else [HERE / "install.cmd"]
    )
    for file in (HERE.parent / "LICENSE", *launcher):
        shutil.copy(file, output / "CAVIAR")
    return output / "CAVIAR"


def compress(bundle: Path) -> str:
    name = str(bundle.with_name(f"CAVIAR-{version('caviar-app')}-{platform.system()}-{platform.machine()}"))
    if sys.platform == "darwin":
        subprocess.run(
            ["hdiutil", "create", "-ov", "-volname", "CAVIAR", "-srcfolder", bundle, f"{name}.dmg"], check=True
        )
        return f"{name}.dmg"
    return shutil.make_archive(name, "gztar" if sys.platform == "linux" else "zip", bundle.parent, bundle.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("run.py bundle", description="Build CAVIAR for people who have no Python.")
    parser.add_argument("--output", type=Path, default=HERE.parent / "dist", metavar="FOLDER")
    parser.add_argument("--no-archive", action="store_true", help="leave the folder uncompressed")
    arguments = parser.parse_args()
    made = build(arguments.output.resolve())
    print(made if arguments.no_archive else compress(made))

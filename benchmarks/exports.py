"""Exports of a large gallery. Run it alone.

python -m benchmarks.exports

The references are simulated and have no pictures, so COCO and XMP, whose time goes on files, are not measured.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import peak_megabytes, say, write_simulated_gallery
from caviar_app.domains.flower.rose import Rose
from caviar_app.exchange.formats import FORMATS, export_gallery

REFERENCES, CLASSES = 100_000, 10_000


def measure(folder: Path, format: str) -> None:
    before, started = peak_megabytes(), time.process_time()
    outcome = export_gallery(folder / "gallery", folder / f"out{FORMATS[format].suffixes[0]}", format)
    say(f"{format}, {outcome.count:,} rows: processor time", f"{time.process_time() - started:.1f} s")
    say(f"{format}: memory beyond the program's own", f"{peak_megabytes() - before:.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        vectors, classes = np.ones((REFERENCES, 1), np.float32), np.arange(REFERENCES) % CLASSES
        write_simulated_gallery(Path(scratch, "gallery"), "flower", Rose(160, 120, 80, 50, 5, 0), vectors, classes)
        for format in ("csv", "darwin-core"):  # Each in a process of its own, for its peak memory.
            subprocess.run([sys.executable, "-m", "benchmarks.exports", scratch, format], check=True)


if __name__ == "__main__":
    measure(Path(sys.argv[1]), sys.argv[2]) if sys.argv[1:] else main()

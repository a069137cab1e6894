"""The real window: starting, opening and dragging. Run it alone, on a display.

xvfb-run -s "-screen 0 1600x1000x24" python -m benchmarks.window
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def in_the_window(photo: Path, launched: float) -> None:
    from caviar_app.gui.main_window import MainWindow  # isort: skip
    from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from benchmarks.common import peak_megabytes, say
    from caviar_app.gui import theme
    from caviar_app.recognition.starters import GARDEN

    def pause(milliseconds: int) -> None:
        loop = QEventLoop()  # Unlike QTest.qWait, it lets other threads have the interpreter.
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def wait_for(condition) -> None:
        while not condition():
            pause(2)

    theme.dress(QApplication([]))
    window = MainWindow()
    window.show()
    QTest.qWaitForWindowExposed(window)
    say("Second start, to the welcome view", f"{time.time() - launched:.2f} s", "2 s")
    window.opener.open_starter(GARDEN)
    wait_for(lambda: window.shelf.contents.labels)
    say("Second start, to Garden flowers with its network loaded", f"{time.time() - launched:.2f} s", "2 s")

    wait_for(lambda: window.tasks.idle)
    started = time.perf_counter()
    window.intake.take_paths([photo])
    wait_for(lambda: window.desk.shown)
    window.repaint()
    say(
        "The first 12-megapixel JPEG, from opening to painted candidates",
        f"{time.perf_counter() - started:.2f} s",
        "0.4 s",
    )

    wait_for(lambda: window.tasks.idle)
    canvas, ranks, lags, seconds = window.workbench.canvas, [], [], 6
    window.desk.changed.connect(lambda: ranks.append(1))
    centre = canvas.to_view(canvas.model.x, canvas.model.y).toPoint()
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=centre)
    started = time.perf_counter()
    while (moment := time.perf_counter()) < started + seconds:
        angle = 3 * (moment - started)
        QTest.mouseMove(canvas, centre + QPoint(round(90 * math.cos(angle)), round(90 * math.sin(angle))))
        QApplication.processEvents()  # The paint that the move asked for.
        lags.append(time.perf_counter() - moment)
        pause(max(1, round(1000 * (1 / 60 - lags[-1]))))
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton)
    say("Re-ranks a second while dragging", f"{len(ranks) / seconds:.1f}", "15")
    median, worst = 1000 * statistics.median(lags), 1000 * statistics.quantiles(lags, n=100)[-1]
    say(
        "From a pointer move to the painted curve: median, 99th percentile",
        f"{median:.0f}, {worst:.0f} ms",
        "no lag",
    )
    say("Peak memory after all that", f"{peak_megabytes():.0f} MB", "700 MB")
    window.close()


def main() -> None:
    from benchmarks import datasets
    from benchmarks.scenes import twelve_megapixels
    from caviar_app import Recognizer
    from caviar_app.recognition.starters import GARDEN, catalogue

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CAVIAR_HOME"] = scratch
        photo = Path(scratch, "photo.jpg")
        photo.write_bytes(twelve_megapixels(datasets.oxford102("held-out")["oxeye daisy"][0]))
        with Recognizer.open(catalogue()[GARDEN].own_copy()) as first_start:
            first_start.prepare()
        subprocess.run([sys.executable, "-m", "benchmarks.window", photo, str(time.time())], check=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        in_the_window(Path(sys.argv[1]), float(sys.argv[2]))
    else:
        main()

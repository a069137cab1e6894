"""What the benchmarks share."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from caviar_app import Recognizer


@contextmanager
def gallery_of(
    pictures: dict[str, list], numbers: range | list[int], features: str = "deep", domain: str = "flower"
) -> Iterator[Recognizer]:
    """A scratch gallery with these pictures of each species."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        Recognizer.create(Path(scratch), domain, features) as recognizer,
    ):
        for number in numbers:
            for name, sources in pictures.items():
                recognizer.enroll(sources[number], name)
        yield recognizer


def median_seconds(job: Callable[[int], object], repeats: int) -> float:
    """`job` is given the number of the repeat. A first call is not timed."""
    job(0)
    times = []
    for repeat in range(repeats):
        started = time.perf_counter()
        job(repeat)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def peak_megabytes() -> float:
    """Of this process, on Linux. getrusage would report the parent's peak as well."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1000


def say(what: str, value: str, target: str = "") -> None:
    print(f"{what:<74}{value:>14}   {f'(target {target})' if target else ''}", flush=True)

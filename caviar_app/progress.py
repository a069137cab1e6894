"""How long work reports on itself."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, int, int], None]
"""Called with (activity, done, total); a total of 0 is unknown. It may raise CancelledError."""


def silent(activity: str, done: int, total: int) -> None:
    """The progress callback of a caller who is not watching."""


def tracked(items: Sequence[T], activity: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(activity, done, len(items))
        yield item

"""The one thread that runs an engine for its front end."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Jobs run in the order that they came."""

    def __init__(self, name: str) -> None:
        self._jobs: dict[Hashable, tuple[Callable[[], Any], Future[Any]]] = {}
        self._changed = threading.Condition()
        self._closing = False
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], T], key: Hashable | None = None) -> Future[T]:
        """A job with a key cancels the waiting one of that key. One without is never dropped."""
        future: Future[T] = Future()
        with self._changed:
            superseded = self._jobs.pop(key, None)
            self._jobs[future if key is None else key] = (job, future)
            self._changed.notify()
        if superseded:
            superseded[1].cancel()
        return future

    def close(self, timeout: float | None = None) -> None:
        """Waits for the jobs that have no key."""
        with self._changed:
            self._closing = True
            for key, (_, future) in self._jobs.items():
                if key is not future:
                    future.cancel()
            self._changed.notify()
        self._thread.join(timeout)

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._closing)
                if not self._jobs:
                    return
                job, future = self._jobs.pop(next(iter(self._jobs)))
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
            del job, future  # They may hold a picture.

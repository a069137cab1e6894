"""The one thread that runs an engine for its front end."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")
_Job = tuple[Callable[[], Any], Future[Any]]


class Worker:
    """The owner's jobs run in the order that they came, and so do each guest's.

    Guests take turns, a job each. After every such job the owner's that are waiting all run, so that the owner waits
    for one guest however many there are.
    """

    def __init__(self, name: str) -> None:
        self._own: dict[Hashable, _Job] = {}
        self._guests: dict[Hashable, dict[Hashable, _Job]] = {}  # in the order of their turns
        self._owed: int | None = None  # how many of the owner's jobs come before the next guest's
        self._changed = threading.Condition()
        self._closing = False
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], T], key: Hashable | None = None, guest: Hashable | None = None) -> Future[T]:
        """A job with a key cancels the same sender's waiting one of that key. One without is never dropped."""
        future: Future[T] = Future()
        with self._changed:
            jobs = self._own if guest is None else self._guests.setdefault(guest, {})
            superseded = jobs.pop(key, None)
            jobs[future if key is None else key] = (job, future)
            self._changed.notify()
        future.add_done_callback(partial(self._withdraw, key, guest))
        if superseded:
            superseded[1].cancel()
        return future

    def close(self, timeout: float | None = None) -> None:
        """Waits for the jobs that have no key."""
        with self._changed:
            self._closing = True
            for jobs in (self._own, *self._guests.values()):
                for key, (_, future) in [*jobs.items()]:
                    if key is not future:
                        future.cancel()
            self._changed.notify()
        self._thread.join(timeout)

    def _withdraw(self, key: Hashable | None, guest: Hashable | None, future: Future[Any]) -> None:
        """A job that is cancelled while it waits holds no memory, and costs no turn."""
        with self._changed:
            jobs, place = self._own if guest is None else self._guests.get(guest, {}), future if key is None else key
            if place in jobs and jobs[place][1] is future:
                del jobs[place]
                if not jobs:
                    self._guests.pop(guest, None)

    def _next(self) -> _Job:
        if self._owed is None:
            self._owed = len(self._own)
        if self._own and (self._owed > 0 or not self._guests):
            self._owed -= 1
            return self._own.pop(next(iter(self._own)))
        guest = next(iter(self._guests))
        jobs, self._owed = self._guests.pop(guest), None
        if len(jobs) > 1:
            self._guests[guest] = jobs
        return jobs.pop(next(iter(jobs)))

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._own or self._guests or self._closing)
                if not (self._own or self._guests):
                    return
                job, future = self._next()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
            del job, future  # They may hold a picture.

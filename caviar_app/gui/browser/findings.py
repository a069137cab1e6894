"""The open gallery's likely mislabels, near-duplicates and map, worked out in the background when they are wanted."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from caviar_app.gui.shelf import Shelf
from caviar_app.gui.tasks import Task
from caviar_app.progress import Progress
from caviar_app.recognition.audit import Audit

QUESTIONS: dict[str, Callable[[Audit, Progress], Any]] = {
    "suspects": Audit.suspects,
    "duplicates": Audit.duplicates,
    "map": Audit.map,
}


class Findings(QObject):
    arrived = Signal()

    def __init__(self, shelf: Shelf) -> None:
        super().__init__(shelf)
        self._shelf = shelf
        self.answers: dict[str, Any] = {}  # One that is out of date stays on show until the next arrives.
        self._asked: dict[str, Task] = {}

    def ask(self, question: str) -> None:
        recognizer, tasks = self._shelf.recognizer, self._shelf.tasks
        if not recognizer or question in self._asked:
            return

        def prepared(audit: Audit) -> None:
            if self._asked.get(question) is waiting:
                job = partial(QUESTIONS[question], audit)
                task = tasks.run_long(job, lambda answer: answered(task, answer), lane="errands")
                self._asked[question] = task

        def answered(task: Task, answer: object) -> None:
            if self._asked.get(question) is task:
                self.answers[question] = answer
                self.arrived.emit()

        self._asked[question] = waiting = Task()
        tasks.run(partial(Audit, recognizer), prepared)

    def outdate(self) -> None:
        for task in self._asked.values():
            task.cancel()
        self._asked.clear()

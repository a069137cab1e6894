"""Reviewing the pictures that the machine labelled by itself."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListView, QWidget

from caviar_app.gallery import Reference
from caviar_app.gui.dialogs import Dialog
from caviar_app.gui.shelf import Shelf
from caviar_app.gui.widgets import STRETCH, button, column, row
from caviar_app.progress import Progress, tracked
from caviar_app.recognition import Recognizer

Index = QModelIndex | QPersistentModelIndex
_SIDE = 124


class ReviewDialog(Dialog):
    def __init__(self, parent: QWidget, shelf: Shelf, recognizer: Recognizer, references: list[Reference]) -> None:
        grid = QListView(
            viewMode=QListView.ViewMode.IconMode,
            resizeMode=QListView.ResizeMode.Adjust,
            uniformItemSizes=True,
        )
        keep = button("The selected are right", lambda: self._act(self._selected(), self._keep))
        withdraw = button("Withdraw the selected", lambda: self._act(self._selected(), self._withdraw))
        withdraw_all = button("Withdraw all", lambda: self._act(self._model.references, self._withdraw))
        text = "They count for half, and are left out of every evaluation. One that you call right becomes yours."
        super().__init__(
            parent,
            "Machine-labelled pictures",
            text,
            {"Close": None},
            column(grid, row(keep, withdraw, STRETCH, withdraw_all)),
        )
        self.grid, self.keep, self.withdraw, self.withdraw_all = grid, keep, withdraw, withdraw_all
        self._shelf, self._recognizer = shelf, recognizer
        self._model = _Adopted(self, shelf, recognizer, references)
        grid.setModel(self._model)
        grid.setProperty("role", "grid")
        grid.setAccessibleName("Machine-labelled pictures")
        grid.setMovement(QListView.Movement.Static)
        grid.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        grid.setIconSize(QSize(_SIDE, _SIDE))
        grid.setSpacing(2)
        grid.selectionModel().selectionChanged.connect(self._enable)
        shelf.thumbnails.arrived.connect(self._redraw)
        self.resize(780, 620)
        self._enable()

    def _redraw(self) -> None:
        self.grid.viewport().update()

    def _enable(self) -> None:
        for control in (self.keep, self.withdraw):
            control.setEnabled(bool(self._selected()))
        self.withdraw_all.setEnabled(bool(self._model.references))

    def _selected(self) -> list[Reference]:
        return [self._model.references[index.row()] for index in self.grid.selectionModel().selectedIndexes()]

    def _act(self, references: list[Reference], act: Callable[[list[Reference], Progress], None]) -> None:
        shelf = self._shelf

        def failed(error: Exception) -> None:
            shelf.refresh(rerank=True)
            shelf.tasks.report(error)

        shelf.tasks.run_long(lambda progress: act(references, progress), lambda _: shelf.refresh(rerank=True), failed)
        self._model.drop(references)
        self._enable()

    def _keep(self, references: list[Reference], progress: Progress) -> None:
        for reference in tracked(references, "Keeping the pictures", progress):
            self._recognizer.endorse(reference)

    def _withdraw(self, references: list[Reference], progress: Progress) -> None:
        self._recognizer.retract(*references)


class _Adopted(QAbstractListModel):
    def __init__(self, parent: QWidget, shelf: Shelf, recognizer: Recognizer, references: list[Reference]) -> None:
        super().__init__(parent)
        self._shelf, self._recognizer = shelf, recognizer
        self._names = {label.id: label.name for label in shelf.contents.labels}
        self.references = sorted(references, key=lambda reference: self._names.get(reference.label_id, ""))

    def drop(self, references: list[Reference]) -> None:
        gone = {reference.id for reference in references}
        self.beginResetModel()
        self.references = [reference for reference in self.references if reference.id not in gone]
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.references)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        reference = self.references[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return self._names.get(reference.label_id, "")
            case Qt.ItemDataRole.SizeHintRole:
                return QSize(_SIDE + 12, _SIDE + 34)
            case Qt.ItemDataRole.DecorationRole if pixmap := self._shelf.thumbnails.of_reference(
                self._recognizer, reference
            ):
                return QIcon(pixmap)
        return None

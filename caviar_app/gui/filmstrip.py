"""The open pictures in a row, with a badge on those that are done."""

from functools import partial
from html import escape
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from caviar_app.domains import Domain
from caviar_app.gui import theme
from caviar_app.gui.desk import Desk
from caviar_app.gui.thumbnails import Thumbnails
from caviar_app.gui.widgets import draw_rounded

Index = QModelIndex | QPersistentModelIndex
_CELL = 76


class Filmstrip(QListView):
    def __init__(self, desk: Desk, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._desk = desk
        self.setAccessibleName("Open pictures")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setUniformItemSizes(True)
        self.setFixedHeight(_CELL + 10)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Page Up and Page Down step through it from anywhere.
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(6, 4, 6, 0)
        self._sheets = _Sheets(desk)
        self.setModel(self._sheets)
        self.setItemDelegate(_Frame(desk, thumbnails))
        self.clicked.connect(lambda index: desk.step(index.row() - desk.place) if index.row() != desk.place else None)
        desk.turned.connect(self._follow)
        for signal in (desk.changed, desk.unreadable, thumbnails.arrived):
            signal.connect(self._redraw)

    def _follow(self) -> None:
        self.setCurrentIndex(self._sheets.index(self._desk.place))
        self._redraw()

    def _redraw(self) -> None:
        self.viewport().update()


class _Sheets(QAbstractListModel):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self._sheets = desk, desk.sheets
        desk.sheets_changed.connect(self._reset)

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self._sheets)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        sheet = self._sheets[index.row()]
        return {
            Qt.ItemDataRole.DisplayRole: sheet.name,
            Qt.ItemDataRole.ToolTipRole: f"<nobr>{escape(sheet.name)}</nobr>",
            Qt.ItemDataRole.AccessibleDescriptionRole: self._desk.outcomes.get(sheet),
            Qt.ItemDataRole.UserRole: sheet,
        }.get(Qt.ItemDataRole(role))

    def _reset(self) -> None:
        self.beginResetModel()
        self._sheets = self._desk.sheets
        self.endResetModel()


class _Frame(QStyledItemDelegate):
    def __init__(self, desk: Desk, thumbnails: Thumbnails) -> None:
        super().__init__(desk)
        self._desk, self._thumbnails = desk, thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_CELL, _CELL)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        sheet, colours = index.data(Qt.ItemDataRole.UserRole), theme.colours()
        box = QRectF(option.rect.x() + 5, option.rect.y() + 5, _CELL - 10, _CELL - 10)
        painter.save()
        draw_rounded(
            painter, self._thumbnails.get(sheet.key, partial(_middle, sheet.recognizer.domain, sheet.source)), box, 7
        )
        if sheet is self._desk.current:
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(-3, -3, 3, 3), 10, 10)
        if outcome := self._desk.outcomes.get(sheet):
            glyph, colour = {
                "named": ("check", colours.accent),
                "dismissed": ("minus", colours.muted),
                "unreadable": ("close", colours.danger),
            }[outcome]
            badge = QRectF(box.right() - 22, box.bottom() - 22, 19, 19)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(badge)
            theme.draw_icon(painter, glyph, badge.adjusted(2, 2, -2, -2), colours.on_accent)
        painter.restore()


def _middle(domain: Domain, source: object) -> np.ndarray:
    picture = domain.load(source)
    return picture.sample(picture.box.square(min(picture.width, picture.height)), 2 * _CELL, 2 * _CELL)

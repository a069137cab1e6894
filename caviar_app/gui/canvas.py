"""The picture under examination, where any domain's model is edited by mouse and keys."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen, QPolygonF

from caviar_app.domains import Handle, Model
from caviar_app.gui import theme
from caviar_app.gui.desk import Desk
from caviar_app.gui.picture_view import INK, PictureView
from caviar_app.gui.tasks import Tasks

Tool = Literal["point", "inside", "outside"]

_REACH = 13
_SLACK = 4  # A press that moves less than this is a click.
_ACTIVE, _INSIDE, _OUTSIDE = QColor("#ffcf5c"), QColor("#1f9d70"), QColor("#d9453a")
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


@dataclass
class _Press:
    at: QPointF
    model: Model
    handle: Handle | None
    moved: bool = False


class Canvas(PictureView):
    def __init__(self, desk: Desk, tasks: Tasks) -> None:
        super().__init__(tasks, "Picture")
        self.setAccessibleDescription("H chooses a handle, the arrow keys move it, and Space refits at the centre.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self._desk = desk
        self.tool: Tool = "point"
        self._press: _Press | None = None
        self._hovered: str | None = None
        self._chosen: str | None = None  # by the keyboard

    def handle_position(self, handle: Handle) -> QPointF:
        """A handle never leaves the view, so that a model of any size can be taken hold of."""
        point = self.to_view(handle.x, handle.y)
        return QPointF(min(max(point.x(), 9), self.width() - 9), min(max(point.y(), 9), self.height() - 9))

    def let_go(self) -> None:
        self._press = self._hovered = self._chosen = None

    def choose_next_handle(self) -> None:
        keys = [handle.key for handle in self._handles()]
        if keys:
            self._chosen = keys[(keys.index(self._chosen) + 1) % len(keys) if self._chosen in keys else 0]
            self.setFocus()
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._press:
            return
        super().mousePressEvent(event)
        if self.model and event.button() != Qt.MouseButton.MiddleButton:
            handle = self._handle_under(event.position()) if event.button() == Qt.MouseButton.LeftButton else None
            self._press, self._chosen = _Press(event.position(), self.model, handle), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        press = self._press
        if not event.buttons():
            self._hover(event.position())
        elif not press:
            super().mouseMoveEvent(event)
        elif press.moved or (event.position() - press.at).manhattanLength() >= _SLACK:
            press.moved = True
            if press.handle:
                # From the model as it was at the press, so that rounding and clamping do not pile up.
                start = self.handle_position(press.handle)
                if press.handle.role == "move":  # It may be held by its inside, with the centre out of view.
                    start = self.to_view(press.handle.x, press.handle.y)
                target = self.to_picture(start + event.position() - press.at)
                self._hovered = press.handle.key
                self._desk.move(press.model.dragged(press.handle.key, *target))
            else:
                super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        super().mouseReleaseEvent(event)
        press, self._press = self._press, None
        if press and press.moved:
            self._desk.settle()
        elif press and (not press.handle or press.handle.role == "move") and self.picture_rect().contains(press.at):
            self._click(press.at, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        handles = self._handles()
        handle = next((handle for handle in handles if handle.key == self._chosen), handles[0] if handles else None)
        if not (self.model and handle):
            super().keyPressEvent(event)
        elif direction := _ARROWS.get(Qt.Key(event.key())):
            step = (20 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 3) / self.zoom
            self._chosen = handle.key
            self._desk.nudge(
                self.model.dragged(handle.key, handle.x + step * direction[0], handle.y + step * direction[1])
            )
        elif event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._use(self.tool, handles[0].x, handles[0].y)
        else:
            super().keyPressEvent(event)

    def paint_model(self, painter: QPainter) -> None:
        veil = QPainterPath()
        veil.addRect(self.picture_rect())
        veil.addPath(self.outline_path())
        painter.save()
        painter.setClipRect(self.picture_rect())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # The outline covers its edge.
        painter.fillPath(veil, QColor(8, 12, 10, 70))
        painter.restore()
        super().paint_model(painter)
        for mark in self._desk.shown.exam.work.marks if self._desk.shown else ():
            box = QRectF(-8, -8, 16, 16).translated(self.to_view(mark.x, mark.y))
            painter.setPen(QPen(QColor("white"), 1.2))
            painter.setBrush(_INSIDE if mark.inside else _OUTSIDE)
            painter.drawEllipse(box)
            theme.draw_icon(painter, "plus" if mark.inside else "minus", box, "#ffffff")
        handles = self._handles()
        for handle in handles:
            if handle.role in ("turn", "slant"):
                self._paint_stalk(painter, self.handle_position(handles[0]), self.handle_position(handle))
        for handle in handles:
            self._paint_handle(painter, handle)
        for handle in handles:
            if handle.key == (self._chosen or self._hovered) and not self._press:
                self._paint_title(painter, handle)

    def _paint_stalk(self, painter: QPainter, centre: QPointF, end: QPointF) -> None:
        painter.setPen(QPen(QColor(255, 255, 255, 150), 1, Qt.PenStyle.DotLine))
        painter.drawLine(centre, end)

    def _paint_handle(self, painter: QPainter, handle: Handle) -> None:
        point, active = self.handle_position(handle), handle.key == (self._chosen or self._hovered)
        colour, size = (_ACTIVE, 7.5) if active else (QColor("white"), 6.0)
        painter.setPen(QPen(INK, 1.3))
        painter.setBrush(colour)
        if handle.role == "slant":
            corners = [QPointF(x, y) * (size + 1.5) + point for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))]
            painter.drawPolygon(QPolygonF(corners))
        elif handle.role == "size":
            painter.drawEllipse(point, size, size)
        else:
            painter.drawEllipse(point, size + 2.5, size + 2.5)
            glyph = QRectF(-size - 1, -size - 1, 2 * size + 2, 2 * size + 2).translated(point)
            theme.draw_icon(painter, "move" if handle.role == "move" else "turn", glyph, INK.name())

    def _paint_title(self, painter: QPainter, handle: Handle) -> None:
        point, metrics = self.handle_position(handle), self.fontMetrics()
        box = QRectF(0, 0, metrics.horizontalAdvance(handle.title) + 16, metrics.height() + 8)
        box.moveTo(min(point.x() + 14, self.width() - box.width() - 4), max(4, point.y() - box.height() - 10))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(12, 16, 14, 215))
        painter.drawRoundedRect(box, 6, 6)
        painter.setPen(QColor("white"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, handle.title)

    def _handles(self) -> list[Handle]:
        return self.model.handles() if self.model else []

    def _handle_under(self, point: QPointF) -> Handle | None:
        """The nearest within reach. Anywhere else inside the outline takes hold of the whole model."""
        distances = {handle: QLineF(point, self.handle_position(handle)).length() for handle in self._handles()}
        nearest = min(distances, key=lambda handle: distances[handle], default=None)
        if nearest and distances[nearest] <= _REACH:
            return nearest
        inside = self.outline_path().contains(point)
        return next((handle for handle in distances if handle.role == "move" and inside), None)

    def _hover(self, point: QPointF) -> None:
        handle = self._handle_under(point)
        near = handle and QLineF(point, self.handle_position(handle)).length() <= _REACH
        hovered = handle.key if handle and near else None
        if near or (handle and self.tool == "point"):
            self.setCursor(Qt.CursorShape.OpenHandCursor)
        else:
            self.setCursor(Qt.CursorShape.CrossCursor if self.model else Qt.CursorShape.ArrowCursor)
        if hovered != self._hovered:
            self._hovered, self._chosen = hovered, None
            self.update()

    def _click(self, point: QPointF, event: QMouseEvent) -> None:
        tool = self.tool
        if event.button() == Qt.MouseButton.RightButton:
            tool = "outside"
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            tool = "inside"
        self._use(tool, *self.to_picture(point))

    def _use(self, tool: Tool, x: float, y: float) -> None:
        if tool == "point":
            self._desk.point_at(x, y)
        else:
            self._desk.mark(x, y, inside=tool == "inside")

"""The middle of the Trip tab: the hand under its headline, or else what is going on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from caviar_app.gui.shelf import Shelf
from caviar_app.gui.trip import wording
from caviar_app.gui.trip.grid import Grid
from caviar_app.gui.trip.pictures import Pictures
from caviar_app.gui.trip.scout import Scout
from caviar_app.gui.trip.table import Table
from caviar_app.gui.widgets import STRETCH, ElidedLabel, button, column, label, panel, row, set_tone
from caviar_app.recognition.trip.hand import Hand
from caviar_app.report import counted


class Stage(QWidget):
    def __init__(self, shelf: Shelf, scout: Scout, table: Table, pictures: Pictures) -> None:
        super().__init__()
        self._shelf, self._scout, self._table = shelf, scout, table
        self.grid = Grid(table, pictures)
        self.headline, self._advice = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self._count, self.details = label(role="muted"), ElidedLabel(role="muted")
        self.newer_button = button("", table.renew, "quiet")
        self.split_button = button("Split", table.split, "quiet")
        self.split_button.setToolTip("If there is more than one kind here, show the larger part alone  (D)")
        self.all_button = button("", self.tick_all, "quiet")
        self.all_button.setToolTip("Tick all or none  (A)")
        self.open_button = button("Open in Identify", self.open_photo, "quiet")
        self.open_button.setToolTip("Look closer, or correct the model  (O, or double-click)")
        self.notice, self._remark = label(role="title"), label(role="muted", wrap=True)
        for text in (self.notice, self._remark):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        top, foot = (
            row(self.headline, self.newer_button, self._count, self.split_button, self.all_button),
            row(self.details, self.open_button),
        )
        top.addStrut(self.all_button.sizeHint().height())  # So that the photos hold still as buttons come and go.
        for line in (top, foot):
            line.setStretch(0, 1)
        foot.setContentsMargins(5, 0, 0, 0)
        heading = column(top, self._advice, margins=(5, 0, 5, 2), spacing=0)
        self._hand_view = panel(column(heading, self.grid, foot, spacing=4))
        self._notice_view = panel(column(STRETCH, self.notice, self._remark, STRETCH, margins=30))
        self.setLayout(column(self._hand_view, self._notice_view))
        table.changed.connect(self.present)
        scout.progressed.connect(self._present_notice)
        self.grid.pointed.connect(self._describe)

    def tick_all(self) -> None:
        if (hand := self._table.hand) and self.all_button.isVisible():
            self._table.tick(hand.photos, not hand.ticked)

    def open_photo(self) -> None:
        if self.grid.photo:
            self.grid.open_requested.emit(self.grid.photo)

    def present(self) -> None:
        hand, recognizer = self._table.hand, self._shelf.recognizer
        # While the next hand is worked out the stage is blank, and the keys stay with the grid.
        self._notice_view.setVisible(not hand and not self._table.is_settling)
        self._hand_view.setVisible(self._notice_view.isHidden())
        headline, advice, tone = wording.verdict(hand, recognizer.domain.words) if hand and recognizer else ("", "", "")
        self.headline.setText(headline or "Learning…")
        self._advice.setText(advice)
        set_tone(self.headline, tone)
        self._count.setText(_count(hand) if hand else "")
        newer = _newcomers(hand) if hand else 0
        self.newer_button.setText(f"Show {newer:,} more")
        self.newer_button.setVisible(bool(newer))
        self.split_button.setVisible(bool(hand and hand.can_split))
        self.all_button.setText("Untick all" if hand and hand.ticked else "Tick all")
        may_tick_all = bool(hand and not hand.board.gives_leads and hand.group.kind != "all")
        self.all_button.setVisible(bool(hand and len(hand.photos) > 1 and (hand.ticked or may_tick_all)))
        self._present_notice()
        self._describe()

    def _present_notice(self) -> None:
        board = self._table.board
        if self._scout.unseen or not (board.photos or self._scout.problems):
            notice, remark = "Looking at the photos", "Groups gather on the left. Choose one to start now."
        elif not board.photos:
            notice, remark = "No photo could be read", "The report above says why."
        else:
            skipped = len(board.photos) - len(board.named)
            notice = "The trip is sorted"
            remark = (
                f"{counted(len(board.named), 'photo')} in the gallery" + f", {skipped:,} skipped" * bool(skipped) + "."
            )
        self.notice.setText(notice)
        self._remark.setText(remark)

    def _describe(self) -> None:
        photo = self.grid.photo
        self.details.setText(wording.details(photo, self._table.board) if photo else "")
        self.open_button.setEnabled(photo is not None)


def _count(hand: Hand) -> str:
    present = hand.board.successor(hand.group) or hand.group
    if hand.group.kind == "doubtful":
        return f"{present.size:,} left"
    to_follow = len(hand.group.photos) - len(hand.photos)
    return f"{len(hand.ticked):,} of {len(hand.photos):,} ticked" + f", {to_follow:,} to follow" * (to_follow > 0)


def _newcomers(hand: Hand) -> int:
    """How many photos the hand would gain by being dealt again."""
    renewed = hand.renewed(hand.board) if hand.group.kind != "doubtful" else None
    return max(0, len(renewed.photos) - len(hand.photos)) if renewed else 0

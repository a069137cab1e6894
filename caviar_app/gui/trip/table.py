"""The group in front of the person. It turns their acts into jobs for the engine, and keeps them for undo."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from caviar_app.gallery import new_id
from caviar_app.gui.shelf import Shelf
from caviar_app.gui.trip.scout import Scout
from caviar_app.recognition import Recognizer
from caviar_app.recognition.trip.acts import Act, Confirmation
from caviar_app.recognition.trip.board import Board
from caviar_app.recognition.trip.grouping import Group, by_occurrence
from caviar_app.recognition.trip.hand import Hand
from caviar_app.recognition.trip.photo import Marks, Photo
from caviar_app.report import counted

Wish = Callable[[Board], Hand | None]


class Table(QObject):
    dealt = Signal()  # another hand, or none
    changed = Signal()
    said = Signal(str)
    left_out = Signal(str, list)  # what was done, and the problem with each photo that was not

    def __init__(self, shelf: Shelf, scout: Scout) -> None:
        super().__init__(shelf)
        self._shelf, self._scout, self._tasks = shelf, scout, shelf.tasks
        self.board = Board()
        self.hand: Hand | None = None
        self.acts: list[Act] = []
        self._wish: Wish | None = None  # for the hand to deal from the next board
        self._unwritten: list[tuple[Confirmation, Recognizer]] = []
        scout.opened.connect(self._clear)
        scout.sorted.connect(self._lay)

    @property
    def is_settling(self) -> bool:
        """The hand is about to be replaced, so nothing may be done to it."""
        return self._wish is not None

    def take(self, group: Group, first: Photo | None = None) -> None:
        self._deal(Hand(self.board, group, first, is_chosen=True))

    def step(self, by: int) -> None:
        """To the next doubtful photo, or the next group."""
        groups, hand = self.board.groups, self.hand
        present = self.board.successor(hand.group) if hand else None
        if hand and present and present.kind == "doubtful":
            things = by_occurrence(present.photos, self.board.marks)
            held = [place for place, same in enumerate(things) if hand.photos[0].id in {photo.id for photo in same}]
            if 0 <= (place := held[0] + by if held else 0) < len(things):
                self.take(present, things[place][0])
                return
        place = [group.key for group in groups].index(present.key) + by if present else 0
        if 0 <= place < len(groups):
            self.take(groups[place])

    def renew(self) -> None:
        """Catch up with the board. This is for when the person asks, or has been away."""
        if (hand := self.hand) and not self._wish:
            self._await(lambda board: hand.renewed(board) or hand.next_on(board))

    def split(self) -> None:
        if self.hand and self.hand.can_split and not self._wish:
            self._deal(self.hand.split())

    def tick(self, photos: list[Photo], ticked: bool) -> None:
        if self.hand and not self._wish:
            self.hand.tick(photos, ticked)
            self.changed.emit()

    def confirm(self, name: str) -> None:
        trip, hand, recognizer = self._scout.trip, self.hand, self._shelf.recognizer
        if not (trip and hand and recognizer and hand.ticked) or self._wish:
            return
        act = Confirmation(trip, hand, name)
        self.acts.append(act)
        self._unwritten.append((act, recognizer))
        self._scout.writes += 1
        self._scout.sort()
        self.board = act.foreseen
        self._move_on(hand)
        if len(self._unwritten) == 1:
            self._write_on()

    def skip(self) -> None:
        """Or put back what was skipped. In a group with nothing ticked, it is for all that is shown."""
        if not (hand := self.hand) or self._wish:
            return
        photos, skipping = hand.ticked or hand.photos * (hand.group.kind != "all"), hand.group.kind != "skipped"
        if self._mark(photos, lambda marks: replace(marks, skipped=skipping)):
            self.said.emit(f"{'Skipped' if skipping else 'Put back'} {counted(len(photos), 'photo')}.")
            self.board = self.board.without(photos, {})
            self._move_on(hand)

    def join(self) -> None:
        """Or part the ticked photos, if they are joined already."""
        if not (hand := self.hand) or len(photos := hand.ticked) < 2 or self._wish:
            return
        occurrence = None if len(by_occurrence(photos, hand.board.marks)) == 1 else new_id()
        self._mark(photos, lambda marks: replace(marks, occurrence=occurrence))
        self.said.emit(f"These {len(photos)} photos {'now share one ranking' if occurrence else 'are apart again'}.")
        self._await(partial(_with_board, hand))

    def undo(self) -> None:
        if not self.acts or not (recognizer := self._shelf.recognizer):
            return
        act = self.acts.pop()

        def ended(error: Exception | None) -> None:
            self._scout.writes -= 1
            if error:
                self.acts += [act] * (act.trip is self._scout.trip)
                self._tasks.report(error)
            else:
                self.said.emit("Taken back.")
            self._shelf.refresh(rerank=True)

        self._scout.writes += 1
        self._tasks.run(partial(act.undo, recognizer), ended, ended)
        self._await(partial(_with_board, act.hand))

    def _mark(self, photos: list[Photo], change: Callable[[Marks], Marks]) -> bool:
        if self._scout.trip and self.hand and photos:
            self.acts.append(Act(self._scout.trip, self.hand))
            self.acts[-1].mark(photos, change)
            self._scout.sort()
        return bool(photos)

    def _move_on(self, hand: Hand) -> None:
        self._deal(hand.next_at_once(self.board))
        if not self.hand:
            self._await(hand.next_on)

    def _write_on(self) -> None:
        """One photo a job, so that the Identify tab waits for one at most."""
        act, recognizer = entry = self._unwritten[0]

        def stepped(error: Exception | None) -> None:
            if entry not in self._unwritten:
                return
            if error or not act.left:
                self._unwritten.remove(entry)
                self._scout.writes -= 1
                self._report(act, error)
                self._shelf.refresh(rerank=True)
            if self._unwritten:
                self._write_on()

        self._tasks.run(partial(act.step, recognizer), stepped, stepped)

    def _report(self, act: Confirmation, error: Exception | None) -> None:
        summary = f"Confirmed {counted(len(act.photos) - len(act.problems), 'photo')} as {act.name}."
        if error:
            self._tasks.report(error)
        elif act in self.acts:
            self.said.emit(summary)
            if act.problems:
                self.left_out.emit(summary, act.problems)
                self._scout.scan()

    def _clear(self) -> None:
        for act, recognizer in self._unwritten:  # What was confirmed is written before the gallery closes.
            self._tasks.run(partial(act.finish, recognizer), lambda _: self._shelf.refresh())
        self._scout.writes -= len(self._unwritten)
        self.board, self.acts, self._unwritten = Board(), [], []
        self._deal(None)

    def _await(self, wish: Wish) -> None:
        self._wish = wish
        self._scout.sort()
        self.changed.emit()

    def _lay(self, board: Board) -> None:
        self.board = board
        if self._wish:
            self._deal(self._wish(board))
        elif self.hand:
            self.hand.board = board
            self._deal(self.hand.next_on(board)) if self.hand.is_spent else self.changed.emit()
        elif not self._scout.unseen and (group := board.following(None)):
            self._deal(Hand(board, group))
        else:
            self.changed.emit()

    def _deal(self, hand: Hand | None) -> None:
        self.hand, self._wish = hand, None
        self.dealt.emit()
        self.changed.emit()


def _with_board(hand: Hand, board: Board) -> Hand | None:
    hand.board = board
    return hand.next_on(board) if hand.is_spent else hand

"""What the booth does while nobody is there: it replays the gallery's corrections, and ranks them live."""

from pathlib import Path

from caviar_app.domains import Itemised
from caviar_app.evaluation.replay import ReplaySheet
from caviar_app.gui.booth.controls import Command
from caviar_app.gui.booth.scene import Scene
from caviar_app.report import counted

_BEFORE, _AFTER = 55, 100  # ticks, for which a film's first and last frames stand
_ENOUGH_CORRECTIONS = 5  # With fewer, staged ones go in between.


class Attract(Scene):
    def enter(self) -> None:
        self._sheet: ReplaySheet | None = None
        self._ticks = 0
        self.offer()
        self._begin()

    def offer(self) -> None:
        booth, programme, words = self.booth, self.programme, self.words
        commands = [
            *booth.camera_command(),
            *[Command("Try it yourself", booth.explore, "point")] * bool(programme.exhibits),
            *booth.game_command(),
        ]
        commands[-1:] = [command._replace(primary=True) for command in commands[-1:]]
        facts = [booth.title, counted(len(programme.labels), words.label, words.labels)]
        facts += [f"{counted(booth.games_today, 'game')} today"] * bool(booth.games_today)
        if not programme.exhibits:
            headline = f"Show the camera a {words.thing}" if commands else "This gallery has no photos to show"
            self.say(headline, "  ·  ".join(facts), icon="camera" if commands else "picture")
            self.arrange("poster", commands)
            return
        if booth.can_play:
            headline = "Can you beat the machine?"
        else:
            headline = "Help the machine to judge" if booth.shelf.inspection else f"The machine names the {words.label}"
        self.say(headline, f"Correct its {words.model}, and its answer changes. Touch the picture to try.")
        self.arrange("ranks", commands, note="  ·  ".join(facts))

    def changed(self) -> None:
        if self.desk.shown and self._sheet:
            self.show_model(self.desk.shown.exam, editable=False)
            self.canvas.caption = self._caption(self._sheet)
            self.board.present(self.leaders(self.desk.shown.exam, self.programme.hidden_by(self._sheet.exhibit)))

    def unreadable(self, problem: str) -> None:
        self._sheet, self._ticks = None, 0

    def touched(self) -> None:
        if self._sheet and self.desk.shown:
            self.booth.take_over()

    def tick(self) -> None:
        if self._sheet and not self.desk.shown:
            return
        self._ticks += 1
        frames, place = self._sheet.frames if self._sheet else [], self._ticks - _BEFORE
        if 0 <= place < len(frames):
            self.canvas.finger = frames[place].finger
            self.desk.move(frames[place].model)
        elif place == len(frames):
            self.desk.settle()
        elif place > len(frames) + _AFTER * bool(frames):
            self.booth.keep_up()
            self._begin()

    def _begin(self) -> None:
        booth, corrections = self.booth, self.programme.corrections
        self._ticks = 0
        if not self.programme.exhibits:
            return
        was_real = self._sheet is not None and self._sheet.real
        real = len(corrections) >= (_ENOUGH_CORRECTIONS if was_real else 1)
        exhibit = booth.next_of(corrections if real else self.programme.exhibits)
        self._sheet = ReplaySheet(booth.showcase, exhibit, real)
        self.desk.lay_out([self._sheet])

    def _caption(self, sheet: ReplaySheet) -> str:
        if sheet.real:
            return "A real correction from this gallery, replayed"
        is_drawn = isinstance(sheet.exhibit, Path) and self.programme.samples_are_drawn
        picture = " on a drawn picture" * is_drawn
        if isinstance(self.desk.model, Itemised):
            return f"What the machine finds by itself{picture}"
        return f"A staged correction{picture}" + ": this gallery has no real ones yet" * (
            not self.programme.corrections
        )

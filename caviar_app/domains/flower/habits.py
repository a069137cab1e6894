"""What a gallery learns from corrections: which flower its operator means, and how they draw it."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from caviar_app.domains.flower.finder import Finder, Scope
from caviar_app.domains.flower.rose import Rose
from caviar_app.domains.flower.view import View
from caviar_app.domains.model import Mark
from caviar_app.networks.dinov2_shape import WIDTH
from caviar_app.pictures import Picture
from caviar_app.ranking import unit

# A lesson is one row of numbers: for each scope how the drawn curve differs from the machine's, then the look
# of what was chosen and of what was passed over. NaN stands for what a correction does not show.
_SHAPE, _SIZE, _DEPTH, _ASPECT, _RIGHT, _DOWN, _ROUND = range(_DIFFERENCES := 7)
_DRAWING = len(Scope) * _DIFFERENCES
_PALETTE = np.stack(np.meshgrid([50, 140, 230], *[np.linspace(78, 203, 6)] * 2), -1).reshape(-1, 3).astype(np.float32)
_PALETTE_SPREAD = np.array([60, 16, 16], np.float32)

_DOUBT = 2  # So many imagined corrections that changed nothing stand against the real ones.
_SAME_FLOWER = 0.4  # the overlap, at equal size, from which two curves are on one thing
_CLEAR_GAIN = 0.02
_AGREEMENT = 0.3
_STRONGEST_LIKING = 3.0  # log odds


def lesson_size(features: str) -> int:
    return _DRAWING + 2 * (len(_PALETTE) + (WIDTH if features == "deep" else 0))


@dataclass(frozen=True, eq=False)
class Habits:
    scope: Scope
    differences: np.ndarray  # the usual ones, a row for each scope
    chosen: np.ndarray  # the mean look of what the operator goes for
    passed_over: np.ndarray
    trust: float  # in those two, 0..1

    def liking(self, view: View) -> np.ndarray | None:
        if not self.trust:
            return None
        direction = self.chosen - self.passed_over
        along = (_looks(view) - (self.chosen + self.passed_over) / 2) @ direction / (direction @ direction)
        liking = _STRONGEST_LIKING * self.trust * np.tanh(3 * along)
        return liking.reshape(view.rows, view.columns).astype(np.float32)

    def redrawn(self, rose: Rose, scope: Scope) -> Rose:
        usual = self.differences[scope]
        radius = _radius(rose)
        shaped = replace(
            rose,
            x=rose.x + usual[_RIGHT] * radius,
            y=rose.y + usual[_DOWN] * radius,
            inner=rose.outer * float(np.clip(rose.inner / rose.outer + usual[_DEPTH], 0.1, 1)),
            aspect=float(np.clip(rose.aspect + usual[_ASPECT], 0.2, 1)),
        )
        if usual[_ROUND] > 0.5 or not rose.petals:
            shaped = replace(shaped, petals=0, inner=rose.outer)
        return shaped.scaled(radius * math.exp(usual[_SIZE]) / _radius(shaped))


def take_lesson(finder: Finder, picture: Picture, corrected: Rose, drawn: bool) -> np.ndarray:
    """Always against the untaught fit, so that a lesson does not depend on those before it."""
    view, seed = finder.whole(picture), finder.most_prominent(picture)
    looks, centre = _looks(view), Mark(corrected.x, corrected.y)
    differences = np.full((len(Scope), _DIFFERENCES), np.nan)
    choice = np.full((2, looks.shape[1]), np.nan)
    if seed:
        offered = _cover(finder.outline(picture, [seed], Scope.FLOWER), view)
        chosen = _cover(corrected, view)
        if chosen.any() and offered.any() and chosen @ offered < 0.3 * min(chosen.sum(), offered.sum()):
            choice[:] = [cover @ looks / cover.sum() for cover in (chosen, offered)]
            seed = centre
    if drawn:
        for scope in Scope:
            differences[scope] = _differences(finder.outline(picture, [seed or centre], scope), corrected)
    return np.concatenate([differences.ravel(), choice.ravel()]).astype(np.float32)


def learn_habits(lessons: np.ndarray) -> Habits:
    """Medians and majorities throughout, so that one wild correction changes next to nothing."""
    drawings = lessons[:, :_DRAWING].reshape(-1, len(Scope), _DIFFERENCES)
    drawings = drawings[np.isfinite(drawings[:, 0, _SHAPE])]
    differences = np.zeros((len(Scope), _DIFFERENCES))
    for scope in Scope:
        alike = drawings[drawings[:, scope, _SHAPE] > _SAME_FLOWER, scope]
        differences[scope] = np.nanmedian(np.vstack([alike, np.zeros((_DOUBT, _DIFFERENCES))]), axis=0)

    gains = drawings[:, :, _SHAPE] - drawings[:, Scope.FLOWER, None, _SHAPE]
    votes = (gains > _CLEAR_GAIN).sum(axis=0) - (gains < -_CLEAR_GAIN).sum(axis=0)
    scope = Scope(int(votes.argmax())) if votes.max() > _DOUBT else Scope.FLOWER

    choices = lessons[np.isfinite(lessons[:, -1]), _DRAWING:].reshape(-1, 2, (lessons.shape[1] - _DRAWING) // 2)
    directions = unit(choices[:, 0] - choices[:, 1])
    # A choice counts only if it agrees with the others taken together.
    agreeing = choices[(directions * unit(directions.sum(axis=0) - directions)).sum(axis=1) > _AGREEMENT]
    chosen, passed_over = agreeing.sum(axis=0) / max(1, len(agreeing))
    trust = len(agreeing) / (len(choices) + _DOUBT) if len(agreeing) > len(choices) / 2 else 0.0
    return Habits(scope, differences, chosen, passed_over, trust)


def _differences(fitted: Rose, drawn: Rose) -> list[float]:
    radius, size = _radius(fitted), _radius(drawn) / _radius(fitted)
    frame = drawn.bounds().square(4 * drawn.outer * max(1, drawn.aspect))
    first, second = (rose.mask(frame, 96, 96) > 0 for rose in (fitted.scaled(size), drawn))
    return [
        (first & second).sum() / max(1, (first | second).sum()),
        math.log(size),
        drawn.inner / drawn.outer - fitted.inner / fitted.outer if drawn.petals and fitted.petals else math.nan,
        min(drawn.aspect, 1 / drawn.aspect) - fitted.aspect,
        (drawn.x - fitted.x) / radius,
        (drawn.y - fitted.y) / radius,
        float(not drawn.petals) if fitted.petals else math.nan,
    ]


def _radius(rose: Rose) -> float:
    """Of the circle with the same area."""
    return math.sqrt(cv2.contourArea((rose.outline() - (rose.x, rose.y)).astype(np.float32)) / math.pi)


def _cover(rose: Rose, view: View) -> np.ndarray:
    """The share of each patch that lies inside the curve."""
    mask = rose.mask(view.box, 4 * view.columns, 4 * view.rows)
    return cv2.resize(mask, (view.columns, view.rows), interpolation=cv2.INTER_AREA).ravel() / 255


def _looks(view: View) -> np.ndarray:
    """A row for each patch: its nearness to each colour of a palette, and its token if there is one."""
    patches = cv2.resize(view.small, (view.columns, view.rows), interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(patches, cv2.COLOR_RGB2Lab).reshape(-1, 1, 3)
    colours = unit(np.exp(-(((lab - _PALETTE) / _PALETTE_SPREAD) ** 2).sum(axis=2) / 2))
    return colours if view.tokens is None else np.hstack([colours, unit(view.tokens)])

"""The closed outline, and the handles that move it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from caviar_app.domains.drawing import filled
from caviar_app.domains.model import Control, Handle
from caviar_app.domains.outline import geometry
from caviar_app.errors import CaviarError
from caviar_app.pictures import Box

FEWEST_POINTS, MOST_POINTS = 3, 64
_MOST_GIVEN = 100_000  # An outline from elsewhere is thinned to MOST_POINTS, up to this.
_SMALLEST = 8.0  # pixels across
_THINNEST = 0.004  # area, of the square of its length
_SIZE_REACH = 0.06  # The handle for size stands off the corner, so that it covers no point.


@dataclass(frozen=True)
class Contour:
    """A closed curve through `points`, each (x, y). It is smooth where it turns gently, with corners elsewhere."""

    points: tuple[tuple[float, float], ...]

    @classmethod
    def through(cls, points: np.ndarray) -> Self:
        return cls(tuple((x, y) for x, y in points.round(2).tolist()))

    @classmethod
    def circle(cls, x: float, y: float, radius: float, count: int = 12) -> Self:
        angles = np.linspace(0, math.tau, count, endpoint=False)
        return cls.through(radius * np.column_stack([np.cos(angles), np.sin(angles)]) + (x, y))

    @cached_property
    def array(self) -> np.ndarray:
        try:
            points = np.array(self.points)
        except ValueError:  # Rows of different lengths.
            points = np.empty(0)
        if points.dtype.kind not in "iuf" or points.shape[1:] != (2,) or not np.isfinite(points).all():
            raise CaviarError("The points of an outline must be pairs (x, y) of finite numbers.")
        if not FEWEST_POINTS <= len(points) <= _MOST_GIVEN:
            raise CaviarError(f"An outline needs {FEWEST_POINTS} to {_MOST_GIVEN:,} points, not {len(points):,}.")
        points = points.astype(float)
        points.flags.writeable = False
        return points

    @cached_property
    def centre(self) -> tuple[float, float]:
        """A place well inside it."""
        x, y = geometry.middle(self._line).tolist()
        return x, y

    @property
    def radius(self) -> float:
        """Of the circle with the same area."""
        return math.sqrt(geometry.area(self._line) / math.pi)

    def outline(self) -> np.ndarray:
        return self._line.copy()

    def outlines(self) -> list[np.ndarray]:
        return [self.outline()]

    def bounds(self) -> Box:
        return Box.around(self._line)

    def mask(self, box: Box, width: int, height: int) -> np.ndarray:
        """255 inside the outline and 0 outside, for `box` resampled to this size."""
        return filled(self._line, box, width, height)

    def scaled(self, factor: float) -> Self:
        return self.through(self.centre + factor * (self.array - self.centre))

    def handles(self) -> list[Handle]:
        right, bottom = self._corner().tolist()
        return [
            Handle("centre", "Move", *self.centre, "move"),
            Handle("size", "Size", right, bottom, "size"),
            *(Handle(f"point {n}", f"Point {n}", x, y, "point") for n, (x, y) in enumerate(self.array.tolist(), 1)),
        ]

    def dragged(self, key: str, x: float, y: float) -> Self:
        offset = np.subtract((x, y), self.centre)
        if key == "centre":
            return self.through(self.array + offset)
        if key == "size":
            arm = self._corner() - self.centre
            return self.scaled(max(offset @ arm / (arm @ arm), 1.1 * _SMALLEST / max(self.bounds()[2:])))
        # The point keeps its number, though a drag across the line puts the others in a new order.
        index = self._index(key)
        points = np.roll(self.array, -index, axis=0)
        points[0] = x, y
        return self.through(np.roll(geometry.untangled(points), index, axis=0))

    def with_point(self, x: float, y: float) -> tuple[Self, str | None]:
        if len(self.points) >= MOST_POINTS:
            return self, None
        curves = geometry.spans(self.array, 64)[:, 1:-1]
        span, step = divmod(int(geometry.lengths(curves - (x, y)).argmin()), curves.shape[1])
        return self.through(np.insert(self.array, span + 1, curves[span, step], axis=0)), f"point {span + 2}"

    def without_point(self, key: str) -> Self:
        if len(self.points) <= FEWEST_POINTS:
            return self
        return self.through(np.delete(self.array, self._index(key), axis=0))

    def controls(self) -> list[Control]:
        return [Control("points", "Points", len(self.points), FEWEST_POINTS, MOST_POINTS)]

    def adjusted(self, key: str, value: int) -> Self:
        """The longest span gains a point, or the point that is missed least goes. The others stay where they are."""
        points, count = self.array, min(max(value, FEWEST_POINTS), MOST_POINTS)
        while len(points) < count:
            span = int(geometry.lengths(geometry.following(points) - points).argmax())
            points = np.insert(points, span + 1, geometry.spans(points, 2)[span, 1], axis=0)
        while len(points) > count:
            shortcuts = np.stack([np.roll(points, 1, axis=0), geometry.following(points)], axis=1)
            losses = geometry.distances(points, shortcuts) * geometry.lengths(shortcuts[:, 1] - shortcuts[:, 0]) ** 0.5
            points = np.delete(points, losses.argmin(), axis=0)
        return self.through(points)

    def within(self, width: int, height: int) -> Self:
        """At most MOST_POINTS that do not cross, round some area, with the middle of their box on the picture."""
        size, reach = np.array([width, height]), max(width, height, 2 * _SMALLEST)
        points = self.array.clip(-1e9, 1e9)
        if len(points) > MOST_POINTS:
            points = geometry.thinned(points[:: 1 + len(points) // 1000], MOST_POINTS, MOST_POINTS)
        centre, extent = np.array(Box.around(points).centre), float(np.ptp(points, axis=0).max())
        # Each bound has some slack, so that what was held once is not moved again by rounding.
        if extent and not _SMALLEST - 0.1 <= extent <= 2 * reach + 0.1:
            points = centre + (points - centre) * min(max(extent, _SMALLEST), 2 * reach) / extent
        if np.abs(shift := centre.clip(0, size) - centre).max() > 0.1:
            points = points + shift
        points = geometry.untangled(points.round(2))
        if geometry.area(points) <= _THINNEST * np.ptp(points, axis=0).max() ** 2:
            return self.through(_opened(points)).within(width, height)
        held = self.through(points)
        return self if isinstance(self.points, tuple) and repr(held) == repr(self) else held

    def to_json(self) -> dict[str, Any]:
        return {"points": self.array.tolist()}

    @cached_property
    def _line(self) -> np.ndarray:
        if len(self.array) > MOST_POINTS:  # One from elsewhere, and not yet thinned.
            return self.array
        return geometry.smooth_line(self.array, max(6, 240 // len(self.array)))

    def _corner(self) -> np.ndarray:
        x, y, width, height = self.bounds()
        return np.array([x + width, y + height]) + _SIZE_REACH * max(width, height)

    def _index(self, key: str) -> int:
        return {f"point {index + 1}": index for index in range(len(self.points))}[key]


def _opened(points: np.ndarray) -> np.ndarray:
    """A slim box round points that enclose next to nothing."""
    centre, sides, angle = cv2.minAreaRect((points - points[0]).astype(np.float32))
    least = 0.02 * max(sides) if max(sides) else _SMALLEST
    return cv2.boxPoints((centre, (max(sides[0], least), max(sides[1], least)), angle)) + points[0]

"""Five points on a face, and the frame that they define. Inside this package a point is a complex number."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import cv2
import numpy as np

from caviar_app.domains.model import Control, Handle
from caviar_app.errors import CaviarError
from caviar_app.pictures import Box, Picture

# The usual face, with the pupils one unit apart about the origin. These are the proportions that SFace expects.
USUAL = np.array([-0.5, 0.5, 0.571j, -0.414 + 1.154j, 0.414 + 1.154j])
MIRRORED = [1, 0, 2, 4, 3]
_TITLES = ("Left pupil", "Right pupil", "Nose tip", "Left mouth corner", "Right mouth corner")
_OVAL_CENTRE, _OVAL_WIDTH, _OVAL_HEIGHT = 0.42j, 1.2, 1.6
_SMALLEST_UNIT = 2.0  # pixels
_NUDGE = 0.25  # pixels


class Frame(NamedTuple):
    """Takes the usual face to this one: picture = origin + axis * usual."""

    origin: complex
    axis: complex

    @classmethod
    def of(cls, points: np.ndarray) -> "Frame":
        centred = USUAL - USUAL.mean()
        axis = complex(np.vdot(centred, points) / np.vdot(centred, centred))
        axis = axis if abs(axis) >= _SMALLEST_UNIT else complex(_SMALLEST_UNIT)
        return cls(complex(points.mean() - axis * USUAL.mean()), axis)

    def to_picture(self, usual: Any) -> Any:
        return self.origin + self.axis * usual

    def to_usual(self, points: Any) -> Any:
        return (points - self.origin) / self.axis

    def patch(self, picture: Picture, centre: complex, span: float, side: int) -> np.ndarray:
        """An upright square of `span` units about the picture's point `centre`."""
        step = self.axis * span / side
        corner = centre - step * side * (0.5 + 0.5j)
        return picture.warp(
            np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]), side, side
        )


@dataclass(frozen=True)
class Face:
    """The pupil on the picture's left, the other pupil, the nose tip, and the mouth's corners in the same order."""

    points: tuple[tuple[float, float], ...]

    def __post_init__(self) -> None:
        try:
            array = np.array(self.points, float)
        except (TypeError, ValueError):
            array = np.zeros(0)
        if array.shape != (5, 2) or not np.isfinite(array).all():
            raise CaviarError("A face needs five points, each two finite numbers.")
        object.__setattr__(self, "points", tuple(map(tuple, array.tolist())))

    @classmethod
    def at(cls, points: np.ndarray) -> Self:
        return cls(tuple((point.real, point.imag) for point in points))

    @property
    def complex_points(self) -> np.ndarray:
        return np.array([complex(x, y) for x, y in self.points])

    @property
    def frame(self) -> Frame:
        return Frame.of(self.complex_points)

    def outlines(self) -> list[np.ndarray]:
        angles = np.linspace(0, math.tau, 90, endpoint=False)
        oval = self.frame.to_picture(_OVAL_CENTRE + _OVAL_WIDTH * np.cos(angles) + 1j * _OVAL_HEIGHT * np.sin(angles))
        return [np.column_stack([oval.real, oval.imag])]

    def bounds(self) -> Box:
        return Box.around(self.outlines()[0])

    def handles(self) -> list[Handle]:
        crown = self._crown()
        points = [
            Handle(str(index), _TITLES[index], *point, "point", _NUDGE) for index, point in enumerate(self.points)
        ]
        return [Handle("all", "All five points", crown.real, crown.imag, "move"), *points]

    def dragged(self, key: str, x: float, y: float) -> Self:
        points = self.complex_points
        if key == "all":
            return self.at(points + complex(x, y) - self._crown())
        points[int(key)] = complex(x, y)
        return self.at(points)

    def controls(self) -> list[Control]:
        return []

    def adjusted(self, key: str, value: int) -> Self:
        raise KeyError(key)

    def within(self, width: int, height: int) -> Self:
        """A point may lie a little past the edge that cuts a face. A swapped pair is put back in order."""
        margin = 0.25 * max(width, height)
        x, y = np.clip(self.points, -margin, (width + margin, height + margin)).T
        points = x + 1j * y
        down = points[3:].mean() - points[:2].mean()
        for left, right in ((0, 1), (3, 4)):
            if (down * (points[right] - points[left]).conjugate()).imag < -1e-6:
                points[[left, right]] = points[[right, left]]
        return self.at(points)

    def to_json(self) -> dict[str, Any]:
        return {"points": [list(point) for point in self.points]}

    def _crown(self) -> complex:
        return self.frame.to_picture(_OVAL_CENTRE - 1j * _OVAL_HEIGHT)


def grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)

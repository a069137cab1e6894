"""Rectangles in picture coordinates."""

from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points: np.ndarray) -> "Box":
        return cls(*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist())

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def corners(self) -> np.ndarray:
        """Clockwise from the top left."""
        return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * self[2:] + self[:2]

    def transposed(self) -> "Box":
        return Box(self.y, self.x, self.height, self.width)

    def scaled(self, factor: float) -> "Box":
        return Box(*(float(value * factor) for value in self))

    def square(self, side: float) -> "Box":
        """A square about the same centre."""
        return Box(self.centre[0] - side / 2, self.centre[1] - side / 2, side, side)

    def moved_inside(self, frame: "Box") -> "Box":
        """Shifted into `frame`, and cut down where it is the larger."""
        width, height = min(self.width, frame.width), min(self.height, frame.height)
        x = min(max(self.x, frame.x), frame.x + frame.width - width)
        return Box(x, min(max(self.y, frame.y), frame.y + frame.height - height), width, height)

    def clipped_to(self, frame: "Box") -> "Box":
        x, y = max(self.x, frame.x), max(self.y, frame.y)
        right, bottom = (
            min(self.x + self.width, frame.x + frame.width),
            min(self.y + self.height, frame.y + frame.height),
        )
        return Box(x, y, max(0.0, right - x), max(0.0, bottom - y))

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        shared = self.clipped_to(other).area
        return shared / max(self.area + other.area - shared, 1e-9)

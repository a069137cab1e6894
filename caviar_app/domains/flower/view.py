"""One look at part of a picture, with all that finding a flower there needs."""

import math
from dataclasses import replace

import cv2
import numpy as np

from caviar_app.domains.flower.outliner import GRID, PIXELS_A_PATCH
from caviar_app.domains.flower.rose import Rose
from caviar_app.domains.model import Mark
from caviar_app.networks.dinov2 import Dinov2
from caviar_app.networks.dinov2_shape import PATCH
from caviar_app.pictures import Box, Picture

_FINE_SIDE = 192
_LONGEST_SHAPE = 6


class View:
    def __init__(self, picture: Picture, box: Box, network: Dinov2 | None) -> None:
        self.box = box
        stretch = math.sqrt(min(max(box.width / box.height, 1 / _LONGEST_SHAPE), _LONGEST_SHAPE))
        self.rows, self.columns = round(GRID / stretch), round(GRID * stretch)
        pixels = picture.sample(box, self.columns * PATCH, self.rows * PATCH)
        small_size = (self.columns * PIXELS_A_PATCH, self.rows * PIXELS_A_PATCH)
        self.small = cv2.resize(pixels, small_size, interpolation=cv2.INTER_AREA)
        self.summary: np.ndarray | None = None
        self.tokens: np.ndarray | None = None
        if network:
            self.summary, self.tokens = network(pixels)
        # The curve is fitted on square pixels, which the network's grid need not have.
        scale = _FINE_SIDE / max(box.width, box.height)
        self.fine = picture.sample(box, max(4, round(box.width * scale)), max(4, round(box.height * scale)))

    def placed(self, marks: list[Mark], shape: tuple[int, ...]) -> list[Mark]:
        """The marks that fall in this view, in the cells of a raster of this shape."""
        shares = [
            ((x - self.box.x) / self.box.width, (y - self.box.y) / self.box.height, inside) for x, y, inside in marks
        ]
        return [Mark(x * shape[1], y * shape[0], inside) for x, y, inside in shares if 0 <= x <= 1 and 0 <= y <= 1]

    def to_picture(self, x: float, y: float, shape: tuple[int, ...]) -> tuple[float, float]:
        return self.box.x + x * self.box.width / shape[1], self.box.y + y * self.box.height / shape[0]

    def rose_to_picture(self, rose: Rose) -> Rose:
        """From the pixels of `fine`."""
        x, y = self.to_picture(rose.x, rose.y, self.fine.shape)
        return replace(rose, x=x, y=y).scaled(max(self.box.width, self.box.height) / _FINE_SIDE)

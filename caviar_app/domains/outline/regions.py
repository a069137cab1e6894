"""Regions of pixels: cutting them along a picture's colours, and reshaping them. Masks are bool."""

from typing import NamedTuple, Self

import cv2
import numpy as np
from skimage import graph

from caviar_app.domains.drawing import filled
from caviar_app.domains.edges import colour_bins, histogram
from caviar_app.domains.model import Mark
from caviar_app.domains.outline.geometry import evenly
from caviar_app.pictures import Box, Picture

_EDGE_PLACES = 480
_EDGE_COST = 1.5  # the pixels of detour that are worth one step of colour
_MUCH_NEARER = 0.6
_NECK = 0.75  # of the thing's own thickness
_PEER = 0.6  # of its area
_UNLIKE = 0.75  # Bhattacharyya's coefficient


class Raster(NamedTuple):
    """A box of a picture, in pixels of its own."""

    box: Box
    width: int
    height: int

    @classmethod
    def of(cls, box: Box, side: int) -> Self:
        scale = side / max(box.width, box.height)
        return cls(box, max(4, round(box.width * scale)), max(4, round(box.height * scale)))

    def pixels(self, picture: Picture) -> np.ndarray:
        return picture.sample(*self)

    def mask(self, polygon: np.ndarray) -> np.ndarray:
        return filled(polygon, *self) > 0

    def cell(self, mark: Mark) -> tuple[int, int]:
        """The row and column of the nearest pixel."""
        column, row = np.clip(np.subtract(mark[:2], self.box[:2]) / self._step, 0, np.subtract(self[1:], 1))
        return int(row), int(column)

    def resampled(self, values: np.ndarray, box: Box) -> np.ndarray:
        """Here, the values of a grid that covers `box`. Beyond it they are 0."""
        size = np.divide(box[2:], values.shape[::-1])
        scale = self._step / size
        matrix = np.column_stack([np.diag(scale), np.subtract(self.box[:2], box[:2]) / size + (scale - 1) / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        grid = cv2.warpAffine(values.astype(np.float32), matrix, self[1:], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return grid * self.mask(box.corners())

    def edge(self, mask: np.ndarray) -> np.ndarray:
        """Of the largest piece, in the picture's coordinates. `mask` must not be empty."""
        soft = cv2.resize(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.7), None, fx=3, fy=3)
        found, _ = cv2.findContours(
            (soft > 0.45 * soft.max()).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        return evenly((max(found, key=cv2.contourArea)[:, 0] + 0.5) / 3 * self._step + self.box[:2], _EDGE_PLACES)

    @property
    def _step(self) -> np.ndarray:
        return np.divide(self.box[2:], self[1:])


def depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the edge: positive inside, and negative outside."""
    inside, outside = (cv2.distanceTransform(part.astype(np.uint8), cv2.DIST_L2, 5) for part in (mask, ~mask))
    return np.where(mask, inside - 0.5, 0.5 - outside).clip(-1e4, 1e4)


def opened(mask: np.ndarray, radius: float) -> np.ndarray:
    """Without what is thinner than twice this."""
    return mask & (depth(depth(mask) > radius) > -radius - 1)


def closed(mask: np.ndarray, radius: float) -> np.ndarray:
    return ~opened(~mask, radius)


def pieces(mask: np.ndarray) -> list[np.ndarray]:
    """The largest connected parts, largest first, with their holes filled."""
    found, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = sorted(found, key=cv2.contourArea, reverse=True)[:40]
    return [cv2.drawContours(np.zeros(mask.shape, np.uint8), [each], -1, 1, cv2.FILLED) > 0 for each in largest]


def hull(mask: np.ndarray) -> np.ndarray:
    corners = cv2.convexHull(cv2.findNonZero(mask.astype(np.uint8)))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), corners, 1) > 0


def cut(
    pixels: np.ndarray,
    guess: np.ndarray,
    band: tuple[float, float],
    rounds: int,
    kept: np.ndarray | bool = False,
    struck: np.ndarray | bool = False,
) -> np.ndarray:
    """GrabCut, within a band outside and inside a guess. Where colour cannot tell, the guess stands."""
    may_be = (depth(guess) > -band[0]) & np.logical_not(struck)
    must_be = (depth(np.pad(guess, 1))[1:-1, 1:-1] > band[1]) | kept
    if min(guess.sum(), (~guess).sum()) < 10:
        return guess
    states = np.select([must_be, guess, may_be], [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD).astype(
        np.uint8
    )
    # A little grain keeps a flat colour, as of a logo, from having no variance.
    grainy = (pixels + np.random.default_rng(0).integers(-2, 3, pixels.shape)).clip(0, 255).astype(np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(grainy, states, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), rounds, cv2.GC_INIT_WITH_MASK)
    result = np.isin(states, (cv2.GC_FGD, cv2.GC_PR_FGD))
    return result if result.sum() > 0.15 * guess.sum() else guess


def claimed(pixels: np.ndarray, claimants: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """What is much nearer to the first pixels than to the second, where it is far to go across a change of colour."""
    lab = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.float32), (0, 0), 1)
    change = np.linalg.norm(np.concatenate(np.gradient(lab, axis=(0, 1)), axis=2), axis=2)
    ways = graph.MCP_Geometric(1 + _EDGE_COST * (change - np.median(change)).clip(0))
    near = ways.find_costs(np.argwhere(claimants))[0].copy()
    return near <= _MUCH_NEARER * ways.find_costs(np.argwhere(rivals))[0]


def parted(pixels: np.ndarray, mask: np.ndarray, cell: tuple[int, int]) -> np.ndarray:
    """Without any neighbour that touches at a neck, is not much smaller, and has other colours."""
    thickness = depth(mask)
    near = depth(np.arange(mask.size).reshape(mask.shape) == np.ravel_multi_index(cell, mask.shape))
    own = thickness[-near < 1.5 * abs(thickness[cell]) + 3].max()
    thin = (thickness <= max(1, _NECK * own)).astype(np.uint8)
    lumps = cv2.distanceTransformWithLabels(thin, cv2.DIST_L2, 5)[1] * mask
    if lumps.max() < 2:
        return mask
    mine, bins = lumps == lumps.flat[np.where(lumps > 0, near, -np.inf).argmax()], colour_bins(pixels)
    kept = mask.copy()
    for number in range(1, lumps.max() + 1):
        lump = lumps == number
        if lump.sum() > _PEER * mine.sum() and np.sqrt(histogram(bins, lump) * histogram(bins, mine)).sum() < _UNLIKE:
            kept &= ~lump
    return next((piece for piece in pieces(kept) if (piece & mine).any()), mask)


def joined(main: np.ndarray, other: np.ndarray, thickness: int) -> np.ndarray:
    """Both, with a bridge where they are nearest."""
    start = np.unravel_index(np.where(other, depth(main), -np.inf).argmax(), main.shape)
    places = np.argwhere(main)
    end = places[((places - start) ** 2).sum(axis=1).argmin()]
    both = (main | other).astype(np.uint8)
    return cv2.line(both, [int(each) for each in start[::-1]], end[::-1].tolist(), 1, thickness) > 0

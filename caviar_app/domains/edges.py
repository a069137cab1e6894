"""Snapping a coarse map of a thing to the colour edges of the picture."""

import cv2
import numpy as np

from caviar_app.domains.model import Mark

_BINS = (8, 24, 24)
_SUREST_MAP = 4.0
_SUREST_COLOUR = 3.0


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def spot(shape: tuple[int, ...], mark: Mark, spread: float) -> np.ndarray:
    """A Gaussian of height one on the mark."""
    down, right = np.arange(shape[0]) + 0.5 - mark.y, np.arange(shape[1]) + 0.5 - mark.x
    return np.outer(np.exp(-((down / spread) ** 2) / 2), np.exp(-((right / spread) ** 2) / 2)).astype(np.float32)


def colour_bins(pixels: np.ndarray) -> np.ndarray:
    """Each pixel's cell in a coarse CIELAB histogram."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.int32) * _BINS >> 8
    return (lab[..., 0] * _BINS[1] + lab[..., 1]) * _BINS[2] + lab[..., 2]


def snap_to_edges(logits: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Log odds for each of `pixels`. Where the coarse map is unsure, this picture's own colours decide."""
    coarse = cv2.resize(logits, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    coarse = coarse.clip(-2 * _SUREST_MAP, _SUREST_MAP)
    bins = colour_bins(pixels)
    refined = coarse
    for _ in range(2):
        inside = sigmoid(refined)
        ratio = np.log(histogram(bins, inside**2) / histogram(bins, (1 - inside) ** 2))
        colour = ratio.clip(-_SUREST_COLOUR, _SUREST_COLOUR).astype(np.float32)[bins]
        refined = coarse + cv2.GaussianBlur(colour, (0, 0), 0.8)
    return refined


def histogram(bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    counts = np.bincount(bins.ravel(), weights.ravel(), np.prod(_BINS)).reshape(_BINS[0], -1)
    smooth = cv2.GaussianBlur(counts.T.reshape(*_BINS[1:], -1), (3, 3), 0.5).reshape(-1, _BINS[0]).T
    smooth = cv2.GaussianBlur(smooth, (1, 3), 0.5)
    return smooth.ravel() / (smooth.sum() + 1e-6) + 1e-5

"""A small square picture of any reference, whether or not its photo is present."""

import cv2
import numpy as np
from PIL import ImageColor

from caviar_app.domains import Domain, Model
from caviar_app.gallery import Reference
from caviar_app.gallery.picture_store import THUMBNAIL_SIDE, PictureStore
from caviar_app.pictures import Picture

_RINGS = 5
_BACKDROP = np.array([34, 42, 39])
_NO_COLOURS = ("#8a948f",)


def portrait(pictures: PictureStore, domain: Domain, reference: Reference) -> np.ndarray:
    model = domain.restore(reference.model)
    thumbnail = pictures.thumbnail(reference, model.bounds())
    return stand_in(model, reference.colours, THUMBNAIL_SIDE) if thumbnail is None else thumbnail


def stand_in(model: Model, colours: tuple[str, ...], side: int) -> np.ndarray:
    """The model's outline, filled with its measured colours."""
    ramp = np.array([ImageColor.getrgb(colour) for colour in colours or _NO_COLOURS])
    steps = 48
    pixels = np.full((2 * side, 2 * side, 3), _BACKDROP, np.uint8)
    for step in range(steps, 0, -1):
        place = step / steps * len(ramp) - 0.5
        colour = [float(np.interp(place, range(len(ramp)), channel)) for channel in ramp.T]
        cv2.fillPoly(pixels, _shrunk_outlines(model, 0.84 * step / steps, 2 * side), colour, cv2.LINE_AA, shift=4)
    return cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)


def measure_colours(picture: Picture, model: Model) -> tuple[str, ...]:
    """The median colour of each ring of the model, from the centre outward."""
    side, bounds = 128, model.bounds()
    pixels = picture.sample(bounds.square(max(bounds.width, bounds.height)), side, side)
    rings = np.zeros((side, side), np.uint8)
    for ring in range(_RINGS, 0, -1):
        cv2.fillPoly(rings, _shrunk_outlines(model, 0.9 * ring / _RINGS, side), ring, shift=4)
    medians = [np.median(pixels[rings == ring], axis=0) for ring in range(1, _RINGS + 1) if (rings == ring).any()]
    return tuple("#" + median.astype(np.uint8).tobytes().hex() for median in medians)


def _shrunk_outlines(model: Model, share: float, side: int) -> list[np.ndarray]:
    """In sixteenths of a pixel, spanning `share` of a square."""
    bounds = model.bounds()
    scale = share * side / max(bounds.width, bounds.height)
    return [
        np.round(16 * ((outline - bounds.centre) * scale + side / 2)).astype(np.int32) for outline in model.outlines()
    ]

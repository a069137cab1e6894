"""Finding every face in a picture, whichever way up it is."""

import cmath
import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from caviar_app.domains.face import cascade
from caviar_app.domains.face.networks import Networks
from caviar_app.domains.face.points import USUAL, Face, Frame, grey
from caviar_app.pictures import Box, Picture

_BORDER = 0.14  # Detectors miss a face that fills the picture, so the view reaches past it.
_SAME_FACE = 0.3
_LEAST_LIKENESS, _SURE_LIKENESS = 0.45, 0.65
_SURE_SCORE, _CLEARLY_SURER = 0.86, 0.1
_FURTHEST_REFINEMENT = 0.16  # eye distances
# Where the cascade's box puts the usual face, in units of the box's side.
_BOX_ORIGIN, _BOX_UNIT = 0.5 + 0.39j, 0.365


@dataclass(frozen=True, eq=False)
class Found:
    points: np.ndarray
    sureness: float  # 1 is sure enough to look no further.

    @property
    def size(self) -> float:
        return abs(Frame.of(self.points).axis)

    @property
    def box(self) -> Box:
        return Face.at(self.points).bounds()


def find_faces(picture: Picture, region: Box, networks: Networks | None) -> list[Found]:
    """Upright first, then turned, then finer, until some view gives a sure face."""
    side, turns = (480, (90, 180, 270)) if networks else (320, (20, -20, 90, 180, 270))
    views = [(0, side), *((turn, side) for turn in turns), (0, 2 * side)]
    best: list[Found] = []
    for degrees, view_side in views:
        found = _distinct(_look(picture, region, degrees, view_side, networks))
        if found and (not best or found[0].sureness > best[0].sureness + _CLEARLY_SURER):
            best = found
        if best and best[0].sureness >= 1:
            break
    return best


def _look(picture: Picture, region: Box, degrees: int, side: int, networks: Networks | None) -> list[Found]:
    extent = np.array(region[2:] if degrees % 180 != 90 else region[:1:-1]) + 2 * _BORDER * min(region[2:])
    # Tiny pictures are enlarged, but not beyond what helps.
    step = max(extent.max() / side, 0.4 if extent.max() < 200 else 0.8) * cmath.rect(1, math.radians(degrees))
    width, height = (32 * np.ceil(np.maximum(extent / abs(step), 64) / 32)).astype(int).tolist()
    corner = complex(*region.centre) - step * complex(width, height) / 2
    view = picture.warp(
        np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]), width, height
    )
    if networks:
        found = [_refined(picture, corner + step * points, score) for points, score in networks.detect(view)]
    else:
        found = [_regressed(picture, corner + step * points) for points in _boxed(view)]
    return [face for face in found if face.sureness > 0 and face.box.clipped_to(region).area > 0.25 * face.box.area]


def _refined(picture: Picture, rough: np.ndarray, score: float) -> Found:
    """YuNet knows more poses than our cascade, which moves its points far only where it is sure of itself."""
    points, reach = cascade.refine(picture, rough, cascade.WHOLE, *cascade.PARTS), 2 * _FURTHEST_REFINEMENT
    likeness = cascade.likeness(picture, points)
    if likeness < _SURE_LIKENESS:
        points, reach = cascade.refine(picture, rough, cascade.LEFT_EYE, cascade.RIGHT_EYE), _FURTHEST_REFINEMENT
    strayed = np.abs(points - rough) > reach * abs(Frame.of(rough).axis)
    # YuNet is as sure of a face that is upside down, and then puts the eyes on its mouth.
    return Found(np.where(strayed, rough, points), score / _SURE_SCORE * (1 if likeness > _LEAST_LIKENESS else 0.8))


def _regressed(picture: Picture, rough: np.ndarray) -> Found:
    points = cascade.refine(picture, rough, cascade.WHOLE, *cascade.PARTS)
    return Found(points, (cascade.likeness(picture, points) - _LEAST_LIKENESS) / (_SURE_LIKENESS - _LEAST_LIKENESS))


def _boxed(view: np.ndarray) -> list[np.ndarray]:
    """The usual face in each box of scikit-image's cascade."""
    largest = min(view.shape[:2])
    boxes = _box_detector().detect_multi_scale(grey(view), 1.15, 1, (26, 26), (largest, largest), min_neighbor_number=3)
    return [complex(box["c"], box["r"]) + box["width"] * (_BOX_ORIGIN + _BOX_UNIT * USUAL) for box in boxes]


@cache
def _box_detector() -> Any:
    import skimage.data  # Slow to import.
    import skimage.feature

    return skimage.feature.Cascade(skimage.data.lbp_frontal_face_cascade_filename())


def _distinct(found: list[Found]) -> list[Found]:
    """The surest first."""
    kept: list[Found] = []
    for face in sorted(found, key=lambda face: -face.sureness):
        if all(face.box.overlap(other.box) < _SAME_FACE for other in kept):
            kept.append(face)
    return kept

"""The picture as it is seen through the outline, and through nothing else."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from caviar_app.domains.drawing import filled
from caviar_app.domains.outline.contour import Contour
from caviar_app.networks.dinov2_shape import PATCH
from caviar_app.pictures import Box, Picture

_GRID = 14
_MARGIN = 1.06
_BACKDROP = (124, 116, 104)
_TURN = 0
_DIL = 1


class Cutout(NamedTuple):
    pixels: np.ndarray  # on a plain backdrop
    inside: np.ndarray  # which of them are inside the outline and on the picture
    shown: np.ndarray  # the patches that the outline touches


def cut_out(picture: Picture, contour: Contour) -> Cutout:
    _SIDE = _GRID * PATCH
    line = contour.outline()
    turn = np.eye(2)
    if _TURN:
        m = cv2.moments((line - line[0]).astype(np.float32))
        spread = math.hypot(m["mu20"] - m["mu02"], 2 * m["mu11"]) / (m["mu20"] + m["mu02"])
        if spread > _TURN:
            a = 0.5 * math.atan2(2 * m["mu11"], m["mu20"] - m["mu02"])
            turn = np.array([[math.cos(a), -math.sin(a)], [math.sin(a), math.cos(a)]])
    bounds = Box.around(line.clip(0, (picture.width, picture.height)) @ turn)
    frame = bounds.square(_MARGIN * max(bounds.width, bounds.height, 1))
    sharp = picture.warp(
        turn @ np.array([[frame.width / _SIDE, 0, frame.x], [0, frame.width / _SIDE, frame.y]]), _SIDE, _SIDE
    )
    inside = filled(line @ turn, frame, _SIDE, _SIDE) & filled(picture.box.corners() @ turn, frame, _SIDE, _SIDE)
    if not inside.any():  # It lies beside a very thin picture.
        inside[_SIDE // 2] = 255
    # The edge fades inward, so that resampling brings in nothing from beyond it.
    share = (cv2.GaussianBlur(inside.astype(np.float32), (0, 0), 1.2) / 255 * 3.5 - 2.5).clip(0, 1)
    pixels = cv2.blendLinear(sharp, np.full_like(sharp, _BACKDROP), share, 1 - share)
    cover = cv2.resize(inside, (_GRID, _GRID), interpolation=cv2.INTER_AREA)
    shown = cover >= 0.05 * cover.max()
    if _DIL:
        shown = cv2.dilate(shown.astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0
    return Cutout(pixels, share >= share.max() if share.any() else inside > 0, shown)

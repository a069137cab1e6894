"""Whether a face can be judged at all."""

import cmath
import math

import cv2
import numpy as np

from caviar_app.domains.face.points import USUAL, Face, grey
from caviar_app.pictures import Picture

_LEAST_EYE_DISTANCE = 18  # pixels
_LEAST_SHARPNESS = 0.24
_MOST_TURN = 0.5
_MOST_MISSHAPEN = 0.35


def measure(picture: Picture, face: Face) -> dict[str, float]:
    """`turn` is how far the nose is off the midline, in eye distances. `sharpness` is fine detail over coarse."""
    points, frame = face.complex_points, face.frame
    patch = grey(frame.patch(picture, points.mean(), 1.8, 64)).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(patch, (0, 0), spread) for spread in (0.5, 1.2, 4))
    return {
        "eye_distance": float(abs(points[1] - points[0])),
        "roll": math.degrees(cmath.phase(frame.axis)),
        "turn": float(((points[2] - points[[0, 1, 3, 4]].mean()) / frame.axis).real),
        "sharpness": float((fine - middle).std() / ((middle - coarse).std() + 1e-3)),
    }


def misshapenness(face: Face) -> float:
    """How far the pupils and mouth are from any face's, as a share of the most that can be ranked."""
    return float(np.abs(face.frame.to_usual(face.complex_points) - USUAL)[[0, 1, 3, 4]].max()) / _MOST_MISSHAPEN


def problem_with(picture: Picture, face: Face, measured: dict[str, float]) -> str | None:
    if misshapenness(face) > 1:
        return "These points do not make a face. Put them on the pupils, the nose tip and the mouth's corners."
    if not all(0 <= x <= picture.width and 0 <= y <= picture.height for x, y in face.points):
        return "The face is cut by the edge. Too little of it may be left to judge."
    if measured["eye_distance"] < _LEAST_EYE_DISTANCE:
        return f"Too small to judge. The pupils are less than {_LEAST_EYE_DISTANCE} pixels apart."
    if abs(measured["turn"]) > _MOST_TURN:
        return "Turned too far to judge. Compare only pictures taken from about the same side."
    if measured["sharpness"] < _LEAST_SHARPNESS:
        return "Too blurred to judge. Look for a sharper picture."
    return None

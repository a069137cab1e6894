"""A picture with its model and leading candidates drawn on."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from caviar_app.files import save_as, unused_path
from caviar_app.recognition import Examination
from caviar_app.recognition.wording import chance


def save_overlay(exam: Examination, folder: Path, top: int) -> None:
    """Never replaces a file, and carries none of the original's metadata."""
    file = io.BytesIO()
    _drawn(exam, top).save(file, "JPEG", quality=92)
    save_as(unused_path(folder / f"{Path(exam.picture.name).stem[:100]}-identified.jpg"), file.getvalue())


def _drawn(exam: Examination, top: int) -> Image.Image:
    pixels = exam.picture.preview.copy()
    height, width = pixels.shape[:2]
    stroke = max(1, round(max(width, height) / 500))
    polygons = [
        np.round(16 * (outline * width / exam.picture.width - 0.5)).astype(np.int32)
        for outline in exam.model.outlines()
    ]
    cv2.polylines(pixels, polygons, True, (15, 20, 18), 2 * stroke + 1, cv2.LINE_AA, shift=4)
    cv2.polylines(pixels, polygons, True, (255, 255, 255), stroke, cv2.LINE_AA, shift=4)
    for handle in exam.model.handles():
        if handle.role == "point":
            place = (round(handle.x * width / exam.picture.width), round(handle.y * height / exam.picture.height))
            cv2.drawMarker(pixels, place, (255, 207, 92), cv2.MARKER_CROSS, 6 * stroke + 1, stroke)

    lines = [f"{candidate.label}  {chance(candidate.probability)}" for candidate in exam.candidates[:top]]
    text = "\n".join([*lines, f"none of these  {chance(exam.none_probability)}"])
    size = max(11, min(width, height) // 32)
    image, font = Image.fromarray(pixels), ImageFont.load_default(size)
    pen, corner = ImageDraw.Draw(image, "RGBA"), (size, size * 0.8)
    left, upper, right, lower = pen.multiline_textbbox(corner, text, font, spacing=size / 3)
    margin = size / 2
    pen.rounded_rectangle((left - margin, upper - margin, right + margin, lower + margin), margin, (15, 20, 18, 190))
    pen.multiline_text(corner, text, "white", font, spacing=size / 3)
    return image

"""The scanned picture on a page of a PDF."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

import numpy as np

from caviar_app.errors import PictureError
from caviar_app.pictures.decoding import MAX_PIXELS, too_large

_POINTS_AN_INCH = 72
_LEAST_COVER = 0.5
_pdfium_lock = threading.Lock()  # PDFium must never be entered by two threads.


def is_pdf(start: bytes) -> bool:
    return start.lstrip().startswith(b"%PDF-")


def page_count(file: BinaryIO, name: str) -> int:
    with _document(file, name) as document:
        return len(document)


def read_page(file: BinaryIO, index: int, name: str) -> tuple[np.ndarray, tuple[float, float]]:
    """The samples and their resolution. A lone upright picture is taken as it is, since resampling would add grain."""
    import pypdfium2.raw

    with _document(file, name) as document, closing(document[index]) as page:
        images = list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        areas = [
            (right - left) * (top - bottom) for left, bottom, right, top in (image.get_bounds() for image in images)
        ]
        page_area = page.get_width() * page.get_height()
        if sum(areas) < _LEAST_COVER * page_area:
            raise PictureError(f"{name} holds no scan, only text or vector drawings.")
        image = images[int(np.argmax(areas))]
        (width, height), matrix = image.get_px_size(), image.get_matrix()
        across, down = (
            _POINTS_AN_INCH * width / np.hypot(matrix.a, matrix.b),
            _POINTS_AN_INCH * height / np.hypot(matrix.c, matrix.d),
        )
        if max(width * height, page_area * (across / _POINTS_AN_INCH) ** 2) > MAX_PIXELS:
            raise too_large(name)
        if len(images) == 1 and not image.level and matrix.b == matrix.c == 0 and min(matrix.a, matrix.d) > 0:
            bitmap, turns = image.get_bitmap(), page.get_rotation() // 90
        else:
            bitmap, turns, down = page.render(across / _POINTS_AN_INCH), 0, across
        values = np.atleast_3d(bitmap.to_numpy())
        values = np.rot90(values if values.shape[2] == 1 else values[..., 2::-1], -turns).copy()
        del bitmap  # PDFium frees it, so that must happen under the lock.
        return values, (float(across), float(down))


@contextmanager
def _document(file: BinaryIO, name: str) -> Iterator[Any]:
    import pypdfium2  # Slow to import.

    with _pdfium_lock:
        try:
            with closing(pypdfium2.PdfDocument(file)) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise PictureError(f"{name} is encrypted. Save a copy without the password.") from error
            raise PictureError(f"{name} is truncated or damaged ({str(error).rstrip('.')}).") from error

"""A file's header and pixels, upright, or the reason why there are none."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from caviar_app.errors import PictureError
from caviar_app.pictures.colour import to_eight_bits, to_srgb

MAX_PIXELS = 400_000_000
MAX_FILE_BYTES = 2_500_000_000

# Naming the formats keeps Pillow from handing a file to its other readers, Ghostscript among them.
_SUFFIXES = {
    "JPEG": ".jpg",
    "PNG": ".png",
    "TIFF": ".tif",
    "WEBP": ".webp",
    "BMP": ".bmp",
    "PPM": ".pnm",
    "HEIF": ".heic",
}
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_QUARTER_TURNS = (5, 6, 7, 8)

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # We refuse those ourselves.


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    suffix: str


def read_header(file: BinaryIO, name: str) -> Header:
    with opened(file, name) as image:
        width, height = image.size[::-1] if _orientation(image) in _QUARTER_TURNS else image.size
        # Phones' multi-picture JPEGs open as MPO.
        return Header(width, height, _SUFFIXES.get(image.format or "", ".jpg"))


def decode(file: BinaryIO, name: str, shrink: int, frame: int = 0) -> np.ndarray:
    """Upright sRGB pixels, `shrink` (a power of two) times smaller than the picture."""
    with opened(file, name) as source:
        if frame:
            source.seek(frame)
        orientation, full_width = _orientation(source), source.width
        profile = source.info.get("icc_profile")
        if source.format in ("JPEG", "MPO"):
            source.draft(None, (max(1, source.width // shrink), max(1, source.height // shrink)))
        source.load()
        remaining = max(1, round(shrink * source.width / full_width))
        image = to_eight_bits(source)
        if remaining > 1:
            image = image.reduce(remaining)
        image = to_srgb(image, profile if isinstance(profile, bytes) else None)
        if orientation in _UPRIGHT:
            image = image.transpose(_UPRIGHT[orientation])
        return np.asarray(image)


def too_large(name: str) -> PictureError:
    return PictureError(f"{name} is larger than the limit of {MAX_PIXELS // 10**6} megapixels.")


def _orientation(image: Image.Image) -> int:
    # Pillow turns a TIFF upright by itself, and libheif a HEIC.
    if image.format in ("TIFF", "HEIF"):
        return 1
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):
        return 1  # Mangled metadata does not spoil the pixels.


@contextmanager
def opened(file: BinaryIO, name: str) -> Iterator[Image.Image]:
    try:
        with Image.open(file, formats=list(_SUFFIXES)) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large(name)
            yield image
    except Image.DecompressionBombError as error:
        raise too_large(name) from error
    except UnidentifiedImageError as error:
        raise PictureError(
            f"{name} is not a picture, or its header is damaged (JPEG, PNG, TIFF, WebP, BMP, PGM and HEIC can be read)."
        ) from error
    except MemoryError as error:
        raise PictureError(f"{name} does not fit in this computer's memory.") from error
    # Pillow's readers and libheif report broken data in all of these ways.
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error) as error:
        raise PictureError(f"{name} is truncated or damaged ({str(error).strip()}).") from error

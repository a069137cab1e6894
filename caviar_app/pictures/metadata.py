"""When and where a photo was taken, as its camera wrote it."""

import io
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, BinaryIO, NamedTuple

from PIL.ExifTags import GPS, IFD, Base

from caviar_app.errors import PictureError
from caviar_app.pictures.decoding import opened

_TIMES = ((Base.DateTimeOriginal, Base.OffsetTimeOriginal), (Base.DateTimeDigitized, Base.OffsetTimeDigitized))


class Capture(NamedTuple):
    taken: str | None = None  # ISO 8601, with a zone only where the camera gave one
    latitude: float | None = None
    longitude: float | None = None


def capture_of(content: bytes | BinaryIO) -> Capture:
    """Whatever is missing or mangled is None."""
    with suppress(PictureError), opened(io.BytesIO(content) if isinstance(content, bytes) else content, "") as image:
        exif = image.getexif()
        return Capture(_taken(exif.get_ifd(IFD.Exif)), *_place(exif.get_ifd(IFD.GPSInfo)))
    return Capture()


def _taken(tags: Mapping[int, Any]) -> str | None:
    for time, zone in _TIMES:
        with suppress(ValueError, TypeError, OverflowError):  # A camera whose clock was never set writes zeros.
            numbers: list[Any] = [*map(int, re.findall("[0-9]+", str(tags.get(time)))[:6])]
            offset = re.match(r"[+-](0\d|1[0-4]):[0-5]\d", str(tags.get(zone)))
            if len(numbers) == 3:
                return datetime(*numbers).date().isoformat()
            return datetime(*numbers).isoformat() + (offset[0] if offset else "")
    return None


def _place(tags: Mapping[int, Any]) -> tuple[float | None, float | None]:
    with suppress(KeyError, ValueError, TypeError, ZeroDivisionError):
        latitude = _degrees(tags[GPS.GPSLatitude], tags[GPS.GPSLatitudeRef], "NS")
        longitude = _degrees(tags[GPS.GPSLongitude], tags[GPS.GPSLongitudeRef], "EW")
        # A receiver with no fix writes 0, 0, or calls its measurement void.
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude) and tags.get(GPS.GPSStatus) != "V":
            return latitude, longitude
    return None, None


def _degrees(parts: Any, side: object, sides: str) -> float:
    size = sum(float(part) / 60**place for place, part in enumerate(parts))
    return round(-size if sides.index(str(side).strip("\0 ").upper()[:1] or "?") else size, 7)

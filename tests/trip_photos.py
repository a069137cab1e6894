"""A folder of drawn flowers, as a camera would have left it."""

from datetime import datetime, timedelta

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from tests.support import drawn


def write_trip(folder, counts, draw=drawn):
    """Each species is met ten minutes after the last, and photographed every twenty seconds."""
    folder.mkdir()
    for stop, (species, count) in enumerate(counts.items()):
        for number in range(count):
            taken, exif = datetime(2026, 6, 14, 9) + timedelta(minutes=10 * stop, seconds=20 * number), Image.Exif()
            exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
            exif.get_ifd(IFD.GPSInfo).update(
                {
                    GPS.GPSLatitudeRef: "N",
                    GPS.GPSLatitude: (46, 30, 0),
                    GPS.GPSLongitudeRef: "E",
                    GPS.GPSLongitude: (11, 48, 0),
                }
            )
            Image.fromarray(draw(species, number)).save(folder / f"{species} {number}.jpg", quality=95, exif=exif)
    return folder

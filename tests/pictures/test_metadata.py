import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD, Base

from caviar_app.pictures.metadata import capture_of
from tests.support import photo


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ((51.5, -0.125), (51.5, -0.125)),
        ((-33.25, 18.5), (-33.25, 18.5)),
        ((0, 0), (None, None)),
        ((91, 0), (None, None)),
    ],
)
def test_a_place_has_its_signs_and_no_fix_is_no_place(place, expected):
    assert capture_of(photo("Snow daisy", 0, place))[1:] == expected


@pytest.mark.parametrize(
    ("written", "zone", "expected"),
    [
        ("2026:05:17 23:30:00", None, "2026-05-17T23:30:00"),
        ("2026:05:17 23:30:00", "-08:00", "2026-05-17T23:30:00-08:00"),
        ("2026-05-17T23:30:00", "   :  ", "2026-05-17T23:30:00"),
        ("2026:05:17   :  :  ", None, "2026-05-17"),
        ("0000:00:00 00:00:00", None, None),
        ("    :  :     :  :  ", None, None),
    ],
)
def test_the_time_is_kept_as_it_was_written(written, zone, expected):
    exif, file = Image.Exif(), io.BytesIO()
    exif.get_ifd(IFD.Exif).update({Base.DateTimeOriginal: written} | ({Base.OffsetTimeOriginal: zone} if zone else {}))
    Image.new("RGB", (8, 8)).save(file, "JPEG", exif=exif)
    assert capture_of(file.getvalue()).taken == expected


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", range(3, 13))
def test_a_hemisphere_that_is_not_text_is_no_place(kind):
    content, entry = photo("Snow daisy", 0), b"\0\1\0%c\0\0\0\2N"
    assert entry % 2 in content
    assert capture_of(content.replace(entry % 2, entry % kind))[1:] == (None, None)


@pytest.mark.filterwarnings("ignore")
@given(st.integers(30, 220), st.binary(min_size=1, max_size=4))
def test_mangled_metadata_is_only_missing(at, junk):
    content = photo("Snow daisy", 0)
    _, latitude, longitude = capture_of(content[:at] + junk + content[at + len(junk) :])
    assert (latitude, longitude) == (None, None) or (abs(latitude) <= 90 and abs(longitude) <= 180)

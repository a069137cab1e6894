import contextlib
import io
import os
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from caviar_app.errors import PictureError
from caviar_app.pictures import Box, expand_folders, labelled_pictures, load_picture
from tests.support import drawn

FLOWER = drawn("Coral cup", 0)[20:180]


def saved(image, kind, **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


def test_every_public_test_picture_opens_at_its_size(shared):
    paths = [path for path in (shared / "data/formats").rglob("*.*") if path.suffix not in (".pdf", ".txt")]
    assert len(paths) == 58
    for path in paths:
        picture = load_picture(path)
        assert picture.detail().shape == (picture.height, picture.width, 3), path
        assert picture.preview.dtype == np.uint8


@pytest.mark.parametrize("pattern", ["exif_orientation/Landscape_{}.jpg", "pillow/g4_orientation_{}.tif"])
def test_all_eight_orientations_agree(shared, pattern):
    upright, *others = (
        load_picture(shared / "data/formats" / pattern.format(number)).preview for number in range(1, 9)
    )
    assert all(difference(other, upright) < 5 for other in others)


@pytest.mark.parametrize("name", ["hopper.Lab.tif", "hopper_bigtiff.tif", "hopper_lzw.tif", "hopper.iccprofile.tif"])
def test_tiff_varieties_match_the_plain_file(shared, name):
    folder = shared / "data/formats/pillow"
    assert difference(load_picture(folder / name).preview, load_picture(folder / "hopper.tif").preview) < 6


def test_a_rotated_heic_is_turned_once(shared):
    picture = load_picture(shared / "data/formats/heic/arrow.heic")
    assert (picture.width, picture.height) == (3024, 4032)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_in_every_format(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    marked = Image.fromarray(FLOWER)
    marked.info["exif"] = exif.tobytes()
    expected = np.asarray(ImageOps.exif_transpose(marked))
    picture = load_picture(saved(FLOWER, kind, exif=exif.tobytes()))
    assert (picture.height, picture.width) == expected.shape[:2]
    assert difference(picture.preview, expected) < 5


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("RGB", "BMP"), ("RGBA", "PNG"), ("P", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF")],
)
def test_colour_modes_give_the_plain_picture(mode, kind):
    image = Image.fromarray(FLOWER)
    assert (
        difference(
            load_picture(saved(image.quantize() if mode == "P" else image.convert(mode), kind)).preview,
            FLOWER,
        )
        < 4
    )


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bit_grey_is_scaled_by_depth(kind):
    grey = FLOWER[..., 1]
    assert difference(load_picture(saved(grey.astype(np.uint16) * 257, kind)).preview[..., 0], grey) == 0


def test_colour_goes_through_the_profile():
    # sRGB's own profile with its red and green primaries exchanged.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exchanged = profile.replace(b"rXYZ", b"####").replace(b"gXYZ", b"rXYZ").replace(b"####", b"gXYZ")
    content = saved(np.ascontiguousarray(FLOWER[..., [1, 0, 2]]), "PNG", icc_profile=exchanged)
    assert difference(load_picture(content).preview, FLOWER) < 1


def test_transparency_lies_on_white():
    assert load_picture(saved(Image.new("RGBA", (4, 4), (200, 0, 0, 0)), "PNG")).preview.min() == 255


def test_content_counts_and_not_the_name(tmp_path):
    path = tmp_path / "花 ü.JPG"
    path.write_bytes(saved(FLOWER, "PNG"))
    picture = load_picture(str(path))
    assert (picture.suffix, picture.id) == (".png", load_picture(path.read_bytes()).id)


def test_a_large_rotated_jpeg_keeps_full_size_coordinates():
    pixels = np.zeros((3001, 4999, 3), np.uint8)
    pixels[100:140, 4000:4040] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = load_picture(saved(pixels, "JPEG", exif=exif.tobytes()))
    assert max(picture.preview.shape) < 2400
    assert picture.sample(Box(3001 - 138, 4002, 36, 36), 36, 36).min() > 200


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Dear botanist", "is not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n", "is not a picture"),
    ]
    + [(saved(FLOWER, kind)[:-900], "truncated or damaged") for kind in ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM")],
    ids=range(9),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "bad.jpg").write_bytes(content)
    with pytest.raises(PictureError, match=rf"bad\.jpg.*{cause}"):
        load_picture(tmp_path / "bad.jpg")


def test_what_is_no_readable_file_is_refused(tmp_path):
    for source in (tmp_path / "gone.jpg", tmp_path, np.zeros((4, 4)), np.zeros((0, 4, 3), np.uint8)):
        with pytest.raises(PictureError):
            load_picture(source)


@pytest.mark.parametrize("side", [20_001, 60_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    content = bytearray(saved(FLOWER, "PNG"))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(PictureError, match="400 megapixels"):
        load_picture(bytes(content))


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM"]),
    st.integers(0, 150),
    st.binary(min_size=1, max_size=2),
)
def test_a_mangled_header_gives_a_picture_or_a_picture_error(kind, place, junk):
    content = saved(FLOWER[:24, :24], kind)
    with contextlib.suppress(PictureError):
        assert load_picture(content[:place] + junk + content[place + len(junk) :]).preview.shape[2] == 3


def test_an_array_is_copied():
    frame = FLOWER.copy()
    picture = load_picture(frame)
    frame[:] = 0
    assert (load_picture(picture.file_bytes()).preview == FLOWER).all()


def test_folders_skip_litter_and_sort_as_people_do(tmp_path):
    litter = [
        "a/Thumbs.db",
        "a/.DS_Store",
        "a/._1.jpg",
        "a/1.xmp",
        "__MACOSX/a/1.jpg",
        "kept/gallery.sqlite",
        "kept/pictures/x.jpg",
    ]
    for name in ["a/10.JPG", "a/2.jpg", "a/more/3.png", "loose.jpg", *litter]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    if os.name == "posix":
        (tmp_path / "a/loop").symlink_to(tmp_path)
    found = [(path.name, label) for path, label in labelled_pictures(tmp_path)]
    assert found == [("2.jpg", "a"), ("10.JPG", "a"), ("3.png", "a"), ("loose.jpg", None)]


def test_a_folder_without_pictures_is_reported(tmp_path):
    assert expand_folders([tmp_path]) == ([], [f"The folder {tmp_path} has no pictures in it."])

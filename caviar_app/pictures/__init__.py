"""Files to pixels."""

from caviar_app.pictures.decoding import MAX_FILE_BYTES, MAX_PIXELS
from caviar_app.pictures.folders import PICTURE_SUFFIXES, labelled_pictures, pictures_in
from caviar_app.pictures.picture import Box, Picture, PictureSource, load_picture, load_thumbnail

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_PIXELS",
    "PICTURE_SUFFIXES",
    "Box",
    "Picture",
    "PictureSource",
    "labelled_pictures",
    "load_picture",
    "load_thumbnail",
    "pictures_in",
]

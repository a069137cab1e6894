"""`caviar booth`."""

from caviar_app.cli.arguments import GalleryPath


def booth(gallery: GalleryPath) -> None:
    raise NotImplementedError

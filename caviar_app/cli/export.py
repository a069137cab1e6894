"""`caviar export`."""

from caviar_app.cli.arguments import GalleryPath


def export(gallery: GalleryPath) -> None:
    raise NotImplementedError

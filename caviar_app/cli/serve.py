"""`caviar serve`."""

from caviar_app.cli.arguments import GalleryPath


def serve(gallery: GalleryPath) -> None:
    raise NotImplementedError

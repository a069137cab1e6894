"""Problems that the user can mend. Any other exception is our bug."""

from collections.abc import Sequence


class CaviarError(Exception):
    """Carries a message that is fit to show to the user as it is."""


class PictureError(CaviarError):
    """A file cannot be read as a picture."""


class GalleryError(CaviarError):
    """A gallery cannot be opened or written."""


class GalleryBusyError(GalleryError):
    """Another writer has the gallery. It can still be opened read-only."""


class GalleryReadOnlyError(GalleryError):
    """The gallery can be looked at, but not changed."""


class PackError(CaviarError):
    """A pack is refused."""


class LabelConflictError(CaviarError):
    """The same thing in the same picture is already in the gallery under another name."""

    def __init__(self, picture: str, existing_label: str, others: Sequence[str] = ()) -> None:
        """`others` are the other people who gave it that name."""
        source = f", on the word of {' and '.join(others)}" if others else ""
        super().__init__(f"{picture} is already in the gallery as “{existing_label}”{source}.")
        self.existing_label, self.others = existing_label, others


class NotEnrolledError(CaviarError):
    """A picture needs a person before it can be a reference."""


class DownloadError(CaviarError):
    """Something that had to be fetched did not arrive whole."""


class CancelledError(CaviarError):
    """Raised by a progress callback to stop the work that reports to it."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")

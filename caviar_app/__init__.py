"""CAVIAR: recognising things together with a person."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from caviar_app.errors import CaviarError

if TYPE_CHECKING:
    from caviar_app.recognition import Candidate, Examination, Page, Recognizer

__all__ = ["Candidate", "CaviarError", "Examination", "Page", "Recognizer"]


def __getattr__(name: str) -> Any:
    # Imported on demand, so that `caviar --help` does not wait for OpenCV.
    if name in __all__:
        return getattr(import_module("caviar_app.recognition"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

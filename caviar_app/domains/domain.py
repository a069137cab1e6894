"""What the loop asks of a domain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from caviar_app.domains.model import Mark, Model
from caviar_app.pictures import Picture
from caviar_app.progress import Progress
from caviar_app.ranking import Ranker
from caviar_app.ranking.confidence import Prior


@dataclass(frozen=True)
class Words:
    """The domain's nouns, for the window and the reports."""

    thing: str
    model: str
    label: str
    labels: str


@dataclass(frozen=True)
class Fit:
    model: Model
    problem: str | None = None  # Why `model` is only a default to move.


@dataclass(frozen=True, eq=False)
class Description:
    vector: np.ndarray  # of length one
    measurements: Mapping[str, float]
    view: np.ndarray  # RGB: what the machine sees through the model


class Domain(Protocol):
    """Registered in the entry-point group `caviar.domains`, and held to tests/domains/test_conformance.py."""

    words: ClassVar[Words]
    feature_kinds: ClassVar[tuple[str, ...]]  # the default first
    enrols_defaults: ClassVar[bool]  # Whether a picture in which nothing was found can be a reference.
    rankers: ClassVar[tuple[type[Ranker], ...]]  # the default first

    extractor: str  # Changes whenever the vectors do.
    dimensions: int
    lesson_extractor: str
    lesson_dimensions: int

    @property
    def prior(self) -> Prior: ...

    def __init__(self, features: str) -> None:
        """Must be quick: slow loading belongs in `prepare`."""

    def prepare(self, progress: Progress) -> None:
        """Fetch and load whatever the other methods need. They do so themselves, silently, if it is not called."""

    def fit(self, picture: Picture, marks: Sequence[Mark], habits: Any) -> Fit:
        """Fit to the thing that `marks` mean, or else to the most prominent. `habits` is from `learn`, or None."""

    def describe(self, picture: Picture, model: Any, guided: bool) -> Description:
        """Once a person has `guided` the model, nothing outside it may count."""

    def lesson(self, picture: Picture, corrected: Any, drawn: bool) -> np.ndarray:
        """What one correction has to teach. It was `drawn` by hand, or else only pointed at."""

    def learn(self, lessons: np.ndarray) -> Any:
        """Habits for `fit`, from all of a gallery's lessons, oldest first."""

    def restore(self, stored: Mapping[str, Any]) -> Model:
        """The inverse of `Model.to_json`."""

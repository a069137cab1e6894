"""The flower domain."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from caviar_app.domains import Description, Domain, Fit, Mark, Words
from caviar_app.domains.flower import classic
from caviar_app.domains.flower.cutout import cut_out
from caviar_app.domains.flower.finder import Finder, Scope
from caviar_app.domains.flower.habits import Habits, learn_habits, lesson_size, take_lesson
from caviar_app.domains.flower.outliner import load_outliner
from caviar_app.domains.flower.rose import Rose
from caviar_app.networks import dinov2
from caviar_app.networks.dinov2_shape import WIDTH
from caviar_app.pictures import Picture
from caviar_app.places import RESOURCES
from caviar_app.progress import Progress
from caviar_app.ranking import unit
from caviar_app.ranking.confidence import Prior

_NO_FLOWER = "No flower found. Click on one, or move the circle onto it."


class FlowerDomain(Domain):
    words = Words(thing="flower", model="curve", label="species", labels="species")
    feature_kinds = ("deep", "classic")
    enrols_defaults = True
    takes_marks = True

    def __init__(self, features: str) -> None:
        self._features, self._deep = features, features == "deep"
        self._finder = Finder(features)
        self.extractor = f"flower-deep.1/{dinov2.VERSION}" if self._deep else "flower-classic.1"
        self.dimensions = WIDTH if self._deep else classic.DIMENSIONS
        self.lesson_extractor = f"{self.extractor}/lesson.1"
        self.lesson_dimensions = lesson_size(features)

    @cached_property
    def prior(self) -> Prior:
        return Prior.load(RESOURCES / f"flower_prior_{self._features}.json")

    def prepare(self, progress: Progress) -> None:
        load_outliner(self._features)
        if self._deep:
            dinov2.load(progress)

    def fit(self, picture: Picture, marks: Sequence[Mark], habits: Habits | None) -> Fit:
        scope = Scope.FLOWER
        if not marks:
            seed = self._finder.most_prominent(
                picture, habits.liking.of(self._finder.whole(picture)) if habits else None
            )
            if seed is None:
                radius = 0.35 * min(picture.width, picture.height)
                return Fit(
                    Rose(*picture.box.centre, radius, radius).within(picture.width, picture.height),
                    _NO_FLOWER,
                )
            marks, scope = [seed], habits.scope if habits else scope
        rose = self._finder.outline(picture, marks, scope)
        # Several marks say where this curve must lie, and outrank how the operator usually draws.
        if habits and len(marks) == 1:
            rose = habits.redrawn(rose, scope)
        return Fit(rose.within(picture.width, picture.height))

    def describe(self, picture: Picture, model: Rose, guided: bool) -> Description:
        cutout = cut_out(picture, model)
        measurements = classic.measure(model, cutout.pixels, cutout.inside)
        if not self._deep:
            return Description(classic.classic_vector(measurements), measurements, cutout.as_seen())
        vector = unit(dinov2.load()(cutout.pixels, cutout.shown)[0])
        whole = None if guided else self._finder.whole(picture).summary
        if whole is not None:
            # Until a person has pointed, the whole plant counts too, unless other kinds of flower share the picture.
            vector = unit(vector + 3 * self._finder.kinship(picture, model) ** 4 * unit(whole))
        return Description(vector, measurements, cutout.as_seen())

    def lesson(self, picture: Picture, corrected: Rose, drawn: bool) -> np.ndarray:
        return take_lesson(self._finder, picture, corrected, drawn)

    def learn(self, lessons: np.ndarray) -> Habits:
        return learn_habits(lessons)

    def restore(self, stored: Mapping[str, Any]) -> Rose:
        return Rose(**stored)

"""A report's parts, which the window and the HTML file each draw in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from caviar_app.evaluation.statistics import Share


@dataclass(frozen=True)
class Figure:
    title: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, float]]
    guide: bool = False  # A dashed line to compare with, and no measurement.

    @property
    def has_dots(self) -> bool:
        return not self.guide and len(self.points) <= 20


@dataclass(frozen=True)
class Axis:
    title: str
    percent: bool = False


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    series: list[Series]

    def ticks(self, axis: int) -> list[tuple[float, str]]:
        """Round values that span the data along x (0) or y (1), with their labels."""
        percent = (self.x, self.y)[axis].percent
        values = [point[axis] * (100 if percent else 1) for series in self.series for point in series.points]
        low, high = min(values), max(values)
        if high - low < 2:
            low, high = (high - 2, high) if high > 2 else (0, 2)
        steps = (factor * 10**power for power in range(12) for factor in (1, 2, 5))
        step = next(step for step in steps if (high - low) / step <= 5)
        marks = range(int(np.floor(low / step + 1e-9)) * step, int(np.ceil(high / step - 1e-9)) * step + 1, step)
        return [(mark / 100, f"{mark}%") if percent else (mark, f"{mark:,}") for mark in marks]


@dataclass(frozen=True, eq=False)
class Pair:
    caption: str
    labels: tuple[str, str]
    pictures: tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    plot: Plot | None = None
    table: list[list[str]] = field(default_factory=list)  # the header first
    pairs: list[Pair] = field(default_factory=list)

    @property
    def is_wide(self) -> bool:
        return bool(self.pairs) or (bool(self.table) and len(self.table[0]) > 4)


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    figures: list[Figure]
    sections: list[Section]


def percent(share: Share | float | None) -> str:
    value = share.value if isinstance(share, Share) else share
    return "\N{EN DASH}" if value is None else f"{100 * value:.1f}%"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"

"""Shares with their intervals, and how well probabilities match outcomes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

_Z = 1.96
_BINS = 10


@dataclass(frozen=True)
class Share:
    """With Wilson's 95% interval."""

    value: float
    low: float
    high: float
    count: int

    def __float__(self) -> float:
        return self.value

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> Self | None:
        listed = list(outcomes)
        if not listed:
            return None
        count, value = len(listed), float(sum(listed) / len(listed))
        centre, scale = value + _Z**2 / (2 * count), 1 + _Z**2 / count
        reach = _Z * math.sqrt(value * (1 - value) / count + _Z**2 / (4 * count**2))
        return cls(
            value,
            max(0.0, min(value, (centre - reach) / scale)),
            min(1.0, max(value, (centre + reach) / scale)),
            count,
        )


@dataclass(frozen=True)
class ReliabilityBin:
    claimed: float
    right: float
    count: int


def reliability(probabilities: np.ndarray, right: np.ndarray) -> list[ReliabilityBin]:
    places = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    members = [places == place for place in np.unique(places)]
    return [
        ReliabilityBin(float(probabilities[held].mean()), float(right[held].mean()), int(held.sum()))
        for held in members
    ]


def calibration_error(bins: list[ReliabilityBin]) -> float:
    """The expected gap between the probability claimed and the share that was right."""
    return sum(held.count * abs(held.claimed - held.right) for held in bins) / sum(held.count for held in bins)


def miss_against_false_accept(right: np.ndarray, strangers: np.ndarray) -> list[tuple[float, float]]:
    """(strangers accepted, known missed) as the threshold falls. `right` is 0 where the first answer was wrong."""
    ordered = np.sort(strangers)[::-1]
    places = np.unique(np.geomspace(1, len(ordered), 50).astype(int)) - 1
    return [(float((ordered > bar).mean()), float((right <= bar).mean())) for bar in ordered[places]]


def error_against_rejection(probabilities: np.ndarray, right: np.ndarray) -> list[tuple[float, float]]:
    """(share rejected, error among the rest), as the least sure answers are rejected first."""
    wrong = ~right[np.argsort(-probabilities, kind="stable")]
    kept = np.unique(np.linspace(1, len(wrong), 60).round().astype(int))[::-1]
    return [(1 - count / len(wrong), float(wrong[:count].mean())) for count in kept.tolist()]

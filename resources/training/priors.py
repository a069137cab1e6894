"""Fitting a prior's calibrations to trials."""

import json
from dataclasses import asdict

import numpy as np
from scipy.optimize import minimize

from caviar_app.places import RESOURCES
from caviar_app.ranking.confidence import CLUE_COUNT, Calibration
from caviar_app.ranking.trials import Trial
from caviar_app.ranking.tuning import surprise


def fitted(trials: list[Trial]) -> Calibration:
    def calibration(numbers: np.ndarray) -> Calibration:
        return Calibration(tuple(numbers[:CLUE_COUNT].round(9).tolist()), tuple(numbers[CLUE_COUNT:].round(9).tolist()))

    cost = surprise(trials)
    spread = np.median([trial.evidence.scores[0] - trial.evidence.scores[1] for trial in trials if trial.as_stranger])
    start = np.array([*[0.0] * CLUE_COUNT, -np.log(spread), 0, 0])
    return calibration(
        minimize(lambda numbers: cost(calibration(numbers)), start, options={"eps": 1e-5, "gtol": 0.05}).x
    )


def save_prior(file: str, trials: dict[str, list[Trial]], unrelated: float, duplicate: float) -> None:
    """`trials` is by the ranker's name."""
    calibrations = {name: asdict(fitted(each)) for name, each in trials.items()}
    prior = {"unrelated": unrelated, "duplicate": duplicate, "calibrations": calibrations}
    (RESOURCES / file).write_text(json.dumps(prior, indent=1) + "\n", encoding="utf-8")

"""Identifying pictures in the terminal."""

import json
from pathlib import Path

from caviar_app.cli.overlay import save_overlay
from caviar_app.cli.terminal import plain, progress_bar, tell
from caviar_app.errors import CaviarError
from caviar_app.pictures import expand_folders
from caviar_app.recognition import Examination, Recognizer
from caviar_app.recognition.batches import read_ahead
from caviar_app.recognition.wording import chance, verdict


def identify_all(
    recognizer: Recognizer,
    pictures: list[Path],
    top: int = 3,
    at: tuple[float, float] | None = None,
    as_json: bool = False,
    overlay: Path | None = None,
) -> bool:
    """Whether every picture could be done."""
    paths, problems = expand_folders(pictures)
    for problem in problems:
        tell(problem)
    all_done = not problems
    with progress_bar() as progress:
        recognizer.prepare(progress)
        for path, loading in zip(paths, read_ahead(paths, "Identifying", progress), strict=True):
            try:
                exam = recognizer.examine(loading.result())
                exam = recognizer.point_at(exam, *at) if at else exam
                print(
                    _json_line(path, exam, top) if as_json else plain(_text(path, exam, top, recognizer)),
                    flush=True,
                )
                if overlay:
                    save_overlay(exam, overlay, top)
            except CaviarError as error:
                tell(located(path, str(error)))
                all_done = False
    return all_done


def located(path: Path, problem: str) -> str:
    """Messages name the file alone, which in a tree of folders is not enough."""
    return problem if path.parent == Path() else f"{problem} (in {path.parent})"


def _json_line(path: Path, exam: Examination, top: int) -> str:
    candidates = [
        {"label": candidate.label, "score": candidate.score, "probability": candidate.probability}
        for candidate in exam.candidates[:top]
    ]
    return json.dumps(
        {
            "picture": str(path),
            "model": exam.model.to_json(),
            "measurements": exam.measurements,
            "candidates": candidates,
            "decision": exam.decision,
            "problem": exam.problem,
        },
        allow_nan=False,
    )


def _text(path: Path, exam: Examination, top: int, recognizer: Recognizer) -> str:
    headline, _ = verdict(exam, recognizer.domain.words)
    rows = [(candidate.probability, candidate.label) for candidate in exam.candidates[:top]]
    lines = [
        f"  {chance(probability):>4}  {name}"
        for probability, name in (*rows, (exam.none_probability, "(not in the gallery)"))
    ]
    return "\n".join([f"{path}: {headline}", *lines])

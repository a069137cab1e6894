"""An examination in plain words, the same in every front end."""

from caviar_app.domains import Words
from caviar_app.recognition.examination import Examination


def chance(probability: float) -> str:
    """Never 0% or 100%, which the machine cannot know."""
    return ">99%" if probability >= 0.995 else "<1%" if probability < 0.005 else f"{probability:.0%}"


def verdict(exam: Examination, words: Words) -> tuple[str, str]:
    """A headline, and what to do about it."""
    if exam.problem:
        return f"No {words.thing} found", exam.problem
    if not exam.candidates:
        return "The gallery is empty", f"Type a name to start the first {words.label}."
    if exam.decision == "accept":
        return "Confident", "Check the first candidate, and confirm it."
    if exam.decision == "review":
        return "Needs your eye", f"Compare the candidates, or adjust the {words.model}."
    return (
        "Probably not in this gallery",
        f"Adjust the {words.model}, give a new name, or choose none of these.",
    )

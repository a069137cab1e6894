"""Which names to offer, for a ranking and whatever has been typed."""

from collections.abc import Sequence
from functools import lru_cache

from caviar_app.errors import CaviarError
from caviar_app.gallery import Label, label_key, tidy_label
from caviar_app.gui.cards import Choice
from caviar_app.recognition import Candidate
from caviar_app.recognition.examination import LEADERS

_key = lru_cache(maxsize=2**16)(label_key)


def offered(candidates: Sequence[Candidate], labels: Sequence[Label], typed: str, noun: str) -> list[Choice]:
    """The ranked names that match, and then the unranked. A name that is new is always on the first page."""
    ranked = [Choice(each.label, each.label_id, each.scientific_name, each.probability) for each in candidates]
    wanted = _key(typed)
    if ranked and not wanted:
        return ranked
    known = {choice.label_id for choice in ranked}
    everything = ranked + [
        Choice(label.name, label.id, label.scientific_name) for label in labels if label.id not in known
    ]
    found = [
        choice
        for choice in everything
        if all(word in _key(f"{choice.name} {choice.detail}") for word in wanted.split())
    ]
    found.sort(key=lambda choice: (_key(choice.name) != wanted, _key(choice.detail) != wanted or not wanted))
    if not (found and _key(found[0].name) == wanted):
        try:
            found.insert(LEADERS - 1, Choice(tidy_label(typed), None, f"A new {noun}"))
        except CaviarError:  # Nothing has been typed.
            return found
    return found

"""A trip's groups and photos in plain words."""

from datetime import datetime

from caviar_app.domains import Words
from caviar_app.recognition.trip.board import Board
from caviar_app.recognition.trip.grouping import Group
from caviar_app.recognition.trip.hand import Hand
from caviar_app.recognition.trip.photo import Photo

_TITLES = {"alike": "Unnamed", "doubtful": "One by one", "skipped": "Skipped", "all": "All photos"}


def title(group: Group, board: Board) -> str:
    label = board.labels.get(group.label_id or "")
    return label.name if label else _TITLES.get(group.kind, "Unnamed")


def section(group: Group, board: Board) -> str:
    return {"likely": "Leads" if board.gives_leads else "Likely", "alike": "Alike"}.get(group.kind, "The rest")


def verdict(hand: Hand, words: Words) -> tuple[str, str, str]:
    """A headline, what to do about it, and the headline's tone."""
    board, kind, name = hand.board, hand.group.kind, title(hand.group, hand.board)
    if kind == "likely" and board.gives_leads:
        return (
            f"Leads to {name}",
            f"A lead is not an identification. Tick each {words.thing} that you judge to match.",
            "",
        )
    if kind == "likely":
        extra = " The doubtful (?) count only if ticked."
        has_doubtful = any(photo.id in hand.group.doubtful for photo in hand.photos)
        return name, "Click any photo that does not belong." + extra * has_doubtful, "accept"
    if kind == "alike" and board.gives_leads:
        return "Alike, with no clear lead", f"Tick those that you judge to be one {words.label}, and name them.", ""
    if kind == "alike":
        headline = "Alike, and probably new" if hand.odds.decision == "unknown" else "Alike, but which?"
        return headline, "Click any photo that does not belong, and name the rest once.", "review"
    if kind == "skipped":
        return name, "Tick some to name them, or to put them back.", ""
    if kind == "all":
        return name, f"In the order taken. Tick the photos of one {words.thing} to identify them together.", ""
    photos = [board.photos.get(photo.id, photo) for photo in hand.photos]
    if all(photo.problem for photo in photos):
        return str(photos[0].problem).partition(". ")[0], f"Open the photo to place the {words.model}.", "review"
    if hand.odds.decision == "unknown":
        was_taken_out = any(board.marks[photo.id].ruled_out for photo in photos if photo.id in board.marks)
        headline = "Taken out of a group" if was_taken_out else words.unknown[0]
        return headline, f"Choose or type a name, or open the photo to correct the {words.model}.", ""
    headline, advice = getattr(words, hand.odds.decision)
    return headline, advice, hand.odds.decision


def when(photo: Photo, brief: bool = False) -> str:
    """As the camera wrote it, in no time zone."""
    if not photo.taken:
        return ""
    taken = datetime.fromisoformat(photo.taken)
    return f"{taken.day} {taken:%b}" + f" {taken.year}" * (not brief) + f", {taken:%H:%M}" * bool(photo.time)


def details(photo: Photo, board: Board) -> str:
    facts = [photo.name, when(photo), "has a place" * photo.has_place, board.named.get(photo.id) or photo.problem]
    return "  ·  ".join(filter(None, facts))

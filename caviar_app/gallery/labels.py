"""When two names are one label."""

import unicodedata

from caviar_app.errors import CaviarError

LONGEST_LABEL = 200


def tidy_label(name: str) -> str:
    """The name as it is shown: composed, on one line, with single spaces."""
    printable = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in name)
    tidy = " ".join(unicodedata.normalize("NFC", printable).split())
    if not label_key(tidy):
        raise CaviarError("A name cannot be empty.")
    if len(tidy) > LONGEST_LABEL:
        raise CaviarError(f"A name can have at most {LONGEST_LABEL} characters; this one has {len(tidy)}.")
    return tidy


def label_key(name: str) -> str:
    """Equal for names that differ only in case, Unicode form, spacing or the kind of apostrophe."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return " ".join(visible.replace("_", " ").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())

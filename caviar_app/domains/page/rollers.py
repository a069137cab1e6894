"""Which of a printer's rollers repeats at a banding's period."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from caviar_app.errors import CaviarError
from caviar_app.tables import read_table

Roller = tuple[str, float]  # a name, and a circumference in millimetres

_COLUMNS = {
    "name": ("roller", "name", "part", "component"),
    "size": ("circumference", "circ", "repeat", "period", "diameter"),
}
_MILLIMETRES = {
    "mm": 1,
    "millimetres": 1,
    "millimeters": 1,
    "cm": 10,
    "in": 25.4,
    "inch": 25.4,
    "inches": 25.4,
    '"': 25.4,
}
_TOLERANCE = 0.03
_LONGEST = 3000  # millimetres


def read_rollers(path: Path) -> list[Roller]:
    """Sizes are millimetres unless the cell or its heading says otherwise."""
    rollers = []
    for row in read_table(path, _COLUMNS):
        if not row.cells["size"] and (not row.cells["name"] or row.cells["name"].startswith("#")):
            continue
        size, unit = row.number("size")
        unit = unit or next(
            (word for word in reversed(re.findall(r'[a-z]+|"', row.headings["size"])) if word in _MILLIMETRES), "mm"
        )
        if unit not in _MILLIMETRES:
            raise CaviarError(f"{row.place}: the unit “{unit}” is not mm, cm or in.")
        circumference = size * _MILLIMETRES[unit] * (math.pi if "diameter" in row.headings["size"] else 1)
        if not row.cells["name"] or not 0 < circumference <= _LONGEST:
            raise CaviarError(f"{row.place}: a roller needs a name, and a circumference from 0 to {_LONGEST} mm.")
        rollers.append((row.cells["name"], circumference))
    if not rollers:
        raise CaviarError(f"{path.name} lists no rollers.")
    return rollers


def roller_for(period: float, rollers: Sequence[Roller]) -> str | None:
    """Every roller that fits is named, the closest first. Failing any, one that would band twice a turn."""
    for times, remark in ((1, ""), (2, " (twice a turn)")):
        misfits = sorted((abs(times * period / circumference - 1), name) for name, circumference in rollers)
        if fitting := [name for misfit, name in misfits if misfit <= _TOLERANCE]:
            return " or ".join(fitting) + remark
    return None

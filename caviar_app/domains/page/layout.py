"""The page's visible model: tint areas, and the defects in them."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from caviar_app.domains.model import Control, Handle, Part
from caviar_app.domains.page.descreen import MM_AN_INCH
from caviar_app.errors import CaviarError
from caviar_app.pictures import Box

# The default floor for listing each kind, and its unit.
FLOORS = {
    "banding": (0.2, "L* amplitude"),
    "streak": (1.0, "L*"),
    "pinhole": (0.3, "mm across"),
    "spot": (0.3, "mm across"),
    "mottle": (0.4, "L* rms"),
    "grain": (0.4, "L* rms"),
}
KINDS = tuple(FLOORS)
AREA = "tint area"
LEAST_DPI, MOST_DPI = 140, 1300
MOST_AREAS, MOST_DEFECTS = 2000, 300
_SMALLEST_AREA_MM = 2
_CORNERS = {"top left": (0, 0), "top right": (1, 0), "bottom right": (1, 1), "bottom left": (0, 1)}
_ADDED_SEVERITY = 2.0


@dataclass(frozen=True)
class Defect:
    kind: str
    box: Box
    severity: float  # in multiples of the kind's default floor
    period_mm: float | None = None
    roller: str | None = None  # that fits the period

    @property
    def strength(self) -> str:
        floor, unit = FLOORS[self.kind]
        repeat = f", every {self.period_mm:.2f} mm" if self.period_mm else ""
        return f"{self.severity * floor:.2f} {unit}{repeat}" + (f": {self.roller}" if self.roller else "")


@dataclass(frozen=True)
class Layout:
    """An area is a box that is turned by `skew` (radians) about its own centre. A defect's box is upright."""

    areas: tuple[Box, ...]
    defects: tuple[Defect, ...] = ()
    dpi: float | None = None
    skew: float = 0.0
    dismissed: tuple[Defect, ...] = ()  # as scanner dust

    @property
    def per_mm(self) -> float:
        return (self.dpi or 300) / MM_AN_INCH

    def corners(self, area: Box) -> np.ndarray:
        shares = np.array([*_CORNERS.values()]) - 0.5
        return (shares * area[2:]) @ self._turn() + area.centre

    def outlines(self) -> list[np.ndarray]:
        return [self.corners(area) for area in self.areas]

    def bounds(self) -> Box:
        return Box.around(np.vstack(self.outlines())) if self.areas else Box(0, 0, 1, 1)

    def parts(self) -> list[Part]:
        def size(area: Box) -> str:
            return f"{area.width / self.per_mm:.0f} x {area.height / self.per_mm:.0f} mm"

        defects = [
            Part(f"d{index}", each.kind, each.strength, each.box, KINDS) for index, each in enumerate(self.defects)
        ]
        return defects + [Part(f"a{index}", AREA, size(area), area) for index, area in enumerate(self.areas)]

    def handles(self) -> list[Handle]:
        handles = []
        for part in self.parts():
            corners = self.corners(part.box) if part.kind == AREA else part.box.corners()
            handles.append(
                Handle(f"{part.key} centre", f"Move the {part.kind}", *part.box.centre, "move", part=part.key)
            )
            handles += [
                Handle(f"{part.key} {name}", name.capitalize(), x, y, "size", part=part.key)
                for name, (x, y) in zip(_CORNERS, corners.tolist(), strict=True)
            ]
        return handles

    def dragged(self, key: str, x: float, y: float) -> Self:
        part, _, corner = key.partition(" ")
        index, is_area = int(part[1:]), part[0] == "a"
        box, turn = (self.areas[index], self._turn()) if is_area else (self.defects[index].box, np.eye(2))
        centre, size = np.array([x, y]), np.array(box[2:])
        if corner != "centre":
            opposite = ((0.5 - np.array(_CORNERS[corner])) * size) @ turn + box.centre
            centre, size = (centre + opposite) / 2, np.abs((centre - opposite) @ turn.T)
        moved = Box(*(centre - size / 2).tolist(), *size.tolist())
        if is_area:
            return replace(self, areas=_with(self.areas, index, moved))
        return replace(self, defects=_with(self.defects, index, replace(self.defects[index], box=moved)))

    def with_part(self, kind: str, box: Box) -> Self:
        if kind == AREA:
            return replace(self, areas=(*self.areas, box))
        return replace(self, defects=(*self.defects, Defect(kind, box, _ADDED_SEVERITY)))

    def without_part(self, key: str) -> Self:
        index = int(key[1:])
        if key[0] == "a":
            return replace(self, areas=_with(self.areas, index))
        return replace(self, defects=_with(self.defects, index), dismissed=(*self.dismissed, self.defects[index]))

    def with_kind(self, key: str, kind: str) -> Self:
        index = int(key[1:])
        renamed = replace(self.defects[index], kind=kind)
        renamed = renamed if kind == "banding" else replace(renamed, period_mm=None, roller=None)
        return replace(self, defects=_with(self.defects, index, renamed))

    def controls(self) -> list[Control]:
        return []

    def adjusted(self, key: str, value: int) -> Self:
        raise KeyError(key)

    def within(self, width: int, height: int) -> Self:
        if len(self.areas) > MOST_AREAS or len(self.defects) > 2 * MOST_DEFECTS:
            raise CaviarError(f"A page can have {MOST_AREAS:,} areas and {2 * MOST_DEFECTS} defects at most.")
        if self.dpi is not None and not LEAST_DPI <= self.dpi <= MOST_DPI:
            raise CaviarError(f"A scan's resolution must be 150 to 1200 dpi, not {self.dpi:g}.")
        numbers = [self.skew, *(value for area in self.areas for value in area)]
        found = (*self.defects, *self.dismissed)
        numbers += [value for each in found for value in (*each.box, each.severity, each.period_mm or 0)]
        if not np.isfinite(numbers).all() or any(each.kind not in KINDS or each.severity < 0 for each in found):
            raise CaviarError(f"Boxes and severities must be finite numbers, and a kind one of {', '.join(KINDS)}.")

        def held(box: Box, least: float) -> Box:
            x, y, across, down = map(float, box)
            return Box(x, y, max(across, least), max(down, least)).moved_inside(Box(0.0, 0.0, width, height))

        areas = tuple(held(area, _SMALLEST_AREA_MM * self.per_mm) for area in self.areas)
        defects = tuple(replace(each, box=held(each.box, 1.0)) for each in self.defects)
        return replace(self, areas=areas, defects=defects, dismissed=tuple(self.dismissed))

    def to_json(self) -> dict[str, Any]:
        def listed(defects: tuple[Defect, ...]) -> list[dict[str, Any]]:
            return [asdict(each) | {"box": list(each.box)} for each in defects]

        plain = {"areas": [list(area) for area in self.areas], "dpi": self.dpi, "skew": self.skew}
        return plain | {"defects": listed(self.defects), "dismissed": listed(self.dismissed)}

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        def listed(key: str) -> tuple[Defect, ...]:
            return tuple(Defect(**each | {"box": Box(*each["box"])}) for each in stored[key])

        return cls(
            tuple(Box(*area) for area in stored["areas"]),
            listed("defects"),
            stored["dpi"],
            stored["skew"],
            listed("dismissed"),
        )

    def _turn(self) -> np.ndarray:
        return np.array([[math.cos(self.skew), math.sin(self.skew)], [-math.sin(self.skew), math.cos(self.skew)]])


def _with(items: tuple[Any, ...], index: int, *replacement: Any) -> tuple[Any, ...]:
    return (*items[:index], *replacement, *items[index + 1 :])

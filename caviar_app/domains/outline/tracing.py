"""From a detailed edge to an outline through a few points."""

from collections.abc import Sequence

import cv2
import numpy as np

from caviar_app.domains.model import Mark
from caviar_app.domains.outline import geometry, regions
from caviar_app.domains.outline.contour import FEWEST_POINTS, MOST_POINTS, Contour
from caviar_app.domains.outline.regions import Raster
from caviar_app.pictures import Box

_FEWEST, _MOST = 12, 40  # points, unless a person wants more or fewer
_TOLERANCE = 0.012  # of the thing's length
_SIDE = 320


def around(*polygons: np.ndarray, side: int = _SIDE) -> Raster:
    """With room for them to grow."""
    bounds = Box.around(np.vstack(polygons))
    return Raster.of(bounds.square(1.5 * max(*bounds[2:], 1)), side)


def traced(edge: np.ndarray, count: int | None = None, marks: Sequence[Mark] = ()) -> Contour:
    """Gaps that are too many for the points to follow, as between a daisy's petals, are bridged unless marked."""
    tolerance = _TOLERANCE * float(np.ptp(edge, axis=0).max())
    raster, whole = around(edge), edge
    for radius in (3, 6, 12, 24):
        if len(cv2.approxPolyDP(edge.astype(np.float32), 1.5 * tolerance, True)) <= max(count or 0, _MOST):
            break
        bridged = raster.edge(regions.closed(raster.mask(whole), radius))
        if any(geometry.holds(bridged, x, y) for x, y, inside in marks if not inside):
            break
        edge = bridged
    if count is None:
        return Contour.through(geometry.thinned(edge, _FEWEST, _MOST, tolerance))
    count = min(max(count, FEWEST_POINTS), MOST_POINTS)
    return Contour.through(geometry.thinned(edge, count, count, tolerance / 2))

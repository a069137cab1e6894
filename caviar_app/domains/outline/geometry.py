"""Closed curves through points. All arrays are N x 2, and the last point joins the first."""

import cv2
import numpy as np

_ROUND_TURN, _SHARP_TURN = np.radians([62, 88])  # Between these, a point turns from a bend into a corner.


def following(points: np.ndarray) -> np.ndarray:
    return np.concatenate([points[1:], points[:1]])


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def area(polygon: np.ndarray) -> float:
    centred = polygon - polygon[0]
    return abs(float(_cross(centred, following(centred)).sum())) / 2


def holds(polygon: np.ndarray, x: float, y: float) -> bool:
    return cv2.pointPolygonTest(polygon.astype(np.float32), (float(x), float(y)), False) >= 0


def spans(points: np.ndarray, steps: int, straight: np.ndarray | bool = False) -> np.ndarray:
    """A cubic from each point to the next, N x (steps + 1) x 2. Gentle turns are smooth, and sharp ones corners."""
    ends = following(points)
    chords = lengths(ends - points)[:, None] + 1e-9
    leaving = (ends - points) / chords
    arriving, before = np.roll(leaving, 1, axis=0), np.roll(chords, 1, axis=0)
    turns = np.arccos((leaving * arriving).sum(axis=1, keepdims=True).clip(-1, 1))
    corner = ((turns - _ROUND_TURN) / (_SHARP_TURN - _ROUND_TURN)).clip(0, 1)
    # A long span pulls the tangent its own way, so that a straight side stays straight into a tight bend.
    tangents = leaving * chords + arriving * before
    tangents /= lengths(tangents)[:, None] + 1e-9
    flat = np.asarray(straight)[..., None]
    starting, ending = (
        (tangent + np.maximum(sharpness, flat) * (leaving - tangent)) * chords / 3
        for tangent, sharpness in ((tangents, corner), (following(tangents), following(corner)))
    )
    t = np.linspace(0, 1, steps + 1)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return weights @ np.stack([points, points + starting, ends - ending, ends], axis=1)


def smooth_line(points: np.ndarray, steps: int) -> np.ndarray:
    """`steps` places to a point. Spans that would bulge across each other are drawn straight."""
    straight = np.zeros(len(points), bool)
    while True:
        line = spans(points, steps, straight)[:, :-1].reshape(-1, 2)
        guilty = crossings(line).ravel() // steps
        if straight[guilty].all():
            return line
        straight[guilty] = True


def crossings(polygon: np.ndarray) -> np.ndarray:
    """The pairs of sides that cross, the lower number first."""
    ends = following(polygon)
    low, high = np.minimum(polygon, ends).T, np.maximum(polygon, ends).T
    near = (low[0, :, None] <= high[0]) & (low[1, :, None] <= high[1])
    one, other = np.nonzero(np.triu(near & near.T, 2))

    def parts(side: np.ndarray, across: np.ndarray) -> np.ndarray:
        way = ends[side] - polygon[side]
        return _cross(way, polygon[across] - polygon[side]) * _cross(way, ends[across] - polygon[side]) < -1e-9

    return np.column_stack([one, other])[parts(one, other) & parts(other, one)]


def untangled(points: np.ndarray) -> np.ndarray:
    """The same points in an order that does not cross itself. Each step shortens the way round, so they end."""
    points = points.copy()
    while len(pairs := crossings(points)):
        first, last = pairs[0] + 1
        points[first:last] = points[first:last][::-1]
    return points


def distances(places: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """From each place to an open line of its own. `lines` is N x M x 2."""
    # As complex numbers, and with the line's sides first, this is several times as fast.
    corners = np.moveaxis(lines[..., 0] + 1j * lines[..., 1], -1, 0).copy()
    ways, offsets = np.diff(corners, axis=0), places[:, 0] + 1j * places[:, 1] - corners[:-1]
    along = ((offsets * ways.conj()).real / ((ways * ways.conj()).real + 1e-12)).clip(0, 1)
    return np.abs(offsets - along * ways).min(axis=0)


def evenly(polygon: np.ndarray, count: int) -> np.ndarray:
    """So many places at equal steps along it."""
    closed = np.vstack([polygon, polygon[:1]])
    way = np.concatenate([[0], lengths(np.diff(closed, axis=0)).cumsum()])
    places = np.linspace(0, way[-1], count, endpoint=False)
    return np.column_stack([np.interp(places, way, axis) for axis in closed.T])


def thinned(edge: np.ndarray, fewest: int, most: int, tolerance: float = 0) -> np.ndarray:
    """The few places of a detailed edge whose curve stays within `tolerance` of it, or else the best `most`."""
    edge = np.roll(edge, -lengths(edge - edge.mean(axis=0)).argmax(), axis=0)
    chosen = np.unique([0, lengths(edge - edge[0]).argmax()])
    while len(chosen) < min(most, len(edge)):
        misses, owners = _misses(edge, chosen)
        if misses.max() <= tolerance and len(chosen) >= fewest:
            break
        if misses.max() > tolerance:
            new = int(misses.argmax())
        else:
            longest = np.flatnonzero(owners == np.bincount(owners).argmax())
            new = longest[len(longest) // 2]
        chosen = np.sort(np.append(chosen, new))
    for reach in (5, 2):
        chosen = _eased(edge, chosen, reach)
    return edge[chosen]


def middle(polygon: np.ndarray) -> np.ndarray:
    """A place well inside, even of a crescent: the centroid if it is deep enough, or else the deepest of a grid."""
    corner, size = polygon.min(axis=0), max(float(np.ptp(polygon, axis=0).max()), 1e-9)
    shape = ((polygon - corner) / size).round(5).astype(np.float32)
    mask = cv2.fillPoly(np.zeros((66, 66), np.uint8), [np.round(shape * 63 + 1).astype(np.int32)], 1)
    depth, moments = cv2.distanceTransform(mask, cv2.DIST_L2, 3), cv2.moments(shape)
    place = (np.array(divmod(int(depth.argmax()), 66))[::-1] - 1) / 63
    if moments["m00"]:
        centroid = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        if 63 * cv2.pointPolygonTest(shape, centroid.tolist(), True) > 0.4 * depth.max():
            place = centroid
    return corner + size * place


def _misses(edge: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each place of the edge is from its span of the curve, and which span that is."""
    owners = (np.searchsorted(chosen, np.arange(len(edge)), "right") - 1) % len(chosen)
    misses = distances(edge, spans(edge[chosen], 4)[owners])
    misses[chosen] = -1
    return misses, owners


def _eased(edge: np.ndarray, chosen: np.ndarray, reach: int) -> np.ndarray:
    """Points slide along the edge where that helps their two spans. Every third tries at once."""

    def costs(trial: np.ndarray) -> np.ndarray:
        misses, owners = _misses(edge, trial)
        each = np.bincount(owners, misses.clip(0) ** 2, len(trial))
        return each + np.roll(each, 1)

    cost = costs(chosen)
    for phase in range(3):
        for step in (reach, -reach):
            room = (chosen + step > np.roll(chosen, 1)) & (chosen + step < np.append(chosen[1:], len(edge)))
            tried = room & (np.arange(len(chosen)) % 3 == phase)
            trial = chosen + step * (tried & (costs(chosen + step * tried) < cost))
            if (trial != chosen).any() and (new := costs(trial)).sum() < cost.sum():
                chosen, cost = trial, new
    return chosen


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]

"""Finding the edge of the most prominent thing, or of the one that a person marks."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from caviar_app.domains.edges import spot
from caviar_app.domains.model import Mark
from caviar_app.domains.outline import regions
from caviar_app.domains.outline.contour import Contour
from caviar_app.domains.outline.geometry import middle
from caviar_app.domains.outline.patches import Patches
from caviar_app.domains.outline.regions import Raster
from caviar_app.domains.view import GRID, View
from caviar_app.networks import dinov2
from caviar_app.pictures import Box, Picture

_ROUGH_SIDE, _FINE_SIDE = 128, 224
_PATCH = _ROUGH_SIDE / GRID  # in rough pixels
_SMALL_IN_VIEW = 0.2  # A thing that spans less of the view than this is looked at more closely.
_CLOSEST_PIXELS = 64
_MARK_RADIUS = 4  # in fine pixels
_CLEAR_LIKING = 0.7  # log odds
_GROW = 1.5
_CORE = 2.0
_FG = 14
_FC = 14
_R1 = 2
_R2 = 1


class Finder:
    def __init__(self, features: str) -> None:
        self._deep = features == "deep"
        self._wholes: WeakKeyDictionary[Picture, Patches] = WeakKeyDictionary()

    def whole(self, picture: Picture) -> Patches:
        if picture not in self._wholes:
            self._wholes[picture] = self._look(picture, picture.box)
        return self._wholes[picture]

    def most_prominent(self, picture: Picture, liking: np.ndarray | None = None) -> np.ndarray | None:
        """A rough edge of what is largest and most central. `liking` is log odds for it, one a patch."""
        patches = self.whole(picture)
        if liking is not None:
            favour = cv2.GaussianBlur(liking * (0.5 + 0.5 * patches.figure), (0, 0), 1)
            if favour.max() > _CLEAR_LIKING:
                row, column = divmod(int((favour * _centrality(favour.shape) ** 0.3).argmax()), favour.shape[1])
                return self.at(picture, Mark(*patches.view.to_picture(column + 0.5, row + 0.5, favour.shape)))
        raster, found = _pieces(patches.view, patches.figure)
        if not found:
            return None
        weights = _centrality(found[0].shape)
        edge = raster.edge(max(found, key=lambda piece: weights[piece].sum()))
        return self._closer(picture, edge, Mark(*middle(edge)))

    def at(self, picture: Picture, mark: Mark) -> np.ndarray:
        """A rough edge of the thing at this point."""
        edge, is_clear = _thing(self.whole(picture), mark)
        return self._closer(picture, edge, mark, needed=not is_clear)

    def exact(
        self, picture: Picture, rough: np.ndarray, marks: Sequence[Mark] = (), bias: np.ndarray | None = None
    ) -> np.ndarray:
        """The edge, cut again at a finer scale. It takes in or leaves out `marks`, and the patches of `bias` > 1 or < -1."""
        edges = [rough]
        for mark in marks:
            if mark.inside and all(
                cv2.pointPolygonTest(edge.astype(np.float32), mark[:2], False) < 0 for edge in edges
            ):
                edge, is_clear = _thing(self.whole(picture), mark)
                edges.append(edge if is_clear else np.array([mark[:2]]))
        bounds = Box.around(np.vstack([*edges, *(mark[:2] for mark in marks if mark.inside)]))
        room = (0.12 if bias is None or bias.max() <= 1 else 0.5) * max(*bounds[2:], 8)
        frame = Box(bounds.x - room, bounds.y - room, bounds.width + 2 * room, bounds.height + 2 * room)
        raster = Raster.of(frame.clipped_to(picture.box), _FINE_SIDE)
        pixels, guess = raster.pixels(picture), np.any([raster.mask(edge) for edge in edges], axis=0)
        kept, struck = _marked(raster, pixels, guess, marks, middle(rough))
        if bias is not None:
            leaning = raster.resampled(bias, picture.box)
            guess |= leaning > 1
            if (guess & (leaning >= -1)).sum() > 0.25 * guess.sum():
                struck |= leaning < -1
        guess = (guess | kept) & ~struck
        depth = regions.depth(guess)
        found = regions.pieces(regions.cut(pixels, guess, (depth > -_FG) & ~struck, kept | (depth > _FC), _R2))
        if not found:
            return rough
        core = raster.mask(rough)
        mask = max(found, key=lambda piece: (piece & core).sum())
        for piece in found:
            if (piece & kept & ~mask).any():
                mask = regions.joined(mask, piece, 2 * _MARK_RADIUS)
        for hole in regions.pieces(struck & _spots(raster, [mark for mark in marks if not mark.inside])):
            if (ground := ~regions.pieces(mask)[0]).any():  # An outline has no holes, so a way is cut to each.
                mask = ~regions.joined(ground, (hole | struck), 2 * _MARK_RADIUS) | kept
        return raster.edge(mask) if mask.any() else rough

    def _closer(self, picture: Picture, edge: np.ndarray, mark: Mark, needed: bool = False) -> np.ndarray:
        span, size = max(picture.width, picture.height), float(np.ptp(edge, axis=0).max())
        if span < 2 * _CLOSEST_PIXELS or not (needed or size < _SMALL_IN_VIEW * span):
            return edge
        side = max(min(2.5 * size, span / 3), span / 8, _CLOSEST_PIXELS)
        box = Box(mark.x, mark.y, 0, 0).square(side).moved_inside(picture.box)
        closer, is_clear = _thing(self._look(picture, box), mark)
        return closer if is_clear and np.ptp(closer, axis=0).max() < 0.9 * side else edge

    def _look(self, picture: Picture, box: Box) -> Patches:
        return Patches(View(picture, box, dinov2.load() if self._deep else None, _ROUGH_SIDE))


def _pieces(view: View, chosen: np.ndarray) -> tuple[Raster, list[np.ndarray]]:
    """The separate things in a set of patches."""
    raster = Raster(view.box, *view.fine.shape[1::-1])
    guess = cv2.resize(chosen.astype(np.float32), raster[1:]) > 0.45
    depth = regions.depth(guess)
    return raster, regions.pieces(regions.cut(view.fine, guess, depth > -_GROW * _PATCH, depth > _CORE * _PATCH, _R1))


def _thing(patches: Patches, mark: Mark) -> tuple[np.ndarray, bool]:
    """The edge of what is at the mark, and whether that stands out clearly."""
    view = patches.view
    chosen, is_clear = patches.thing_at(*Raster(view.box, view.columns, view.rows).cell(mark))
    # A click between two lobes, or just beside the edge, means the thing all the same.
    for candidates, clear in ((chosen, True),) if is_clear else ((patches.figure, True), (chosen, False)):
        raster, found = _pieces(view, candidates)
        cell = raster.cell(mark)
        gaps = [-regions.depth(piece)[cell] for piece in found]
        for gap, index in sorted(zip(gaps, range(len(found)), strict=True)):
            if found[index].sum() > 8 and (gap < 0.5 * _PATCH or regions.hull(found[index])[cell]):
                return raster.edge(found[index]), clear
    return Contour.circle(mark.x, mark.y, max(view.box[2:]) / 10).outline(), False


def _marked(
    raster: Raster, pixels: np.ndarray, guess: np.ndarray, marks: Sequence[Mark], centre: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What the marks say must be inside, and what must not. A mark that puts the guess right speaks for its like."""
    inside, outside = ([mark for mark in marks if mark.inside is side] for side in (True, False))
    kept, struck = _spots(raster, inside), _spots(raster, outside)
    depth = regions.depth(guess)
    if (struck & guess).any():
        rivals = kept | _spots(raster, [Mark(*centre)]) & ~struck
        struck |= regions.claimed(pixels, struck & guess, rivals) & ~kept if rivals.any() else False
    if (missed := kept & (depth < 0)).any() and (far := depth < 2 * depth[missed].min() - _MARK_RADIUS).any():
        kept |= regions.claimed(pixels, missed, far | struck) & ~struck & (depth < _MARK_RADIUS)
    return kept & ~struck, struck


def _spots(raster: Raster, marks: Sequence[Mark]) -> np.ndarray:
    spots = np.zeros((raster.height, raster.width), np.uint8)
    for mark in marks:
        if Box(mark.x, mark.y, 0, 0).moved_inside(raster.box)[:2] == mark[:2]:
            cv2.circle(spots, raster.cell(mark)[::-1], _MARK_RADIUS, 1, cv2.FILLED)
    return spots > 0


def _centrality(shape: tuple[int, ...]) -> np.ndarray:
    return spot(shape, Mark(shape[1] / 2, shape[0] / 2), 0.3 * max(shape))

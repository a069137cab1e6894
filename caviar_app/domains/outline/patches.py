"""Which patches of a view belong together. Nothing here is trained, so it favours no kind of thing.

Patches are the nodes of a graph, joined by how alike they look. The ground is where a random walk soon reaches the
view's rim, and a thing is a set of patches that a walk from inside it is slow to leave.
"""

from functools import cached_property

import cv2
import numpy as np

from caviar_app.domains.view import PIXELS_A_PATCH, View
from caviar_app.ranking import unit

_STAYING = 0.95  # the chance that a walk takes another step
_COLOUR_STEP = 8.0  # in OpenCV's CIELAB
_SMALLEST_THING = 6  # patches
_CLEAN_CUT = 0.08
_NO_CUT = 0.35
_PLAIN_RIM = 0.9
_NEW_COLOUR = 0.93
_POWER = 3
_MIX = 0.0
_LUM = 0.5
_RIM = 0.0
_Q = 0.85
_FR = 0.5


class Patches:
    def __init__(self, view: View) -> None:
        self.view, self.shape = view, (view.rows, view.columns)
        self._rim = np.pad(np.zeros(np.subtract(self.shape, 2), bool), 1, constant_values=True).ravel()
        colours = _colours(view)
        self._alike = colours @ colours.T

    @cached_property
    def figure(self) -> np.ndarray:
        """The patches that stand out from the ground."""
        familiar = np.quantile(self._alike[:, self._rim], _Q, axis=1).reshape(self.shape)
        plain = np.median(self._alike[np.ix_(self._rim, self._rim)]) > _PLAIN_RIM
        usual = np.median(familiar.ravel()[self._rim])
        new = familiar < min(_NEW_COLOUR * usual, usual - _FR * (usual - familiar.min()) * (not plain))
        if self.view.tokens is None or plain:
            return new
        order = np.argsort(self._reach @ (self._links.sum(axis=1) * self._rim), kind="stable")
        cuts = self._cuts(order)
        return self._first(order, int(cuts.argmin()) + 1) if cuts.min() < _NO_CUT else new

    def thing_at(self, row: int, column: int) -> tuple[np.ndarray, bool]:
        """The smallest set about this patch that parts cleanly from the rest, or else the figure that it lies in.

        Failing both, the set that parts best, and False.
        """
        in_figure = bool(self.figure[row, column])
        if in_figure and self.view.tokens is None:  # By colour alone, each stripe would be a thing.
            return self.figure, True
        order = np.argsort(-self._reach[np.ravel_multi_index((row, column), self.shape)], kind="stable")
        cuts = self._cuts(order)
        cuts[: _SMALLEST_THING - 1] = np.inf
        for last in np.flatnonzero(cuts < _CLEAN_CUT):
            if in_figure and last > 0.8 * self.figure.sum():
                break
            if cuts[last] <= cuts[last : round(1.3 * last) + 3].min():
                return self._first(order, last + 1), True
        return (self.figure, True) if in_figure else (self._first(order, int(cuts.argmin()) + 1), False)

    @cached_property
    def _links(self) -> np.ndarray:
        alike = self._alike
        if self.view.tokens is not None:
            tokens = unit(self.view.tokens)
            tokens = unit(tokens - tokens.mean(axis=0))
            alike = (tokens @ tokens.T).clip(0) * (1 - _MIX + _MIX * alike)
        links = alike**_POWER + np.float32(1e-5)
        np.fill_diagonal(links, 0)
        return links

    @cached_property
    def _reach(self) -> np.ndarray:
        """How much of a walk from each patch is spent on each other."""
        return np.linalg.inv(np.diag(self._links.sum(axis=1)) - _STAYING * self._links)

    def _cuts(self, order: np.ndarray) -> np.ndarray:
        """Shi and Malik's normalised cut between the first one, two, three... of these patches and the rest."""
        within = 2 * np.tril(self._links[np.ix_(order, order)]).sum(axis=1).cumsum(dtype=float)[:-1]
        volumes = self._links.sum(axis=1)[order].cumsum(dtype=float)
        inside, outside = volumes[:-1], volumes[-1] - volumes[:-1]
        rim = self._rim[order].cumsum()[:-1] / self._rim.sum()
        # What holds half of the rim is the ground.
        return np.where(rim < 0.5, (inside - within) * (1 / inside + 1 / outside) + _RIM * rim, np.inf)

    def _first(self, order: np.ndarray, count: int) -> np.ndarray:
        return (np.argsort(order) < count).reshape(self.shape)


def _colours(view: View) -> np.ndarray:
    """For each patch, a soft histogram over the colours that this view has. Lightness counts half, for shadows."""
    lab = cv2.cvtColor(view.small, cv2.COLOR_RGB2Lab).reshape(-1, 3) * np.array([_LUM, 1, 1], np.float32) / _COLOUR_STEP
    palette = np.unique(lab.round(), axis=0)
    gaps = (lab**2).sum(axis=1)[:, None] + (palette**2).sum(axis=1) - 2 * lab @ palette.T
    shares = np.exp(-gaps.clip(0, 30)).reshape(view.rows, PIXELS_A_PATCH, view.columns, PIXELS_A_PATCH, -1)
    return unit(np.sqrt(shares.sum(axis=(1, 3)).reshape(view.rows * view.columns, -1)))

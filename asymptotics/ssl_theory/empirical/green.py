"""Machines on a sparse graph, from the columns of its Green's function at the labelled rows."""

from dataclasses import dataclass

import numpy as np

from .._internal.arrays import Array
from .conjugate import conjugate_gradients
from .machines import MOST_LEFT_OUT, Machine
from .space import NO_COLUMNS

_DENSE_ROWS = 1200  # up to here a dense factorisation is the quicker
_MOST_FLOATS = 4 * 10**6  # of columns; for more, a solve for each set of labels is cheaper
_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Diffusion(Machine):
    """G = (αI − N)⁻¹ for N = D^(−½)WD^(−½), between the factors D^(−½); or, centered, (αI − PNP)⁻¹.

    With `clamped` the labelled rows keep their targets, and otherwise the targets are sources.
    """

    alpha: float
    is_centered: bool = False
    clamped: bool = True

    def _apply(self, values: Array) -> Array:
        """(αI − N) or (αI − PNP), times columns."""
        if not self.is_centered:
            image = self.space.normalised @ values
        else:
            image = self.space.normalised @ (values - values.mean(axis=0))
            image -= image.mean(axis=0)
        return np.subtract(self.alpha * values, image, out=image)

    @property
    def _scale(self) -> Array:
        return (
            np.ones((self.space.rows, 1))
            if self.is_centered
            else 1 / self.space.root_degrees[:, None]
        )

    @property
    def _shares(self) -> Array:
        """The weights of the mean that is taken from the scores: the degrees, or equal ones."""
        weights = self._scale[:, 0] ** -2
        return weights / weights.sum()

    def _spread(self, rows: Array, values: Array) -> Array:
        placed = np.zeros((self.space.rows, values.shape[1]))
        placed[rows] = values
        return placed

    def _green(self, rows: Array, sources: Array) -> Array:
        rhs = self._spread(rows, sources) * self._scale
        if self.space.step:
            self.space.step()
        if self.space.rows <= _DENSE_ROWS:
            return self._scale * np.linalg.solve(self._apply(np.eye(self.space.rows)), rhs)
        return self._scale * conjugate_gradients(self._apply, rhs, _TOLERANCE)

    def _columns(self, rows: Array, *, solve: bool) -> tuple[Array, Array] | None:
        """G's known columns, and where these rows are among them. They are found if `solve`."""
        key = self.alpha, self.is_centered
        known, columns = self.space.green.get(key, NO_COLUMNS)
        if not np.isin(rows, known).all():
            if not solve or len(rows) > MOST_LEFT_OUT or len(rows) * self.space.rows > _MOST_FLOATS:
                return None
            known = np.sort(rows)
            columns = self._green(known, np.eye(len(known)))
            self.space.green[key] = known, columns
        return columns, np.searchsorted(known, rows)

    def blocks(self, rows: Array) -> tuple[Array, Array] | None:
        if (found := self._columns(rows, solve=True)) is None:
            return None
        columns, index = found
        own = columns[np.ix_(rows, index)]
        return own - (self._shares @ columns)[index], own if self.clamped else np.eye(len(rows))

    def scores(self, rows: Array, targets: Array, at: Array | slice = slice(None)) -> Array:
        if found := self._columns(rows, solve=False):
            columns, index = found
            weights = np.zeros((columns.shape[1], targets.shape[1]))
            weights[index] = (
                np.linalg.solve(columns[np.ix_(rows, index)], targets) if self.clamped else targets
            )
            scores = columns @ weights
        elif self.clamped:
            free = 1 - self._spread(rows, np.ones((len(rows), 1)))
            fixed = self._spread(rows, targets) / self._scale
            if self.space.step:
                self.space.step()
            rest = conjugate_gradients(
                lambda v: self._apply(v) * free, -self._apply(fixed) * free, _TOLERANCE
            )
            scores = self._scale * (fixed + rest)
        else:
            scores = self._green(rows, targets)
        return scores[at] - self._shares @ scores

"""Machines on a sparse graph, from the columns of its Green's function at the labelled rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from .._internal.arrays import Array
from .lanczos import solve_shifted
from .machines import MOST_LEFT_OUT, Machine, centered
from .operators import Operator, block_operator, centered_operator, multiply
from .space import NO_COLUMNS

_DENSE_ROWS = 1200  # up to here a dense factorisation is the quicker
_MOST_FLOATS = 4 * 10**6  # of columns; for more, a solve for each set of labels is cheaper


@dataclass(frozen=True, eq=False)
class Diffusion(Machine):
    """G = (αI − N)⁻¹ for N = D^(−½)WD^(−½), between the factors D^(−½); or, centered, (αI − PNP)⁻¹.

    With `clamped` the labelled rows keep their targets, and otherwise the targets are sources.
    """

    alpha: float
    is_centered: bool = False
    clamped: bool = True
    tolerance: float = 1e-5

    def _operator(self, nodes: Array | None = None) -> Operator:
        """N or PNP, on some nodes or on all."""
        weights = self.space.normalised
        if self.is_centered:
            return centered_operator(weights, nodes)
        return partial(multiply, weights) if nodes is None else block_operator(weights, nodes)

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
        if self.space.rows <= min(_DENSE_ROWS, 20 * rhs.shape[1]):
            matrix = self.space.normalised.toarray()
            matrix = centered(centered(matrix).T) if self.is_centered else matrix
            return self._scale * np.linalg.solve(self.alpha * np.eye(len(matrix)) - matrix, rhs)
        return self._scale * solve_shifted(self._operator(), rhs.T, self.alpha, self.tolerance).T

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

    def cut_off(self, rows: Array) -> Array:
        parts = self.space.parts
        others = np.bincount(parts[rows], minlength=parts.max() + 1)[parts]
        others[rows] -= 1
        return np.flatnonzero(others == 0)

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
            free, scores = (
                np.delete(np.arange(self.space.rows), rows),
                self._spread(rows, targets) / self._scale,
            )
            if self.space.step:
                self.space.step()
            if len(free):
                rhs = self._operator()(scores.T)[:, free]
                scores[free] = solve_shifted(
                    self._operator(free), rhs, self.alpha, self.tolerance
                ).T
            scores *= self._scale
        else:
            scores = self._green(rows, targets)
        return scores[at] - self._shares @ scores

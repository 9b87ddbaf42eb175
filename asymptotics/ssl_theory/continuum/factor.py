"""Repeated direct solves of positive definite systems that share one sparsity pattern."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, cg, splu

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import lapack_outputs

_WIDEST_BAND = 300  # up to here a dense band beats a sparse factorisation
_DIAGONAL = 1 + 1e-12
_ROUGH_STEPS = 8  # about a third of the cost of a factorisation


class Pattern:
    """A matrix on the free nodes, given as a diagonal and one entry for each pair of nodes.

    Pairs may repeat, and those that touch a fixed node are dropped. `order` lists the free
    nodes in the order that solvers take and return them.
    """

    def __init__(self, first: Array, second: Array, free: Array) -> None:
        self.inner = np.flatnonzero(free[first] & free[second])
        first, second, n = first[self.inner], second[self.inner], len(free)
        links = sparse.csr_array((np.ones(len(first), dtype=bool), (first, second)), (n, n))
        order = csgraph.reverse_cuthill_mckee(links)
        self.order = order[free[order]]
        rank = np.zeros(n, dtype=np.int64)
        rank[self.order] = np.arange(len(self.order))
        self.low = np.minimum(rank[first], rank[second])
        self.high = np.maximum(rank[first], rank[second])
        self._places, self._is_first = np.arange(len(self.order), dtype=np.int32), True
        self.band = int((self.high - self.low).max(initial=0))
        check.require_memory(
            float(len(self.order)) * self.band,
            "Factorising this graph",
            "Use fewer points or fewer edges.",
        )

    def _scaled(self, diagonal: Array, entries: Array) -> tuple[Array, Array]:
        """The scale that gives a unit diagonal, and the other entries under it."""
        scale = 1 / np.sqrt(np.maximum(diagonal[self.order], 1e-300))
        return scale, entries[self.inner] * scale[self.low] * scale[self.high]

    def _factor(self, entries: Array) -> Callable[[Array], Array]:
        n = len(self.order)
        if self.band <= _WIDEST_BAND:
            width = self.band + 1
            band = np.bincount(self.low * self.band + self.high, entries, n * width)
            band = band.astype(float, copy=False).reshape(n, width).T
            band[0] = _DIAGONAL
            (factor,) = lapack_outputs(lapack.dpbtrf(band, lower=True, overwrite_ab=True))
            return lambda rhs: lapack_outputs(lapack.dpbtrs(factor, rhs, lower=True))[0]
        places, is_first = self._places, self._is_first
        ends = [places[self.low], places[self.high], places]
        values = np.concatenate([entries, entries, np.full(n, _DIAGONAL)])
        cells = np.concatenate(ends), np.concatenate([ends[1], ends[0], places])
        factor = splu(
            sparse.csc_array((values, cells), (n, n)),
            "MMD_AT_PLUS_A" if is_first else "NATURAL",
            diag_pivot_thresh=0,
            panel_size=8,
            options={"SymmetricMode": True},
        )
        if is_first:  # its order serves the later ones
            self._places, self._is_first = factor.perm_c.copy(), False
        order = np.argsort(places)
        return lambda rhs: factor.solve(rhs[order])[places]

    def factorise(self, diagonal: Array, entries: Array) -> Callable[[Array], Array]:
        """A direct solver for the matrix."""
        scale, entries = self._scaled(diagonal, entries)
        self._latest = solve = self._factor(entries)
        return lambda rhs: scale * solve(scale * rhs)

    def solve_roughly(self, diagonal: Array, entries: Array, rhs: Array) -> Array | None:
        """Two digits of the solution, if a few steps with the last factor can give them."""
        n, (scale, entries) = len(self.order), self._scaled(diagonal, entries)
        lower = sparse.coo_array((entries, (self.high, self.low)), (n, n))
        upper = lower.T
        matrix = LinearOperator(
            (n, n), lambda v: _DIAGONAL * v + lower @ v + upper @ v, dtype=float
        )
        inverse = LinearOperator((n, n), self._latest, dtype=float)
        found, failed = cg(matrix, scale * rhs, rtol=0.01, maxiter=_ROUGH_STEPS, M=inverse)
        return None if failed else scale * found


def laplacian_diagonal(first: Array, second: Array, weights: Array, n: int) -> Array:
    """The sum of the weights at each node."""
    return np.bincount(first, weights, n) + np.bincount(second, weights, n)

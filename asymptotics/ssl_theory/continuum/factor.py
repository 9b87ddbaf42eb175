"""Repeated direct solves of positive definite systems that share one sparsity pattern."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from .. import _checks as check
from .._arrays import Array
from ..errors import ConvergenceError

_WIDEST_BAND = 300  # up to here a dense band beats a sparse factorisation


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
        self.band = int((self.high - self.low).max(initial=0))
        check.require_memory(
            float(len(self.order)) * self.band,
            "Factorising this graph",
            "Use fewer points or fewer edges.",
        )

    def factorise(self, diagonal: Array, entries: Array) -> Callable[[Array], Array]:
        """A solver for the matrix, which is scaled to unit diagonal and shifted by 1e-12."""
        n, scale = len(self.order), 1 / np.sqrt(np.maximum(diagonal[self.order], 1e-300))
        entries = entries[self.inner] * scale[self.low] * scale[self.high]
        if self.band <= _WIDEST_BAND:
            width = self.band + 1
            band = np.bincount(self.low * self.band + self.high, entries, n * width)
            band = band.astype(float, copy=False).reshape(n, width).T
            band[0] = 1 + 1e-12
            factor, failed = lapack.dpbtrf(band, lower=True, overwrite_ab=True)
            if failed:
                raise ConvergenceError("The linear system is singular to rounding.")
            return lambda rhs: scale * lapack.dpbtrs(factor, scale * rhs, lower=True)[0]
        lower = sparse.csc_array((entries, (self.high, self.low)), (n, n))
        matrix = sparse.csc_array(lower + lower.T + (1 + 1e-12) * sparse.eye_array(n))
        lu = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        return lambda rhs: scale * lu.solve(scale * rhs)


def laplacian_diagonal(first: Array, second: Array, weights: Array, n: int) -> Array:
    """The sum of the weights at each node."""
    return np.bincount(first, weights, n) + np.bincount(second, weights, n)

"""Solve (αI − A)x = b for many α with one Lanczos run, and find A's top eigenpairs.

An operator takes and returns vectors as the rows of an array.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeAlias

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import blas, lapack
from scipy.sparse import linalg as sparse_linalg

from .._internal.arrays import Array
from .._internal.floats import lapack_outputs
from ..errors import ConvergenceError
from .graphs import Weights

Operator: TypeAlias = Callable[[Array], Array]
_KEPT_FLOATS = 2**26  # a longer basis is made again rather than stored
_BATCH = 16


def multiply(weights: Weights, rows: Array) -> Array:
    """Each row times a symmetric matrix."""
    if sparse.issparse(weights):
        if len(rows) <= 2:
            return np.array([weights @ row for row in rows])
        return np.ascontiguousarray((weights @ rows.T).T)
    if len(rows) <= 4:
        return np.array([blas.dsymv(1.0, weights.T, row) for row in rows])  # reads half the matrix
    return blas.dgemm(1.0, weights.T, rows.T).T


def centered_operator(weights: Weights, keep: Array | float = 1.0) -> Operator:
    """v ↦ PWPv on the nodes in `keep`, without forming Ŵ."""

    def apply(rows: Array) -> Array:
        image = multiply(weights, rows - rows.mean(axis=1, keepdims=True))
        image -= image.mean(axis=1, keepdims=True)
        image *= keep
        return image

    return apply


def top_eigenpairs(
    operator: Operator, n: int, count: int = 1, tolerance: float = 1e-8
) -> tuple[Array, Array]:
    """The largest eigenvalues, descending, and their eigenvectors as rows."""
    if n <= 40 or count > n // 20:
        values, vectors = linalg.eigh(operator(np.eye(n)), driver="evd")
        return values[::-1][:count], vectors.T[::-1][:count]
    rng = np.random.default_rng(0)
    values, vectors = _arpack(operator, rng.standard_normal(n), count, tolerance)

    def beyond(rows: Array) -> Array:
        """The operator with the known eigenvalues moved below the least of them."""
        return operator(rows) - (rows @ vectors.T * (values - values[-1] + drop)) @ vectors

    # One Krylov space holds one vector of a repeated eigenvalue, so look again for a missed one.
    for _ in range(count - 1):
        drop = np.abs(values).max()
        (value,), vector = _arpack(beyond, rng.standard_normal(n), 1, tolerance)
        if value <= values[-1] + 10 * tolerance * drop:
            break
        order = np.argsort(-np.append(values, value))[:count]
        values, vectors = np.append(values, value)[order], np.vstack([vectors, vector])[order]
    return values, vectors


def _arpack(operator: Operator, start: Array, count: int, tolerance: float) -> tuple[Array, Array]:
    n = len(start)
    # ARPACK's tolerance is relative to the eigenvalue; the shift keeps that away from zero.
    shift = 2 * linalg.norm(operator(start[None])) / linalg.norm(start) or 1.0
    shifted = sparse_linalg.LinearOperator(
        (n, n), lambda v: operator(v.reshape(1, n))[0] + shift * v.ravel(), dtype=float
    )
    try:
        values, vectors = sparse_linalg.eigsh(shifted, count, which="LA", v0=start, tol=tolerance)
    except sparse_linalg.ArpackError as error:
        raise ConvergenceError(f"The top eigenvalues were not found: {error}") from error
    return values[::-1] - shift, vectors.T[::-1]


class ShiftedSolver:
    """A Krylov basis for each row of `rhs`, good for every α from `lowest` upward.

    `lowest` must lie above the spectrum. Residuals only shrink as α grows.
    """

    def __init__(
        self,
        operator: Operator,
        rhs: Array,
        lowest: float,
        tolerance: float,
        most_steps: int | None = None,
    ) -> None:
        self.operator, self.rhs, self.norms = operator, rhs, linalg.norm(rhs, axis=1)
        self.lengths = np.zeros(len(rhs), dtype=int)
        self.basis: list[Array] | None = []
        entries, residuals = [], (self.norms > 0).astype(float)
        pivots, below = np.ones(len(rhs)), np.zeros(len(rhs))
        for vectors, diagonal, beyond in islice(
            self._steps(), most_steps or 1000 + 20 * rhs.shape[1]
        ):
            active = residuals > tolerance
            self.lengths += active
            entries.append((diagonal, beyond))
            if self.basis is not None:
                self.basis.append(vectors)
                self.basis = self.basis if len(entries) * rhs.size < _KEPT_FLOATS else None
            # The pivots of αI − T give the conjugate-gradient residuals at no cost.
            pivots = np.where(active, lowest - diagonal - below**2 / pivots, 1.0)
            if pivots.min() <= 0:
                break
            residuals, below = np.where(active, residuals * beyond / pivots, 0.0), beyond
            if residuals.max() <= tolerance:
                self.tridiagonals: Array = np.transpose(entries)
                return
        raise ConvergenceError(
            "The linear system is singular to rounding. Raise alpha, or use a better-connected "
            "graph."
        )

    def _steps(self) -> Iterator[tuple[Array, Array, Array]]:
        previous, step, length = np.zeros_like(self.rhs), self.rhs, self.norms
        while True:
            current = (
                step * np.divide(1, length, out=np.zeros_like(length), where=length > 0)[:, None]
            )
            step = np.ascontiguousarray(self.operator(current))
            diagonal, last, length = np.empty(len(step)), length, np.empty(len(step))
            for i, row in enumerate(step):  # in place, which spares every temporary
                blas.daxpy(previous[i], row, a=-last[i])
                diagonal[i] = blas.ddot(row, current[i])
                blas.daxpy(current[i], row, a=-diagonal[i])
                length[i] = blas.ddot(row, row) ** 0.5
            previous = current
            yield current, diagonal, length

    def coefficients(self, alpha: float) -> Array:
        """The solutions in their bases; these have the solutions' norms."""
        result = np.zeros((len(self.rhs), self.tridiagonals.shape[-1]))
        for row, (diagonal, beyond), m, norm in zip(
            result, self.tridiagonals, self.lengths, self.norms, strict=True
        ):
            row[0] = norm
            if m > 1:
                row[:m] = lapack_outputs(
                    lapack.dptsv(alpha - diagonal[:m], -beyond[: m - 1], row[:m])
                )[2]
            elif m == 1:
                row[0] /= alpha - diagonal[0]
        return result

    def solve(self, alphas: Array) -> Array:
        """Solutions of shape (alphas, right-hand sides, n)."""
        weights = np.stack([self.coefficients(alpha) for alpha in alphas], axis=1)
        vectors = iter(self.basis) if self.basis else (step[0] for step in self._steps())
        total = np.zeros((len(self.rhs), len(alphas), self.rhs.shape[1]))
        for start in range(0, weights.shape[-1], _BATCH):
            part = weights[..., start : start + _BATCH]
            batch = np.stack(list(islice(vectors, part.shape[-1])), axis=1)
            for out, a, b in zip(total, part, batch, strict=True):
                blas.dgemm(1.0, b.T, a.T, 1.0, out.T, overwrite_c=True)
        return total.swapaxes(0, 1)

"""A graph's matrices as functions that take and return vectors as rows, and top eigenpairs."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import blas
from scipy.sparse import linalg as sparse_linalg

from .._internal.arrays import Array
from ..errors import ConvergenceError
from .graphs import Weights

Operator: TypeAlias = Callable[[Array], Array]


def multiply(weights: Weights, rows: Array) -> Array:
    """Each row times a symmetric matrix."""
    if sparse.issparse(weights):
        return (weights @ rows.T).T
    if len(rows) <= 4:
        return np.array([blas.dsymv(1.0, weights.T, row) for row in rows])  # reads half the matrix
    return blas.dgemm(1.0, rows, weights.T)


def block_operator(weights: Weights, nodes: Array, scale: Array | None = None) -> Operator:
    """W's block on these nodes, between two factors `scale`. A dense W is not copied."""
    if not isinstance(weights, np.ndarray):
        block = weights[nodes][:, nodes]
        if scale is not None:
            block.data *= np.repeat(scale, np.diff(block.indptr)) * scale[block.indices]
        return lambda rows: multiply(block, rows)
    factor = 1.0 if scale is None else scale

    def apply(rows: Array) -> Array:
        padded = np.zeros((len(rows), len(weights)))
        padded[:, nodes] = rows * factor
        return multiply(weights, padded)[:, nodes] * factor

    return apply


def centered_operator(weights: Weights, nodes: Array | None = None) -> Operator:
    """The block of Ŵ = PWP on these nodes. Ŵ is W less a matrix of rank 2, and is never formed."""
    n = weights.shape[0]
    means = multiply(weights, np.full((1, n), 1 / n))[0]
    pair = np.array([np.ones(n), means - means.mean() / 2])[
        :, slice(None) if nodes is None else nodes
    ]
    left, right = np.asfortranarray(pair), np.asfortranarray(pair[::-1])
    plain = partial(multiply, weights) if nodes is None else block_operator(weights, nodes)

    def apply(rows: Array) -> Array:
        return blas.dgemm(
            -1.0,
            blas.dgemm(1.0, rows, left, trans_b=True),
            right,
            1.0,
            plain(rows),
            overwrite_c=True,
        )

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

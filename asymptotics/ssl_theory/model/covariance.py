"""Covariances, each held as a vector (its diagonal) or as a symmetric matrix."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from .._internal.arrays import Array, frozen
from .._internal.checks import real_array, require, require_memory
from ..errors import InputError

# Two entries typed with four digits can differ by this much of their scale.
_ROUNDING = 1e-3


def require_dense(p: int) -> None:
    """Refuse a dimension at which a matrix and its eigenvectors would not fit."""
    require_memory(
        6.0 * p * p,
        f"A dense {p:,} x {p:,} covariance",
        "Lower `p`, or give the covariance as a number or a diagonal.",
    )


def checked(name: str, value: ArrayLike, p: int) -> Array:
    """A private copy of a covariance, as a vector whenever it is diagonal."""
    array = real_array(name, value)
    if array.ndim > 2 or (array.ndim == 2 and array.shape[0] != array.shape[1]):
        raise InputError(
            f"`{name}` is not square: its shape is {array.shape}. "
            "Give a number, a diagonal or a square matrix."
        )
    if array.ndim and len(array) != p:
        raise InputError(f"`{name}` has size {len(array)}, but the means have size {p}.")
    variances = np.broadcast_to(diagonal(array), (p,))
    require(name, variances, variances >= 0, "be positive semi-definite, with no variance below 0")
    if array.ndim < 2 or np.count_nonzero(array) == np.count_nonzero(variances):
        return frozen(variances.copy())
    require_dense(p)
    return frozen(_symmetric_part(name, array))


def _symmetric_part(name: str, array: Array) -> Array:
    """Judge symmetry and definiteness on the scale of each coordinate, not of the largest."""
    variances = diagonal(array)
    floor = max(0.01 * float(np.median(variances)), 1e-12 * variances.max(), 1e-200)
    scales = np.maximum(variances, floor)
    if np.array_equal(array, array.T):
        symmetric = array.copy()
    else:
        symmetric = (array + array.T) / 2
        gaps = np.abs(array - symmetric) / np.sqrt(scales) / np.sqrt(scales)[:, None]
        i, j = np.unravel_index(gaps.argmax(), gaps.shape)
        if 2 * gaps[i, j] > _ROUNDING:
            raise InputError(
                f"`{name}` is not symmetric: row {i + 1}, column {j + 1} holds {array[i, j]:.6g}, "
                f"and row {j + 1}, column {i + 1} holds {array[j, i]:.6g}."
            )
    # Independent rounding errors move an eigenvalue by about their size times √p.
    lifted = symmetric.copy()
    lifted[np.diag_indices_from(lifted)] += _ROUNDING * np.sqrt(len(array)) * scales
    if lapack.dpotrf(lifted.T, lower=True, clean=False, overwrite_a=True)[1]:
        lowest = np.linalg.eigvalsh(symmetric)[0]
        raise InputError(
            f"`{name}` is indefinite: it has the eigenvalue {lowest:.4g}, which rounding does "
            "not explain. A covariance must be positive semi-definite."
        )
    return symmetric


def diagonal(covariance: Array) -> Array:
    """The variances."""
    return covariance.diagonal() if covariance.ndim == 2 else covariance


def dense(covariance: Array) -> Array:
    """The full matrix."""
    return covariance if covariance.ndim == 2 else np.diag(covariance)


def trace_of_product(a: Array, b: Array) -> float:
    """tr(AB)."""
    if a.ndim != b.ndim:
        a, b = diagonal(a), diagonal(b)
    return float(np.einsum("i,i", a.ravel(), b.ravel()))


def quadratic_form(covariance: Array, vector: Array) -> float:
    """vᵀCv."""
    image = covariance @ vector if covariance.ndim == 2 else covariance * vector
    return max(float(vector @ image), 0.0)

"""A model in the eigenbasis of its pooled covariance."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from .._internal.arrays import EPS, Array
from .._internal.floats import lapack_outputs
from . import covariance as cov


@dataclass(frozen=True, eq=False, kw_only=True)
class Spectrum:
    """All that the theory needs of a model, with the mean variance as the unit."""

    values: Array  # distinct eigenvalues of C̄ = Σ ρ_k C_k, ascending
    counts: Array  # their multiplicities
    means: Array  # (p, K): the centered means in the eigenbasis, ordered as `values`
    minor: int  # the class that adds less to C̄; the other's covariance follows by subtraction
    minor_covariance: Array | None  # in the eigenbasis; None when the classes share C̄

    def sum_by_value(self, array: Array, axis: int = 0) -> Array:
        """Add up the coordinates that share an eigenvalue."""
        if len(self.values) == array.shape[axis]:
            return array
        return np.add.reduceat(array, np.cumsum(self.counts) - self.counts, axis=axis)


def _eigenvalues_and_coordinates(matrix: Array, columns: Array) -> tuple[Array, Array]:
    """`eigh` in its LAPACK steps, turning a few columns instead of forming every eigenvector."""
    work = int(lapack_outputs(lapack.dsytrd_lwork(len(matrix), lower=True))[0])
    reflectors, diagonal, beside, tau = lapack_outputs(
        lapack.dsytrd(matrix.T, lower=True, lwork=work)
    )
    turned = np.array(columns, order="F")
    turned[1:] = lapack_outputs(
        lapack.dormqr("L", "T", reflectors[1:, :-1], tau, turned[1:], turned.shape[1])
    )[0]
    values, vectors = linalg.eigh_tridiagonal(diagonal, beside, lapack_driver="stevd")
    return values, blas.dgemm(1.0, vectors, turned, trans_a=True)


def decompose(means: Array, covariances: tuple[Array, ...], priors: Array, unit: float) -> Spectrum:
    """Take the one eigendecomposition. `means` are centered, and `covariances` distinct."""
    shared = len(covariances) == 1
    minor = int(np.argmin(priors * [cov.diagonal(c).sum() for c in covariances]))
    if shared:
        pooled = covariances[0]
    else:
        if covariances[0].ndim != covariances[1].ndim:
            covariances = tuple(map(cov.dense, covariances))
        pooled = priors[0] * covariances[0] + priors[1] * covariances[1]
    own = None if shared else covariances[minor] / unit

    if pooled.ndim == 1:
        order = np.argsort(pooled)
        values, coordinates, noise = pooled[order], means.T[order], 0.0
        own = None if own is None else own[order]
    else:
        if own is None:
            values, coordinates = _eigenvalues_and_coordinates(pooled, means.T)
        else:
            values, vectors = np.linalg.eigh(pooled)
            coordinates, own = (means @ vectors).T, vectors.T @ own @ vectors
        # Rounding splits a repeated eigenvalue and leaks the means into every direction.
        noise = 8 * EPS * np.sqrt(len(values)) * values[-1]
        # A negative eigenvalue shows how coarsely the matrix was rounded. Means that reach its
        # null space by no more than that would otherwise count as free of noise there.
        rounding = max(noise, -1.5 * values[0])
        null = values <= min(rounding, values[-1] / 2)
        leak = 3 * rounding / values[~null][0] * np.linalg.norm(coordinates)
        if np.linalg.norm(coordinates[null]) <= min(leak, 0.01 * np.linalg.norm(coordinates)):
            coordinates[null] = 0
        values = np.where(values > noise, values, 0.0)
        coordinates[np.abs(coordinates).max(axis=1) < 100 * EPS * np.abs(coordinates).max()] = 0

    starts = np.flatnonzero(np.diff(values, prepend=-np.inf) > noise)
    counts = np.diff(starts, append=len(values))
    return Spectrum(
        values=values[starts + counts // 2] / unit,
        counts=counts,
        means=coordinates / np.sqrt(unit),
        minor=minor,
        minor_covariance=own,
    )

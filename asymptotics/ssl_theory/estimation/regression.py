"""What the labelled rows say about the class means, and how noisy that is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from .._internal.arrays import Array

_MOST_LEADING, _LABELS_A_SLOPE = 100, 6  # components fitted jointly


@dataclass(frozen=True, eq=False, kw_only=True)
class Summary:
    """The covariance of all rows, labelled or not, which is C plus that of the class means."""

    rows: int
    p: int
    values: Array  # its non-zero eigenvalues, ascending
    scores: Array  # the labelled rows along its eigenvectors, scaled to variance 1
    hidden: int  # directions in which the data vary, but which too few rows cannot show


def psd_power(matrix: Array, power: float) -> Array:
    """A power of the positive part of a symmetric matrix."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > 1e-12 * np.abs(values).max()
    return (vectors[:, kept] * values[kept] ** power) @ vectors[:, kept].T


def class_codes(priors: Array) -> Array:
    """One row of K − 1 numbers a class, with mean 0 and identity covariance under the priors."""
    return linalg.null_space(np.sqrt(priors)[None]) / np.sqrt(priors)[:, None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Correlations:
    """Estimates of the correlation, over all rows, of each component with the class codes."""

    slopes: Array  # (components, K − 1)
    noise: Array  # slopes[i] has covariance noise[i] · shape
    shape: Array

    def moment(self, weights: Array) -> Array:
        """Σ weights[i] slopes[i] slopes[i]ᵀ, without the part that noise adds."""
        return (self.slopes.T * weights) @ self.slopes - (weights @ self.noise) * self.shape


def regress(summary: Summary, classes: Array, priors: Array) -> Correlations:
    """The class codes against the principal components, on the labelled rows.

    The leading components are fitted by least squares and the others to its residuals. That
    removes much of the noise that plain class means would have, and keeps the correlations
    consistent with the covariance of the unlabelled rows. Each class counts as its prior says.
    """
    n, rank = summary.scores.shape
    leading = min(rank, n // _LABELS_A_SLOPE, _MOST_LEADING)
    rest, unlabelled = rank - leading, 1 - n / summary.rows
    weights = np.sqrt(priors * n / np.bincount(classes))[classes, None]
    targets = weights * class_codes(priors)[classes]
    design = weights * np.column_stack([summary.scores[:, rest:], np.ones(n)])
    # A component that few rows carry may be all but absent from the labelled ones.
    ridge = 0.5 * np.diag([unlabelled] * leading + [0])
    solve = np.linalg.solve(design.T @ design + ridge, design.T)
    errors = targets - design @ (solve @ targets)
    dof = n - (leading + 1) * unlabelled
    residual = errors.T @ errors / dof + 1e-14 * np.eye(targets.shape[1])

    influence = weights * summary.scores  # how each row's error moves each slope
    influence[:, :rest] -= design @ (solve @ influence[:, :rest])
    influence[:, :rest] /= dof
    influence[:, rest:] = solve[:-1].T
    # Each row has its own share of the noise, since real rows differ in how typical they are.
    leverage = np.minimum(np.einsum("ij,ji->i", design, solve), 0.9)
    sizes = np.mean((errors @ psd_power(residual, -0.5)) ** 2, axis=1) / (1 - leverage)
    # The part of the noise that would remain with every row labelled is removed later.
    noise = (1 - dof / summary.rows) * np.einsum("ij,ij,i->j", influence, influence, sizes)
    raw = Correlations(slopes=influence.T @ targets, noise=noise, shape=residual)
    # Explained and residual variance must add up to the codes' own, which is known.
    scale = psd_power(raw.moment((np.arange(rank) >= rest).astype(float)) + residual, -0.5)
    return replace(raw, slopes=raw.slopes @ scale, shape=scale @ residual @ scale)

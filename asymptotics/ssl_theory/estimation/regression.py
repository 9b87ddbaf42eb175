"""What the labelled rows say about the class means, and how noisy that is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from .._internal.arrays import Array
from .components import Components

_MOST_LEADING = 100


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


class Regression:
    """The class codes against the principal components, on the labelled rows.

    The leading components are fitted by least squares and the others to its residuals. That
    removes much of the noise that plain class means would have, and keeps the correlations
    consistent with the covariance of the unlabelled rows. Each class counts as its prior says.
    """

    def __init__(self, components: Components, classes: Array, priors: Array) -> None:
        (n, rank), self.rows = components.scores.shape, components.rows
        leading = min(rank, n // 6, _MOST_LEADING)
        self.rest, unlabelled = rank - leading, 1 - n / components.rows
        weights = np.sqrt(priors * n / np.bincount(classes))[classes, None]
        targets = weights * class_codes(priors)[classes]
        design = weights * np.column_stack([components.scores[:, self.rest :], np.ones(n)])
        # A component that few rows carry may be all but absent from the labelled ones.
        ridge = 0.5 * np.diag([unlabelled] * leading + [0])
        solve = np.linalg.solve(design.T @ design + ridge, design.T)
        errors = targets - design @ (solve @ targets)
        dof = n - (leading + 1) * unlabelled
        residual = errors.T @ errors / dof + 1e-14 * np.eye(targets.shape[1])

        # How each row's error moves each slope.
        self.influence = weights * components.scores
        others = self.influence[:, : self.rest]
        others -= design @ (solve @ others)
        others /= dof
        self.influence[:, self.rest :] = solve[:-1].T
        leverage = np.minimum(np.einsum("ij,ji->i", design, solve), 0.9)
        self.errors = errors / np.sqrt(1 - leverage)[:, None]
        # Each row has its own share of the noise, since real rows differ in how typical they are.
        sizes = np.mean((self.errors @ psd_power(residual, -0.5)) ** 2, axis=1)
        self.noise = np.einsum("ij,ij,i->j", self.influence, self.influence, sizes)

        # The part of the noise that would remain with every row labelled is removed later.
        noise = (1 - dof / components.rows) * self.noise
        raw = Correlations(slopes=self.influence.T @ targets, noise=noise, shape=residual)
        self.scale = self._scale(raw, residual)
        self.estimate = _rescaled(raw, self.scale)

    def _scale(self, raw: Correlations, residual: Array) -> Array:
        """Explained and residual variance must add up to the codes' own, which is known."""
        leading = (np.arange(len(raw.noise)) >= self.rest).astype(float)
        return psd_power(raw.moment(leading) + residual, -0.5)

    def redraws(self, truth: Array, count: int, rng: np.random.Generator) -> list[Correlations]:
        """What other samples might give, were the correlations `truth`.

        Each row's influence gets a random sign (a wild bootstrap), which keeps the dependence
        between the slopes and the residual covariance.
        """
        errors, residual = self.errors @ self.scale, self.estimate.shape
        root, inverse = psd_power(residual, 0.5), psd_power(residual, -0.5)
        # The covariance of all rows is a sample's too, which blurs what the truth explains.
        blur = truth.T @ truth / self.rows
        noise = self.noise + np.trace(blur) / np.trace(residual)
        center = Correlations(slopes=truth, noise=noise, shape=residual)
        signs = rng.choice([-1.0, 1.0], (count, len(errors)))
        moves = np.stack([(signs * column) @ self.influence for column in errors.T], axis=-1)
        moves += rng.standard_normal(moves.shape) @ psd_power(blur, 0.5)
        draws = []
        for sign, move in zip(signs, moves, strict=True):
            change = (errors.T * (sign - sign.mean())) @ errors / len(errors)
            raw = replace(center, slopes=truth + move)
            moved = root @ linalg.expm(inverse @ change @ inverse) @ root
            draws.append(_rescaled(raw, self._scale(raw, moved)))
        return draws


def _rescaled(raw: Correlations, scale: Array) -> Correlations:
    return replace(raw, slopes=raw.slopes @ scale, shape=scale @ raw.shape @ scale)

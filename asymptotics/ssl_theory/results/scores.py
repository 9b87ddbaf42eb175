"""The Gaussian law of the scores. All that differs between two classes and more is here."""

from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self, TypeAlias

import numpy as np
from scipy import special

from .._internal.arrays import Array, matrix_root
from .._internal.labels import contrasts, score_basis
from . import orthant
from .rules import DecisionRule, Margins, Mistakes, RuleName, log_mean

_TIE_BREAK = 1e-7  # noise that lets classes with one mean share their points evenly


@dataclass(frozen=True, eq=False)
class _Arrays:
    """Fields that are arrays whose first axes run over a sweep."""

    def reshaped(self, shape: tuple[int, ...]) -> Self:
        """Scores computed for a flat sweep, in the sweep's own shape."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{key: a.reshape(shape + a.shape[1:]) for key, a in arrays.items()})

    def replaced(self, where: Array, others: "_Arrays") -> Self:
        """A copy that has `others` at the marked points."""
        arrays = {field.name: getattr(self, field.name).copy() for field in fields(self)}
        for key, array in arrays.items():
            array[where] = getattr(others, key)
        return replace(self, **arrays)


@dataclass(frozen=True, eq=False)
class BinaryScores(_Arrays):
    """Two classes, with one score a point, which is higher for the second class.

    Parameters
    ----------
    means, deviations : ndarray
        Class k's scores are N(means[..., k], deviations[..., k]²).
    """

    means: Array
    deviations: Array

    is_extension: ClassVar[bool] = False
    digits: ClassVar[int] = 10  # of an error rate that are right

    @property
    def own_means(self) -> Array:
        """The mean of each class's score."""
        return self.means

    def center_and_size(self, priors: Array) -> tuple[Array, Array]:
        """The mean of all points' scores, and their root mean square about it."""
        center = np.vecdot(self.means, priors)
        power = np.vecdot((self.means - center[..., None]) ** 2 + self.deviations**2, priors)
        return center, np.sqrt(np.clip(power, 1e-300, 1e300))

    def rule(self, name: RuleName, priors: Array) -> DecisionRule:
        return self.decide(name, priors).rule

    def decide(self, name: RuleName, priors: Array) -> Margins:
        """The sign rule (eq. 9), or the threshold of least error."""
        sign = DecisionRule.sign(2, self.means.shape[:-1])
        if name == "sign":
            return Margins(sign, self._margins(0.0))
        threshold, (center, size) = self._best_threshold(priors), self.center_and_size(priors)
        standard = (threshold - center) / size
        offsets = np.stack([np.zeros(standard.shape), -standard], axis=-1)
        return Margins(
            DecisionRule(sign.weights, offsets, ~sign.rescales), self._margins(threshold)
        )

    def rough_log_error(self, name: RuleName, priors: Array) -> Array:
        """What tuning minimises. For two classes it is the error itself."""
        return np.maximum(log_mean(self.decide(name, priors).log_class_error, priors), -1e100)

    def _margins(self, threshold: Array | float) -> Array:
        distance = (self.means - np.asarray(threshold)[..., None]) * [-1, 1]
        with np.errstate(over="ignore"):
            return distance / np.clip(self.deviations, 1e-300, 1e300)

    def _best_threshold(self, priors: Array) -> Array:
        """Where the weighted densities cross, or ±∞ if one class is best ignored."""
        low, high = np.moveaxis(self.means, -1, 0)
        s1, s2 = np.moveaxis(self.deviations, -1, 0)
        if priors[0] == priors[1] and np.array_equal(s1, s2) and (low <= high).all():
            return (low + high) / 2
        with np.errstate(all="ignore"):
            # A class without noise is treated as one with very little.
            s1, s2 = np.maximum(s1, 1e-14 * s2), np.maximum(s2, 1e-14 * s1)
            gap, odds = high - low, 2 * np.log(priors[0] * s2 / (priors[1] * s1))
            # Crossings at low + s1·z solve (s2² − s1²) z² + 2 gap s1 z = gap² + odds s2².
            spread = s2 * np.sqrt(gap**2 + odds * (s2**2 - s1**2))
            crossing = low + s1 * (gap**2 + odds * s2**2) / (gap * s1 + spread)
        crossing = np.where(np.isnan(crossing), 0.0, crossing)
        error = log_mean(special.log_ndtr(-self._margins(crossing)), priors)
        guess = np.inf if priors[0] > priors[1] else -np.inf
        return np.where(np.exp(error) <= priors.min(), crossing, guess)


@dataclass(frozen=True, eq=False)
class MulticlassScores(_Arrays):
    """More than two classes, with one score for each class. A point's scores sum to zero.

    Parameters
    ----------
    means, root : ndarray
        Class k's score vector is N(means[..., k, :], root rootᵀ). The covariance comes as a root
        because its eigenvalues can span more digits than a float holds.
    """

    means: Array
    root: Array

    is_extension: ClassVar[bool] = True
    digits: ClassVar[int] = 4  # the quadrature's

    @property
    def covariance(self) -> Array:
        return self.root @ self.root.mT

    @property
    def deviations(self) -> Array:
        return np.linalg.norm(self.root, axis=-1)

    @property
    def own_means(self) -> Array:
        """The mean of each class's score for itself."""
        return np.diagonal(self.means, axis1=-2, axis2=-1)

    def center_and_size(self, priors: Array) -> tuple[Array, Array]:
        """The mean of all points' score vectors, and their root mean square about it."""
        center = np.vecdot(self.means.mT, priors[..., None, :])
        squares = ((self.means - center[..., None, :]) ** 2).sum(axis=-1)
        power = np.vecdot(squares, priors) + (self.root**2).sum(axis=(-2, -1))
        return center, np.sqrt(power) + 1e-300

    def rule(self, name: RuleName, priors: Array) -> DecisionRule:
        return self._contest(name, priors)[0]

    def decide(self, name: RuleName, priors: Array) -> Mistakes:
        """The largest score, or Bayes's rule on the law of the scores."""
        rule, means, root = self._contest(name, priors)
        flat = (array.reshape(-1, *array.shape[-2:]) for array in (means, root))
        return Mistakes(rule, orthant.refined_log_mistakes(*flat).reshape(means.shape))

    def search_log_error(self, name: RuleName, priors: Array) -> Array:
        """The error at a flat sweep from few quadrature points, enough to compare settings."""
        return orthant.quick_log_error(*self._contest(name, priors)[1:], priors)

    def rough_log_error(self, name: RuleName, priors: Array) -> Array:
        """A stand-in with nearly the same best setting, from the odds of losing to each rival."""
        _, means, root = self._contest(name, priors)
        gram = root @ root.mT
        own = np.diagonal(gram, axis1=-2, axis2=-1)
        both = own[..., None] + own[..., None, :]
        leads = np.diagonal(means, axis1=-2, axis2=-1)[..., None] - means
        margins = leads / np.sqrt(np.maximum(both - 2 * gram, 1e-15 * both + 1e-300))
        worse = special.log_ndtr(-np.abs(margins))
        odds = np.sign(margins) * (worse - np.log1p(-np.exp(worse)))
        odds[..., np.eye(len(priors), dtype=bool)] = -np.inf
        return np.maximum(
            log_mean(special.log_expit(np.logaddexp.reduce(odds, axis=-1)), priors), -1e100
        )

    def _contest(self, name: RuleName, priors: Array) -> tuple[DecisionRule, Array, Array]:
        """The rule, and the means and a root of the covariance of the values that it compares."""
        classes = len(priors)
        sign = DecisionRule.sign(classes, self.means.shape[:-2])
        if name == "sign":
            return sign, self.means, self.root
        axes, (center, size) = contrasts(classes) / np.sqrt(2), self.center_and_size(priors)
        centered, size = self.means - center[..., None, :], size[..., None, None]
        lower = np.asarray(np.linalg.qr((axes @ self.root).mT / size, mode="r")).mT
        lower += 1e-100 * np.eye(classes - 1)
        white = np.linalg.solve(lower, np.broadcast_to(axes, (*lower.shape[:-1], classes)))
        places = (centered / size) @ white.mT  # the class means where the noise is white
        offsets = np.log(np.maximum(priors, 1e-300)) - (places**2).sum(axis=-1) / 2
        rule = DecisionRule((places @ white).mT, offsets, ~sign.rescales)
        ties = np.broadcast_to(_TIE_BREAK * np.eye(classes), centered.shape)
        root = np.asarray(np.linalg.qr(np.concatenate([places, ties], axis=-1).mT, mode="r")).mT
        return rule, places @ places.mT + offsets[..., None, :], root


Scores: TypeAlias = BinaryScores | MulticlassScores


def covariance_layers(shares: Array) -> Array:
    """Rows that average the classes into the covariances that their law keeps apart."""
    return np.eye(2) if len(shares) == 2 else shares[None]


def scores_of(means: Array, covariances: Array) -> Scores:
    """The law of K − 1 contrasts, with `means` by class and `covariances` by layer."""
    if means.shape[-2] == 2:
        variances = np.broadcast_to(covariances[..., 0, 0], means.shape[:-1])
        return BinaryScores(means[..., 0], np.sqrt(np.maximum(variances, 0)))
    basis = score_basis(means.shape[-2])
    return MulticlassScores(means @ basis, basis.T @ matrix_root(covariances[..., 0, :, :]))

"""The limiting law of the scores, and the error rates that follow from it."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar, NoReturn, Self, TypeAlias

import numpy as np
from scipy import special

from .._internal.arrays import Array
from ..errors import OutsideTheoryError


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
    """Class k's scores are N(means[..., k], deviations[..., k]²); class 1 is called below 0."""

    means: Array
    deviations: Array

    is_extension: ClassVar[bool] = False
    digits: ClassVar[int] = 10  # of an error rate that are right

    @property
    def own_means(self) -> Array:
        """The mean of each class's score."""
        return self.means

    def extra_columns(self, priors: Array) -> dict[str, Array]:
        return {"accuracy_at_best_threshold": 1 - self.best_threshold(priors)[1]}

    def margins(self, threshold: Array | float = 0.0) -> Array:
        """How many deviations each class lies on its own side of the threshold."""
        distance = (self.means - np.asarray(threshold)[..., None]) * [-1, 1]
        with np.errstate(over="ignore"):
            return distance / np.clip(self.deviations, 1e-300, 1e300)

    @cached_property
    def class_error(self) -> Array:
        """The terms of eq. 9."""
        return special.ndtr(-self.margins())

    @property
    def log_class_error(self) -> Array:
        return special.log_ndtr(-self.margins())

    @property
    def confusion(self) -> Array:
        return special.ndtr(self.margins()[..., None] * [[1, -1], [-1, 1]])

    def best_threshold(self, priors: Array) -> tuple[Array, Array]:
        """The threshold of least error, and that error.

        It lies where the weighted densities cross, or at ±∞ if one class is best ignored.
        """
        low, high = np.moveaxis(self.means, -1, 0)
        s1, s2 = np.moveaxis(self.deviations, -1, 0)
        with np.errstate(all="ignore"):
            # A class without noise is treated as one with very little.
            s1, s2 = np.maximum(s1, 1e-14 * s2), np.maximum(s2, 1e-14 * s1)
            gap, odds = high - low, 2 * np.log(priors[0] * s2 / (priors[1] * s1))
            # Crossings at low + s1·z solve (s2² − s1²) z² + 2 gap s1 z = gap² + odds s2².
            spread = s2 * np.sqrt(gap**2 + odds * (s2**2 - s1**2))
            crossing = low + s1 * (gap**2 + odds * s2**2) / (gap * s1 + spread)
        crossing = np.where(np.isnan(crossing), 0.0, crossing)
        candidates = np.stack(np.broadcast_arrays(0.0, crossing, -np.inf, np.inf))
        log_errors = special.logsumexp(special.log_ndtr(-self.margins(candidates)), -1, priors)
        best = np.take_along_axis(candidates, log_errors.argmin(axis=0)[None], axis=0)[0]
        return best, special.ndtr(-self.margins(best)) @ priors


@dataclass(frozen=True, eq=False)
class MulticlassScores(_Arrays):
    """Class k's score vector is N(means[..., k, :], covariance); the largest entry wins."""

    means: Array
    covariance: Array
    log_mistakes: Array  # [..., k, j]: log P(class k is called j), and −∞ on the diagonal

    is_extension: ClassVar[bool] = True
    digits: ClassVar[int] = 4  # the quadrature's

    @property
    def own_means(self) -> Array:
        """The mean of each class's score for itself."""
        return np.diagonal(self.means, axis1=-2, axis2=-1)

    def extra_columns(self, priors: Array) -> dict[str, Array]:
        return {}

    def best_threshold(self, priors: Array) -> NoReturn:
        raise OutsideTheoryError("The best threshold is defined for two classes only.")

    @property
    def deviations(self) -> Array:
        return np.sqrt(np.diagonal(self.covariance, axis1=-2, axis2=-1))

    @cached_property
    def log_class_error(self) -> Array:
        return np.minimum(special.logsumexp(self.log_mistakes, axis=-1), 0.0)

    @property
    def class_error(self) -> Array:
        return np.exp(self.log_class_error)

    @property
    def confusion(self) -> Array:
        right = (1 - self.class_error)[..., None] * np.eye(self.means.shape[-1])
        matrix = np.exp(self.log_mistakes) + right
        return matrix / matrix.sum(axis=-1, keepdims=True)


Scores: TypeAlias = BinaryScores | MulticlassScores

"""Decision rules, which turn scores into classes, and how often each is wrong."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from .._internal.arrays import Array, Values, plain
from ..errors import OutsideTheoryError

RuleName: TypeAlias = Literal["best", "sign"]
RULES: tuple[RuleName, ...] = ("best", "sign")


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """Call a point by the largest entry of ``scores @ weights + offsets``.

    `Solution.with_rule` applies it. A sweep adds first axes to every attribute.

    Attributes
    ----------
    weights : ndarray
        One row for each score of a point, and one column a class.
    offsets : ndarray
        One a class.
    rescales : ndarray of bool
        Whether the unlabelled points' scores are first given mean 0 and mean square 1.
    """

    weights: Array
    offsets: Array
    rescales: Array

    @classmethod
    def sign(cls, classes: int, shape: tuple[int, ...] = ()) -> "DecisionRule":
        """The paper's rule: the sign of the score, or the largest of several."""
        weights = np.array([[0.0, 1.0]]) if classes == 2 else np.eye(classes)
        return cls(
            np.broadcast_to(weights, shape + weights.shape),
            np.broadcast_to(0.0, (*shape, classes)),
            np.broadcast_to(False, shape),
        )

    @classmethod
    def always(cls, k: int, classes: int) -> "DecisionRule":
        """Call every point class k."""
        offsets = np.where(np.arange(classes) == k, 0.0, -np.inf)
        return cls(cls.sign(classes).weights, offsets, np.array(False))

    @property
    def threshold(self) -> Values:
        """For two classes, the score above which to call the second; ±∞ ignores a class."""
        if self.offsets.shape[-1] != 2:
            raise OutsideTheoryError("The threshold is defined for two classes only; see offsets.")
        return plain(self.offsets[..., 0] - self.offsets[..., 1] + 0.0)

    @property
    def columns(self) -> dict[str, Values]:
        """The threshold, or each class's offset."""
        if self.offsets.shape[-1] == 2:
            return {"threshold": self.threshold}
        return {f"offset_{k}": v for k, v in enumerate(np.moveaxis(self.offsets, -1, 0), start=1)}

    def rescaled(self, scores: Array, shares: Array) -> Array:
        """Scores of shape (..., scores a point, points) as the rule takes them.

        `shares` weighs the points in the mean and the mean square, and sums to 1.
        """
        if not self.rescales:
            return scores
        scores = scores - (scores @ shares)[..., None]
        power = (scores**2 @ shares).sum(axis=-1)
        return scores / np.sqrt(np.where(power > 0, power, 1))[..., None, None]

    def classify(self, scores: Array) -> Array:
        """Class indices for such scores, once rescaled."""
        if len(self.offsets) == 2:
            return (scores[..., 0, :] > self.threshold).astype(np.intp)
        return (scores.mT @ self.weights + self.offsets).argmax(axis=-1)


@dataclass(frozen=True, eq=False)
class Margins:
    """A rule for two classes, with how many deviations each lies on its own side."""

    rule: DecisionRule
    margins: Array

    @cached_property
    def class_error(self) -> Array:
        """The terms of eq. 9."""
        return special.ndtr(-self.margins)

    @property
    def log_class_error(self) -> Array:
        return special.log_ndtr(-self.margins)

    @property
    def confusion(self) -> Array:
        return special.ndtr(self.margins[..., None] * [[1, -1], [-1, 1]])

    @property
    def log_mistakes(self) -> Array:
        return np.where(np.eye(2, dtype=bool), -np.inf, self.log_class_error[..., None])


@dataclass(frozen=True, eq=False)
class Mistakes:
    """A rule, with log P(class k is called j) at [..., k, j], and −∞ on the diagonal."""

    rule: DecisionRule
    log_mistakes: Array

    @classmethod
    def of(cls, rule: DecisionRule, confusion: Array) -> "Mistakes":
        with np.errstate(divide="ignore"):
            return cls(rule, np.log(confusion * (1 - np.eye(confusion.shape[-1]))))

    @cached_property
    def log_class_error(self) -> Array:
        return np.minimum(np.logaddexp.reduce(self.log_mistakes, axis=-1), 0.0)

    @property
    def class_error(self) -> Array:
        return np.exp(self.log_class_error)

    @property
    def confusion(self) -> Array:
        right = (1 - self.class_error)[..., None] * np.eye(self.log_mistakes.shape[-1])
        matrix = np.exp(self.log_mistakes) + right
        return matrix / matrix.sum(axis=-1, keepdims=True)


Decision: TypeAlias = Margins | Mistakes


def log_mean(logs: Array, shares: Array) -> Array:
    """log Σ_k shares_k exp(logs_k), along the last axis."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.logaddexp.reduce(logs + np.log(shares), axis=-1)

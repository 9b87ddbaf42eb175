"""What the prediction functions return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from .._internal.arrays import Array, Values, plain
from .scores import Scores
from .tables import Row, Tabular, iter_rows


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Prediction(Tabular):
    """Limiting performance on the unlabelled points. Classes run along the last axis."""

    method: str = ""  # the registry fills in this and `is_extension`
    is_extension: bool = False  # whether it rests on this project's own derivation
    sizes: dict[str, Array]  # the ratios it was asked for
    priors: Array
    scores: Scores  # up to a positive factor

    @property
    def error(self) -> Values:
        """The error rate of the sign rule (eq. 9), or of the largest score for more classes."""
        return plain(self.class_error @ self.priors)

    @property
    def log_error(self) -> Values:
        """Its natural logarithm, which stays right where the rate itself underflows."""
        return plain(special.logsumexp(self.scores.log_class_error, -1, self.priors))

    @property
    def accuracy(self) -> Values:
        return 1 - self.error

    @property
    def class_error(self) -> Array:
        return self.scores.class_error

    @property
    def class_accuracy(self) -> Array:
        return 1 - self.class_error

    @property
    def confusion(self) -> Array:
        """Entry [k, j] is the chance that a point of class k is called j."""
        return self.scores.confusion

    @property
    def score_means(self) -> Array:
        """m_k; for more than two classes, row k is class k's mean score vector."""
        return self._scaled(self.scores.means)

    @property
    def score_deviations(self) -> Array:
        """σ_k; for more than two classes, the deviation of each entry of the score vector."""
        return self._scaled(self.scores.deviations)

    @property
    def best_threshold(self) -> Values:
        """The score above which to call class 2 for the least error; ±∞ to ignore a class."""
        threshold = self._threshold[0]
        finite = np.isfinite(threshold)
        return plain(np.where(finite, self._scaled(np.where(finite, threshold, 0)), threshold))

    @property
    def error_at_best_threshold(self) -> Values:
        return plain(self._threshold[1])

    @property
    def accuracy_at_best_threshold(self) -> Values:
        return 1 - self.error_at_best_threshold

    @cached_property
    def _threshold(self) -> tuple[Array, Array]:
        return self.scores.best_threshold(self.priors)

    @property
    def scale(self) -> Values:
        """The factor that turns `scores` into the method's own."""
        return 1.0

    def _scaled(self, array: Array) -> Array:
        return (array.T * np.transpose(self.scale)).T

    @property
    def settings(self) -> dict[str, Values | None]:
        """The hyperparameters by name, and None for those that the method lacks."""
        return dict.fromkeys(["e", "theta", "alpha"])

    def iter_rows(self) -> Iterator[Row]:
        columns: Row = {"method": self.method, **self.sizes, "accuracy": self.accuracy}
        columns |= {"error": self.error, **self.settings}
        columns["log10_error"] = self.log_error / np.log(10)
        columns |= self.scores.extra_columns(self.priors)
        for k, accuracy in enumerate(np.moveaxis(self.class_accuracy, -1, 0), start=1):
            columns[f"accuracy_class_{k}"] = accuracy
        return iter_rows(columns | {"extension": self.is_extension})


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CenteredPrediction(Prediction):
    """A prediction of the centered or the whitened method, with its hyperparameter.

    e = 0, θ = 0, ξ = 0 and an infinite α all mean the limit e → 0.
    """

    e: Values  # root mean square of the unlabelled scores
    theta: Values
    alpha: Values  # the value to hand to the solver
    xi: Values
    _find_xi_sup: Callable[[], Array] = field(repr=False)

    @cached_property
    def xi_sup(self) -> Values:
        """The far end of the admissible ξ (eq. 16); negative for the whitened method."""
        return plain(self._find_xi_sup())

    @property
    def scale(self) -> Values:
        return self.e

    @property
    def settings(self) -> dict[str, Values | None]:
        return {"e": self.e, "theta": self.theta, "alpha": self.alpha}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SpectralPrediction(Prediction):
    """A prediction of spectral clustering, whose scores have mean square 1."""

    threshold_ratio: float  # c*: accuracy is ½ up to it; infinite if clustering never works


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class BayesPrediction(Prediction):
    """The best that any method can do, beside the centered method at its best e."""

    q: Values  # the root of eq. 59
    q_centered: Values  # the root of eq. 61

    @property
    def centered_accuracy(self) -> Values:
        return plain(special.ndtr(np.sqrt(self.q_centered)))

    @property
    def gap(self) -> Values:
        """Accuracy that the centered method gives up."""
        excess = special.ndtr(-np.sqrt(self.q_centered)) - self.class_error[..., 0]
        return plain(np.maximum(excess, 0.0))

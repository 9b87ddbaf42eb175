"""What the prediction functions return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from .._internal.arrays import Array, Values, plain
from .._internal.floats import underflow_ignored
from .at_size import AtSize
from .rules import Decision, DecisionRule, RuleName, log_mean
from .scores import Scores
from .tables import Row, Tabular, iter_rows

SETTINGS = ("e", "theta", "alpha", "a", "b")


@underflow_ignored
@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Prediction(Tabular):
    """A method's performance on the unlabelled points: in the limit, or at a size.

    Figures are floats for scalar arguments, and otherwise arrays of their broadcast shape.
    Classes run along a last axis.

    Parameters
    ----------
    sizes : dict
        The ratios `c_l` and `c_u` that were asked for.
    priors : ndarray
    scores : BinaryScores or MulticlassScores
        The law of the scores, up to a positive factor.

    Attributes
    ----------
    method : str
    rule_name : {"best", "sign"}
        The decision rule that the figures are for.
    is_extension : bool
        Whether the limit rests on this project's own derivation, not on a published theorem.
    at_size : AtSize or None
        What was found at the size, if counts were given.
    """

    sizes: dict[str, Array]
    priors: Array
    scores: Scores
    method: str = ""
    rule_name: RuleName = "sign"
    is_extension: bool = False
    at_size: AtSize | None = None

    @property
    def error(self) -> Values:
        """The error rate; at a size, its mean over runs."""
        return self._error(self.rule_name)

    @property
    def log_error(self) -> Values:
        """Its natural logarithm, which stays right where the rate itself underflows."""
        return plain(log_mean(self.decision(self.rule_name).log_class_error, self.shares))

    @property
    def accuracy(self) -> Values:
        return 1 - self.error

    @property
    def limit(self) -> Values:
        """The accuracy as p grows at the same ratios. NaN if the limit refuses a given setting."""
        return self.accuracy if self.at_size is None else self.at_size.limit

    @property
    def spread(self) -> Values:
        """The standard deviation of single runs: 0 in the limit, and NaN where it is unknown."""
        if self.at_size is None:
            return 0 * self.error
        return plain(self.at_size.spreads[self.rule_name])

    @property
    def basis(self) -> str | Array:
        """Where the figure comes from: "limit", "formula", "heuristic" or "simulation"."""
        if self.at_size is None:
            return "limit"
        return self.at_size.basis if self.at_size.basis.ndim else str(self.at_size.basis)

    @property
    def shares(self) -> Array:
        """The classes' shares: the priors, or at a size those of whole points."""
        return self.priors if self.at_size is None else self.at_size.shares

    @property
    def class_error(self) -> Array:
        return self.decision(self.rule_name).class_error

    @property
    def class_accuracy(self) -> Array:
        return 1 - self.class_error

    @property
    def balanced_accuracy(self) -> Values:
        """The mean of the classes' accuracies."""
        return plain(self.class_accuracy.mean(axis=-1))

    @property
    def sign_accuracy(self) -> Values:
        """The accuracy of the paper's sign rule (eq. 9), at the same setting."""
        return 1 - self._error("sign")

    @property
    def confusion(self) -> Array:
        """Entry [k, j] is the chance that a point of class k is called j."""
        return self.decision(self.rule_name).confusion

    @property
    def rule(self) -> DecisionRule:
        """The rule's threshold or offsets, for `Solution.with_rule`."""
        return self.decision(self.rule_name).rule

    @property
    def scale(self) -> Values:
        """The factor that turns `scores` into the method's own."""
        return 1.0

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
        """The best rule's threshold on the scale of `score_means`; ±∞ to ignore a class."""
        threshold = np.asarray(self.decision("best").rule.threshold)
        finite, (center, size) = np.isfinite(threshold), self.scores.center_and_size(self.shares)
        raw = self._scaled(np.where(finite, threshold, 0) * size + center)
        return plain(np.where(finite, raw, threshold))

    @property
    def error_at_best_threshold(self) -> Values:
        """The error of the best rule at the same setting, whichever rule was asked for."""
        return self._error("best")

    @property
    def accuracy_at_best_threshold(self) -> Values:
        return 1 - self.error_at_best_threshold

    @property
    def settings(self) -> dict[str, Values]:
        """The method's hyperparameters, by name."""
        return {}

    @cached_property
    def _decisions(self) -> dict[RuleName, Decision]:
        return {} if self.at_size is None else dict(self.at_size.decisions)

    def decision(self, name: RuleName) -> Decision:
        """A rule, with its mistakes.

        Parameters
        ----------
        name : {"best", "sign"}

        Returns
        -------
        Decision
        """
        if name not in self._decisions:
            self._decisions[name] = self.scores.decide(name, self.priors)
        return self._decisions[name]

    def _error(self, name: RuleName) -> Values:
        return plain(np.vecdot(self.decision(name).class_error, self.shares))

    def _scaled(self, array: Array) -> Array:
        return (array.T * np.transpose(self.scale)).T

    def iter_rows(self) -> Iterator[Row]:
        return self.rows_with({})

    def rows_with(self, keys: Row) -> Iterator[Row]:
        """One row for each point at which the theory holds.

        Parameters
        ----------
        keys : dict
            More columns, which broadcast with the points.

        Returns
        -------
        iterator of dict
        """
        columns: Row = {"method": self.method, **keys, **self.sizes}
        if self.at_size is not None:
            columns |= {"n_l": self.at_size.n_l, "n_u": self.at_size.n_u}
        columns |= {"accuracy": self.accuracy, "error": self.error}
        columns |= dict.fromkeys(SETTINGS) | self.settings
        columns |= {"limit": self.limit, "spread": self.spread, "basis": self.basis}
        columns["log10_error"] = self.log_error / np.log(10)
        is_sign = ~self.rule.rescales & np.isfinite(self.rule.offsets).all(axis=-1)
        columns["rule"] = np.where(is_sign, "sign", self.rule_name)
        columns |= self.rule.columns
        if "threshold" in columns:
            columns["accuracy_at_best_threshold"] = self.accuracy_at_best_threshold
        columns |= {
            "sign_accuracy": self.sign_accuracy,
            "balanced_accuracy": self.balanced_accuracy,
        }
        columns["largest_share"] = self.shares.max(axis=-1)
        for k, accuracy in enumerate(np.moveaxis(self.class_accuracy, -1, 0), start=1):
            columns[f"accuracy_class_{k}"] = accuracy
        rows = iter_rows(columns | self._own_columns | {"extension": self.is_extension})
        return (row for row in rows if row["error"] == row["error"])

    @property
    def _own_columns(self) -> Row:
        return {"algorithmic_accuracy": None, "is_optimum": None}


@underflow_ignored
@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CenteredPrediction(Prediction):
    """A prediction of the centered or the whitened method, with its hyperparameter.

    Attributes
    ----------
    e : float or ndarray
        The root mean square of the unlabelled scores.
    alpha : float or ndarray
        The value to hand to the solver.
    theta, xi : float or ndarray
        The paper's θ and ξ at that e. With e = 0 and an infinite α, 0 means the limit e → 0.
    """

    e: Values
    theta: Values
    alpha: Values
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
    def settings(self) -> dict[str, Values]:
        return {"e": self.e, "theta": self.theta, "alpha": self.alpha}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class QuadraticPrediction(Prediction):
    """A prediction of ridge or of the quadratic family.

    Attributes
    ----------
    a, b : float or ndarray
        The weights of the labelled and of the unlabelled points, to hand to the solver.
    """

    a: Values
    b: Values
    _scale: Values = field(repr=False)

    @property
    def scale(self) -> Values:
        return self._scale if self.at_size is None else 1.0

    @property
    def settings(self) -> dict[str, Values]:
        return {"a": self.a, "b": self.b}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SpectralPrediction(Prediction):
    """A prediction of spectral clustering, whose scores have mean square 1.

    Attributes
    ----------
    threshold_ratio : float
        c*: in the limit, clustering is guesswork up to it. Infinite if it never works.
    """

    threshold_ratio: Values


@underflow_ignored
@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class BayesPrediction(Prediction):
    """The best that any method can do. Its scores are the log posterior, so it has one rule.

    Attributes
    ----------
    q, q_centered : float or ndarray
        The roots of eqs. 59 and 61, in the limit. The first is NaN for more than two classes, and
        the second for any model that eq. 61 does not cover.
    is_optimum : bool
        True if some method attains it. False if the means lie in small eigenspaces of the
        covariance: it is then a ceiling, for a learner who knows how much of them is in each.
    """

    q: Values
    q_centered: Values
    is_optimum: bool
    _reached: Scores | None = field(repr=False)
    _find_free_energy: Callable[[], Array] = field(repr=False)

    def decision(self, name: RuleName) -> Decision:
        return super().decision("sign")

    @cached_property
    def algorithmic_accuracy(self) -> Values:
        """What message passing reaches in the limit: less than `limit` only in a hard phase."""
        if self._reached is None:
            return self.limit
        return plain(1 - self._reached.decide("sign", self.priors).class_error @ self.priors)

    @property
    def free_energy(self) -> Values:
        """Ψ, by which the root was chosen."""
        return plain(self._find_free_energy().reshape(np.shape(self.q)))

    @property
    def _own_columns(self) -> Row:
        return {"algorithmic_accuracy": self.algorithmic_accuracy, "is_optimum": self.is_optimum}

    @property
    def centered_accuracy(self) -> Values:
        """The centered method's limit, by eq. 61."""
        return plain(special.ndtr(np.sqrt(self.q_centered)))

    @property
    def gap(self) -> Values:
        """The accuracy that it gives up, in the limit."""
        excess = special.ndtr(-np.sqrt(self.q_centered)) - special.ndtr(-np.sqrt(self.q))
        return plain(np.maximum(excess, 0.0))

"""One method at one size: how it is to be run, and how its runs compare with its prediction."""

from dataclasses import dataclass

import numpy as np

from .._internal.arrays import Array
from ..empirical.trials import summarise
from ..errors import OutsideTheoryError, SslTheoryError
from ..methods.measuring import Arguments
from ..methods.question import Question
from ..methods.record import Method
from ..results.predictions import Prediction
from ..results.rules import DecisionRule
from ..results.tables import Row, Tabular
from .experiment import Outcome


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Agreement(Tabular):
    """One method at one size. Arrays have one entry a class, and NaN where there is no theory.

    Attributes
    ----------
    prediction : Prediction or None
    tuning : {"theory", "given", "oracle", "none"}
        Where the hyperparameters came from.
    accuracies : ndarray
        One a trial.
    failed : int
        Trials left out, because the sample refused the setting or the solver did not settle.
    alpha : float or None
        The mean over trials.
    score_means, score_deviations, predicted_means, predicted_deviations : ndarray
        For more than two classes the score of a point is the one for its own class.
    scores : list of ndarray
        A sample of each class's scores.
    """

    method: str
    n_l: int
    n_u: int
    ratios: dict[str, float]
    prediction: Prediction | None
    tuning: str
    accuracies: Array
    failed: int
    class_accuracy: Array
    alpha: float | None
    score_means: Array
    score_deviations: Array
    predicted_means: Array
    predicted_deviations: Array
    scores: list[Array]

    @property
    def theory(self) -> float | None:
        """The predicted accuracy."""
        return None if self.prediction is None else float(self.prediction.accuracy)

    @property
    def simulated(self) -> float:
        """The mean accuracy of the trials."""
        return float(self.accuracies.mean())

    @property
    def standard_error(self) -> float:
        """Of `simulated`."""
        return float(summarise(self.accuracies)[1])

    @property
    def spread(self) -> float:
        """The standard deviation of single runs."""
        return float(summarise(self.accuracies)[2])

    def to_rows(self) -> list[Row]:
        at, unknown = self.prediction, np.full(len(self.class_accuracy), np.nan)
        row: Row = {"method": self.method, "n_l": self.n_l, "n_u": self.n_u, **self.ratios}
        row |= {"theory": self.theory, "simulated": self.simulated}
        row |= {"standard_error": self.standard_error, "spread": self.spread}
        row |= {"tuning": self.tuning, "trials": len(self.accuracies), "failed": self.failed}
        row |= {
            "limit": at and at.limit,
            "spread_theory": at and at.spread,
            "basis": at and at.basis,
        }
        row["rule"] = at.rule_name if at else "sign"
        row["extension"] = at is not None and at.is_extension
        row |= {"alpha_theory": at and at.settings.get("alpha"), "alpha_simulated": self.alpha}
        pairs = {
            "accuracy": (at.class_accuracy if at else unknown, self.class_accuracy),
            "mean": (self.predicted_means, self.score_means),
            "variance": (self.predicted_deviations**2, self.score_deviations**2),
        }
        if self.tuning == "oracle":  # scores from a tuned grid have nothing to be set beside
            pairs |= {"mean": (unknown, unknown), "variance": (unknown, unknown)}
        for name, sides in pairs.items():
            for k, values in enumerate(zip(*sides, strict=True), start=1):
                for side, value in zip(("theory", "simulated"), values, strict=True):
                    row[f"{name}_{k}_{side}"] = None if np.isnan(value) else float(value)
        return [row]


@dataclass(frozen=True, eq=False)
class Run:
    """A method with its prediction and its solver's arguments."""

    method: Method
    question: Question
    prediction: Prediction | None
    arguments: Arguments
    tuning: str

    @classmethod
    def of(cls, method: Method, question: Question, oracle: bool) -> "Run":
        question = method.own(question)
        if method.needs_unlabelled and not question.sizes.n_u:
            raise OutsideTheoryError(f"The {method.name} method needs `n_u` of at least 1.")
        prediction = method.answer(question) if method.predict else None
        if oracle and method.oracle_grid:
            return cls(method, question, prediction, dict(method.oracle_grid), "oracle")
        settings = prediction.settings if prediction else {}
        tuning = "given" if question.setting else "theory" if settings else "none"
        return cls(method, question, prediction, method.arguments(question, settings), tuning)

    @property
    def rule(self) -> DecisionRule:
        """Without a theory there is no law of the scores, and so only the sign rule."""
        classes = self.question.model.n_classes
        return self.prediction.rule if self.prediction else DecisionRule.sign(classes)

    def agreement(self, trials: list[Outcome | SslTheoryError]) -> Agreement:
        outcomes = [each for each in trials if isinstance(each, Outcome)]
        if len(outcomes) < 2:
            raise next(each for each in trials if isinstance(each, SslTheoryError))
        points, right, first, second = np.sum([outcome.moments for outcome in outcomes], axis=0)
        means, deviations, scale = self._predicted_scores()
        points[points == 0] = np.nan  # a class too rare to have an unlabelled point
        alphas = [outcome.alpha for outcome in outcomes if outcome.alpha is not None]
        sizes, kept = self.question.sizes, zip(*(each.scores for each in outcomes), strict=True)
        return Agreement(
            method=self.method.name,
            n_l=int(sizes.n_l),
            n_u=int(sizes.n_u),
            ratios={name: float(ratio) for name, ratio in sizes.ratios.items()},
            prediction=self.prediction,
            tuning=self.tuning,
            accuracies=np.array([outcome.accuracy for outcome in outcomes]),
            failed=len(trials) - len(outcomes),
            class_accuracy=right / points,
            alpha=float(np.mean(alphas)) if alphas else None,
            score_means=scale * first / points,
            score_deviations=scale * np.sqrt(np.maximum(second - first**2 / points, 0) / points),
            predicted_means=means,
            predicted_deviations=deviations,
            scores=[scale * np.concatenate(each) for each in kept],
        )

    def _predicted_scores(self) -> tuple[Array, Array, float]:
        """Their means and deviations, and their root mean square, to which each run is brought."""
        if (at := self.prediction) is None:
            unknown = np.full(self.question.model.n_classes, np.nan)
            return unknown, unknown, 1.0
        size = at.scale or 1.0  # in the limit e → 0 only their shape is predicted
        means, deviations = size * at.scores.own_means, size * at.scores.deviations
        power = (means**2 + deviations**2) @ at.shares
        return means, deviations, float(np.sqrt(power))

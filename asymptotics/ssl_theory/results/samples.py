"""Scores of many runs at one size, drawn from a formula or simulated, and what they add up to.

Scores here are K − 1 contrasts. A *draw* stands for one run: one sample of all the data.
"""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from .._internal.arrays import Array
from .._internal.labels import score_basis
from ..model.sizes import Counts
from .rules import DecisionRule, Mistakes, RuleName
from .scores import Scores, covariance_layers, scores_of

Basis: TypeAlias = Literal["limit", "formula", "heuristic", "simulation"]


@dataclass(frozen=True, eq=False)
class Moments:
    """Within each draw, the mean and the covariance of each class's scores."""

    means: Array  # (..., draws, K, K − 1)
    covariances: Array  # (..., draws, layers, K − 1, K − 1); see `covariance_layers`

    def center_and_power(self, shares: Array, *, rescaled: bool) -> tuple[Array, Array]:
        """In each draw, the mean of all scores (0 unless `rescaled`), and their power about it."""
        center = shares @ self.means * rescaled
        traces = np.trace(self.covariances, axis1=-2, axis2=-1)
        within = traces @ shares if traces.shape[-1] > 1 else traces[..., 0]
        between = ((self.means - center[..., None, :]) ** 2).sum(axis=-1) @ shares
        return center, between + within + 1e-300

    def pooled(self, shares: Array, *, rescaled: bool) -> Scores:
        """One Gaussian law for all draws, each brought to mean square 1, and to mean 0 if asked."""
        layers, (center, power) = (
            covariance_layers(shares),
            self.center_and_power(shares, rescaled=rescaled),
        )
        power = power[..., None, None]
        means = (self.means - center[..., None, :]) / np.sqrt(power)
        center = means.mean(axis=-3)
        scatter = np.moveaxis(means - center[..., None, :, :], -3, -2)
        between = np.einsum("lk,...kij->...lij", layers, scatter.mT @ scatter / scatter.shape[-2])
        return scores_of(center, between + (self.covariances / power[..., None]).mean(axis=-4))

    def log_error(self, rule: RuleName, counts: Counts) -> Array:
        """A smooth stand-in for the error, by which to choose among settings."""
        rule = rule if counts.can_rescale else "sign"
        law = self.pooled(counts.shares, rescaled=rule == "best")
        return law.rough_log_error(rule, counts.shares)


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    """One method at one size."""

    decisions: dict[RuleName, Mistakes]
    spreads: dict[RuleName, float]  # the deviation of single runs
    scores: Scores  # their law over all runs, each brought to mean square 1
    shares: Array  # of the classes among the points that are judged
    basis: Basis
    settings: dict[str, float] = field(default_factory=dict)
    is_reliable: bool = True
    is_safe: bool = True

    def error(self, rule: RuleName) -> float:
        return float(self.decisions[rule].class_error @ self.shares)


@dataclass(frozen=True, eq=False)
class ScoreSample:
    """The scores of test points in each draw, class after class."""

    values: Array  # (blocks, draws a block, K − 1, points); a block's draws share their points
    sizes: Array  # points of each class
    moments: Moments
    are_runs: bool = False  # whether the points are a run's own, not stand-ins for its classes

    @classmethod
    def of_runs(cls, values: Array, counts: Counts) -> "ScoreSample":
        """From simulated scores of shape (runs, K − 1, points)."""
        members = _members(counts.judged)
        means = values @ members
        rest = values - np.repeat(means, counts.judged, axis=-1)
        weights = covariance_layers(counts.shares) @ members.T
        moments = Moments(means.mT, np.stack([rest * w @ rest.mT for w in weights], axis=1))
        return cls(values[None], counts.judged, moments, are_runs=True)

    def measure(self, counts: Counts, basis: Basis, **settings: float) -> Measurement:
        """The sign rule, and the best rule for this size, with their mistakes."""
        shares, classes, moments = counts.shares, len(self.sizes), self.moments
        sign = best = self._judge(DecisionRule.sign(classes), self.values, counts)
        if counts.can_rescale:
            rule = moments.pooled(shares, rescaled=True).rule("best", shares)
            center, power = moments.center_and_power(shares, rescaled=True)
            size = np.sqrt(power * (score_basis(classes)[0] ** 2).sum())
            shape = (*self.values.shape[:2], -1, 1)
            best = self._judge(
                rule, (self.values - center.reshape(shape)) / size.reshape(shape), counts
            )
        if best[0].class_error @ shares > 1 - shares.max():
            largest = int(shares.argmax())
            calls = np.tile(np.eye(classes)[largest], (classes, 1))
            best = Mistakes.of(DecisionRule.always(largest, classes), calls), 0.0
        return Measurement(
            decisions={"sign": sign[0], "best": best[0]},
            spreads={"sign": sign[1], "best": best[1]},
            scores=moments.pooled(shares, rescaled=False),
            shares=shares,
            basis=basis,
            settings=settings,
        )

    def _judge(self, rule: DecisionRule, scores: Array, counts: Counts) -> tuple[Mistakes, float]:
        classes, members = len(self.sizes), _members(self.sizes)
        weights, truth = members @ counts.shares, np.repeat(np.arange(classes), self.sizes)
        called = rule.classify(scores if classes == 2 else score_basis(classes).T @ scores)
        table = np.bincount((called + classes * truth).ravel(), minlength=classes**2)
        table = table.reshape(classes, classes)
        table = np.where(table.any(axis=1, keepdims=True), table, table.sum(axis=0))  # no points
        mistakes = Mistakes.of(rule, table / table.sum(axis=1, keepdims=True))
        right = (called == truth).astype(float)
        if self.are_runs:
            return mistakes, float((right @ weights).std(ddof=1))
        # Two halves of the test points err independently, so their covariance is the draws' own.
        early = np.arange(len(truth)) % self.sizes[0] < self.sizes[0] // 2
        halves = right @ (2 * weights[:, None] * np.stack([early, ~early], axis=1))
        halves -= halves.mean(axis=1, keepdims=True)
        between = halves.prod(axis=-1).sum(axis=1).mean() / (halves.shape[1] - 1)
        by_class = right @ members
        within = (by_class * (1 - by_class) @ counts.shares).mean() / counts.judged.sum()
        return mistakes, float(np.sqrt(max(between, 0) + max(within, 0)))


def _members(sizes: Array) -> Array:
    """Column k averages over the points of class k."""
    return np.repeat(np.diag(1 / np.maximum(sizes, 1)), sizes, axis=0)

"""From each draw's coefficients to the scores of the cloud's points."""

from dataclasses import dataclass

import numpy as np

from ..._internal.arrays import Array, matrix_root
from ...model.sizes import Counts
from ...results.samples import Measurement, Moments, ScoreSample
from ...results.scores import covariance_layers
from .cloud import Cloud
from .randomness import normals, point_noise

_TINY = 1e-75  # its fourth power is still a float


def flipped(counts: Counts, means: Array, covariances: Array, draws: int) -> Array:
    """In each draw, what wrong labels add to Σ φtᵀ, given φ's moments in each class."""
    if not counts.label_noise:
        return np.zeros((1, 1, 1))
    (classes, features), shares = means.shape, counts.labels / counts.labels.sum()
    random = normals(draws, (classes + features) * (classes - 1), seed=5)
    by_class, within = np.split(random.reshape(draws, -1, classes - 1), [classes], axis=1)
    between = means.T @ (matrix_root(counts.flips) @ by_class[..., None])[..., 0]
    root = matrix_root(np.tensordot(shares, covariances, 1))
    return between + root @ within @ matrix_root(counts.flips.sum(axis=0)).T


@dataclass(frozen=True, eq=False)
class LabelTerm:
    """The labels' own pull on a point: the sum of w(x, y)ω(y) over each class's labels y."""

    counts: Counts
    deviations: Array  # (draws, K, features): that sum's φ-part, less its mean
    explained: Array  # the variance of wω that the features carry
    mean_weight: Array | float = 1.0  # ω's mean over each class
    square_weight: Array | float = 1.0  # and its mean square


@dataclass(frozen=True, eq=False, kw_only=True)
class Draws:
    """A point's score is φᵀa + shift + noise through the labels + noise through the other points.

    Arrays start with an axis of draws, before which `moments` allows one of settings.
    """

    cloud: Cloud
    a: Array  # (draws, features, K − 1)
    shifts: Array  # (draws, K, K − 1), by the point's own class
    gains: Array  # (draws, groups): by how much each group's noise is amplified
    labels: LabelTerm | None
    echo: Array | None = None  # (draws, K − 1, K − 1): a root of Σ ffᵀ over the other points
    others: Array | None = None  # the shares of the classes among those

    def _extra_noise(self) -> Array:
        """Entry [draw, b, g] times v_g(x) adds to s_b(x)."""
        cloud = self.cloud
        return (cloud.group_sizes * (self.gains**2 - 1))[..., None, :] * cloud.group_power.mean(
            axis=1
        )

    def moments(self, shares: Array) -> Moments:
        """The scores' means and covariances, at a fraction of the cost of sampling them."""
        cloud, layers = self.cloud, covariance_layers(shares)
        a = self.a[..., None, :, :]
        covariances = a.mT @ (np.tensordot(layers, cloud.class_covariances, 1) @ a)
        power = layers @ cloud.group_power.mean(axis=1)
        noise = layers @ cloud.missed.mean(axis=1) + (self._extra_noise() @ power.T).mT
        if self.labels is not None:
            sent = self.labels.square_weight * noise
            covariances += np.tensordot(sent, self.labels.counts.squares, 1)
        if self.echo is not None:
            squares = (self.echo @ self.echo.mT)[..., None, :, :]
            covariances += (noise @ self.others)[..., None, None] * squares
        return Moments(cloud.class_means @ self.a + self.shifts, covariances)

    def measure(self, counts: Counts, **settings: float) -> Measurement:
        return self._sample(counts.shares).measure(counts, "formula", **settings)

    def _sample(self, shares: Array) -> ScoreSample:
        """The scores. The draws are dealt out over blocks of the cloud."""
        cloud, (draws, classes, _) = self.cloud, self.shifts.shape
        tests = cloud.resolution.tests * cloud.resolution.draws // draws
        blocks = min(cloud.resolution.cloud // tests, draws // 8)

        def by_block(values: Array) -> Array:
            """(class, point, quantity) becomes (block, quantity, test point)."""
            parts = values[:, : blocks * tests].reshape(classes, blocks, tests, -1)
            return parts.transpose(1, 3, 0, 2).reshape(blocks, -1, classes * tests)

        def by_draw(values: Array) -> Array:
            return values.reshape(blocks, draws // blocks, *values.shape[1:])

        def applied(rows: Array, values: Array) -> Array:
            """Each draw's rows times the values at its block's points."""
            flat = rows.reshape(blocks, draws // blocks * rows.shape[1], -1) @ values
            return flat.reshape(blocks, draws // blocks, -1, classes * tests)

        phi, missed = by_block(cloud.features), by_block(cloud.missed)[:, None]
        scores = applied(self.a.mT, phi) + np.repeat(by_draw(self.shifts.mT), tests, axis=-1)
        noise = missed
        if len(cloud.group_sizes):
            noise = np.maximum(
                missed + applied(self._extra_noise(), by_block(cloud.group_power)), 0
            )
        if self.echo is not None and self.others is not None:
            fresh = by_draw(self.echo) @ point_noise(scores.shape, seed=2)
            scores += np.sqrt(self.others @ noise)[:, :, None] * fresh
        if self.labels is not None:
            labels, mean_square = self.labels.counts.labels, self.labels.square_weight
            fresh = point_noise((*scores.shape[:2], classes, classes * tests), seed=3)
            fresh = np.sqrt(labels * mean_square)[:, None] * fresh
            # A sum of few weights is lognormal. `skew` is what that adds to its normal deviation.
            mean = labels * cloud.mean_weight * self.labels.mean_weight + _TINY
            variance = (
                labels * (np.abs(self.labels.explained) + mean_square * cloud.missed) + _TINY**4
            )
            log_variance = np.log1p(variance / mean**2)
            deviation = applied(self.labels.deviations, phi) + np.sqrt(missed) * fresh
            skew = by_block(np.sqrt(log_variance / variance))[:, None] * deviation
            skew -= by_block(log_variance / 2)[:, None]
            skew = np.expm1(np.minimum(skew, 50, out=skew), out=skew) * by_block(mean)[:, None]
            scores += self.labels.counts.targets.T @ (np.sqrt(noise) * fresh + skew - deviation)
            if (counts := self.labels.counts).label_noise:
                wrong = matrix_root(counts.flips.sum(axis=0)) @ point_noise(scores.shape, seed=4)
                scores += np.sqrt(labels * mean_square / labels.sum() @ noise)[:, :, None] * wrong
        return ScoreSample(scores, np.full(classes, tests), self.moments(shares))

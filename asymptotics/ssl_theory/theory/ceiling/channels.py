"""What a point's posterior y is worth, where one number d sets the noise between any two classes.

Each channel gives ν = E(y − ρ)² and E log(y_k/π_k) for one labelled and for one unlabelled point.
"""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import special

from ..._internal.arrays import Array, in_blocks
from ...model.noise import channel
from ..bayes import explained_share


def label_groups(priors: Array, label_noise: float) -> tuple[Array, Array]:
    """The share of each given label, and in each row the classes' chances under that label."""
    joint = (priors[:, None] * channel(label_noise, len(priors))).T
    return joint.sum(axis=1), joint / joint.sum(axis=1, keepdims=True)


class TwoClasses:
    """Any priors and any label noise. d is the variance of the log-odds."""

    rank = 1

    def __init__(self, priors: Array, label_noise: float) -> None:
        self.priors, self.variance = priors, priors[0] * priors[1]
        self.shares, chances = label_groups(priors, label_noise)
        self.at_zero = float(self.shares @ (chances[:, 1] - priors[1]) ** 2)
        self.groups = list(zip(self.shares, chances, strict=True)) if label_noise else []

    def worth(self, d: Array) -> tuple[Array, Array]:
        def gained(chances: Array) -> Array:
            return chances.prod() * explained_share(d / 4, np.log(chances[1] / chances[0]) / 2)

        labelled = self.at_zero + sum(share * gained(chances) for share, chances in self.groups)
        return np.broadcast_to(labelled, d.shape), gained(self.priors)

    def information(self, d: Array) -> tuple[Array, Array]:
        z = np.arange(-9, 9.01, 0.02)
        weights = 0.02 * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)

        def gained(chances: Array) -> Array:
            def block(d: Array) -> Array:
                odds, logs = d[:, None] / 2 + np.sqrt(d)[:, None] * z, np.log(chances)
                losses = (np.logaddexp(logs[k], logs[1 - k] - odds) @ weights for k in (0, 1))
                return -(chances @ np.array(list(losses)))

            return in_blocks(block, 100, d)

        labelled = sum(share * gained(chances) for share, chances in self.groups)
        return np.broadcast_to(labelled, d.shape), gained(self.priors)


_STEP, _FIRST, _CELLS = 0.2, -110.0, 2048
_SURE = 150.0  # a d beyond which the posterior is certain, to rounding


def _gumbel_race(d: Array, classes: int) -> tuple[Array, Array]:
    """E y and E log y for the true class, from the largest of K normal-plus-Gumbel variables."""
    t, omega = _FIRST + _STEP * np.arange(_CELLS), 2 * np.pi * np.fft.rfftfreq(_CELLS, _STEP)
    gumbel = special.gamma(1 + 1j * omega) * np.exp(1j * omega * _FIRST) / _STEP

    def law(mean: Array | float) -> tuple[Array, Array]:
        transform = np.exp(-d[:, None] * omega**2 / 2 - 1j * omega * mean)
        change = (transform - 1) / (1j * np.where(omega > 0, omega, 1)) * gumbel
        rise = np.fft.irfft(change)
        below = np.exp(-np.exp(-t)) + rise - rise[:, :1]
        return np.fft.irfft(transform * gumbel), np.clip(below, 0, 1)

    (density, own), other = law(d[:, None]), law(0.0)[1] ** (classes - 1)
    return _STEP * (density * other).sum(axis=1), -_STEP * (own * (1 - other)).sum(axis=1)


@cache
def _series(classes: int) -> Chebyshev:
    """F_K(d)(1 + d)/d against √d."""

    def share(root: Array) -> Array:
        right = _gumbel_race(np.append(root**2, 0), classes)[0]
        return (right[:-1] - right[-1]) / (1 - right[-1]) * (1 + root**-2)

    return Chebyshev.interpolate(share, 90, [0, _SURE**0.5])


class EqualClasses:
    """K equally likely classes, equally far apart, with clean labels. d is a logit's variance."""

    def __init__(self, classes: int) -> None:
        self.classes, self.rank, self.variance = classes, classes - 1, 1 - 1 / classes

    def worth(self, d: Array) -> tuple[Array, Array]:
        d = np.minimum(d, _SURE)
        share = np.minimum(_series(self.classes)(np.sqrt(d)) * d / (1 + d), 1)
        return np.full(d.shape, 1 / self.classes), share / self.classes

    def information(self, d: Array) -> tuple[Array, Array]:
        logs = in_blocks(lambda d: _gumbel_race(d, self.classes)[1], 100, np.minimum(d, _SURE))
        return np.zeros(d.shape), np.log(self.classes) + logs


Channel: TypeAlias = TwoClasses | EqualClasses

"""Amounts of data, as ratios to the dimension or as counts. This is the one place that converts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.labels import contrasts
from ..errors import InputError
from .noise import channel

BATCH = 100
"""With n_u = 0, accuracy is that on this many later points, which play no part in learning."""
FEWEST_RESCALED = 20
"""The best rule rescales the unlabelled scores, and needs this many to do so."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Sizes:
    """Labelled and unlabelled points per dimension, at one shape.

    Attributes
    ----------
    c_l, c_u : ndarray
        n_l/p and n_u/p.
    p : int
        The dimension.
    counted : bool
        Whether they stand for whole numbers of points, `n_l` and `n_u`.
    signals : tuple of float
        If not empty, the first axis runs over these multiples of the squared distance between the
        means. Only a method that `takes_signals` is asked this.
    """

    c_l: Array
    c_u: Array
    p: int
    counted: bool = False
    signals: tuple[float, ...] = ()

    @classmethod
    def of(
        cls,
        p: int,
        c_l: ArrayLike | None = None,
        c_u: ArrayLike | None = None,
        n_l: ArrayLike | None = None,
        n_u: ArrayLike | None = None,
    ) -> "Sizes":
        """From a ratio or a count of each kind. Beside a count, a ratio is rounded to one."""
        counted = n_l is not None or n_u is not None
        named = {}
        for kind, ratio, count in (("l", c_l, n_l), ("u", c_u, n_u)):
            if check.at_most_one(**{f"c_{kind}": ratio, f"n_{kind}": count}) is None:
                raise InputError(f"Give `c_{kind}` (points per dimension) or `n_{kind}` (a count).")
            if count is not None:
                named[f"n_{kind}"] = check.counts(f"n_{kind}", count) / p
            elif counted:
                named[f"c_{kind}"] = as_count(f"c_{kind}", ratio, p) / p
            else:
                named[f"c_{kind}"] = check.size(f"c_{kind}", ratio)
        labels, points = check.broadcast(**named)
        return cls(c_l=labels.copy(), c_u=points.copy(), p=p, counted=counted)

    @property
    def n_l(self) -> Array:
        return np.round(self.c_l * self.p).astype(np.int64)

    @property
    def n_u(self) -> Array:
        return np.round(self.c_u * self.p).astype(np.int64)

    @property
    def which(self) -> Array:
        """Each point's index into `signals`."""
        rows = np.arange(len(self.signals)) if self.signals else 0
        return np.broadcast_to(rows, self.c_l.shape[::-1]).T

    @property
    def strength(self) -> Array:
        """Each point's multiple of the signal."""
        return np.array(self.signals or [1.0])[self.which]

    @property
    def ratios(self) -> dict[str, Array]:
        return {"c_l": self.c_l, "c_u": self.c_u}


@dataclass(frozen=True, eq=False)
class Counts:
    """One size, class by class."""

    labels: Array
    points: Array  # unlabelled
    judged: Array  # the unlabelled points, or a later batch if there are none
    priors: Array
    label_noise: float

    @classmethod
    def of(cls, n_l: int, n_u: int, priors: Array, label_noise: float) -> "Counts":
        judged = apportion(n_u or BATCH, priors)
        return cls(apportion(n_l, priors, 1), judged * bool(n_u), judged, priors, label_noise)

    @property
    def shares(self) -> Array:
        """How the classes weigh in the accuracy. Rounding would distort that among few points."""
        return self.judged / self.judged.sum() if self.can_rescale else self.priors

    @property
    def can_rescale(self) -> bool:
        return bool(self.judged.sum() >= FEWEST_RESCALED)

    @property
    def targets(self) -> Array:
        """The mean of each class's K − 1 contrasts, less their mean over the labels."""
        codes = channel(self.label_noise, len(self.labels)) @ contrasts(len(self.labels)).T
        return codes - self.labels @ codes / self.labels.sum()

    @cached_property
    def flips(self) -> Array:
        """For each class, the covariance that label noise gives to the sum of its targets."""
        flips, codes = channel(self.label_noise, len(self.labels)), contrasts(len(self.labels)).T
        wrong = codes - (flips @ codes)[:, None]
        return (self.labels[:, None] * flips)[:, None] * wrong.mT @ wrong

    @cached_property
    def squares(self) -> Array:
        """For each class, the mean of Σ ttᵀ over its labels."""
        return (
            self.labels[:, None, None] * self.targets[:, :, None] * self.targets[:, None]
            + self.flips
        )


def as_count(name: str, ratio: ArrayLike | None, p: int) -> Array:
    """The whole number of points nearest to a ratio."""
    ratios = check.size(name, ratio)
    check.require(name, ratios, ratios * p <= 1e15, f"give at most 1e15 points (p = {p})")
    return np.round(ratios * p).astype(np.int64)


def apportion(n: int, priors: Array, least: int = 0) -> Array:
    """Whole class sizes that sum to n, as near the priors as `least` a class allows."""
    if n < least * len(priors):
        raise InputError(f"`n_l` must be at least {len(priors)}, one label a class; got {n}.")
    sizes = np.maximum(np.floor(n * priors).astype(int), least)
    while (spare := n - sizes.sum()) != 0:
        want = n * priors - sizes
        k = want.argmax() if spare > 0 else np.where(sizes > least, want, np.inf).argmin()
        sizes[k] += np.sign(spare)
    return sizes

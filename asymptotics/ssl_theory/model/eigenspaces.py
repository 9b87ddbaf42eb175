"""The class means in each eigenspace of their one covariance: all that the Bayes optimum sees."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._internal.arrays import Array
from ..errors import OutsideTheoryError
from .mixture import Mixture

_SAME = 1e-9  # relative; merging eigenvalues that are farther apart can put a method above it
LEAST_VARIANCE = 1e-30  # of the mean one; it stands for 0
_LARGE = 20  # dimensions


@dataclass(frozen=True, eq=False)
class Eigenspaces:
    """Those that carry signal. Space b has the Gram matrix G_b = M_bᵀM_b/λ_b."""

    means: Array  # (coordinates, K): centered and whitened, space after space
    sizes: Array  # p_b
    coordinates: Array  # their places among all p, in ascending order of variance
    p: int

    @classmethod
    def of(cls, model: Mixture) -> "Eigenspaces":
        if not model.shared_covariance:
            raise OutsideTheoryError(
                "The Bayes bound is known only for classes with one covariance."
            )
        spectrum = model.spectrum
        values = np.repeat(np.maximum(spectrum.values, LEAST_VARIANCE), spectrum.counts)
        starts = np.flatnonzero(np.diff(values, prepend=0) > _SAME * values)
        sizes = np.diff(starts, append=model.p)
        used = np.logical_or.reduceat(spectrum.means.any(axis=1), starts)
        used[0] |= not used.any()
        kept = np.flatnonzero(np.repeat(used, sizes))
        return cls(spectrum.means[kept] / np.sqrt(values[kept, None]), sizes[used], kept, model.p)

    @property
    def shares(self) -> Array:
        """w_b."""
        return self.sizes / self.p

    @property
    def starts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes

    @property
    def are_large(self) -> bool:
        """Whether no small space tells the learner where the means point."""
        return bool(self.sizes.min() >= min(_LARGE, self.p))

    @cached_property
    def distances(self) -> Array:
        """In each space, the squared distance between the first two means."""
        return np.add.reduceat((self.means[:, 0] - self.means[:, 1]) ** 2, self.starts)

    @cached_property
    def factors(self) -> list[tuple[Array, Array]]:
        """For each rank r: the numbers of some spaces, and r × K matrices F with FᵀF = G_b."""
        found: list[tuple[Array, Any]] = []
        for size in np.unique(self.sizes):
            spaces = np.flatnonzero(self.sizes == size)
            rows = self.means[self.starts[spaces, None] + np.arange(size)]
            found.append((spaces, np.linalg.qr(rows, mode="r") if size > rows.shape[2] else rows))
        return found

    @cached_property
    def are_equidistant(self) -> bool:
        """Whether in every space all pairs of means are equally far apart."""
        classes = self.means.shape[1]
        if self.sizes.min() < classes - 1:
            return False
        grams = np.concatenate([rows.mT @ rows for _, rows in self.factors])
        simplex = grams[:, :1, :1] * (classes * np.eye(classes) - 1) / (classes - 1)
        return bool((np.abs(grams - simplex) <= 1e-10 * grams[:, :1, :1]).all())

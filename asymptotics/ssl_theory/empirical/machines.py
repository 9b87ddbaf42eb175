"""Methods as kernel machines on fixed rows, so that many sets of labels are cheap to try.

A machine's scores are K_·S A_SS⁻¹ Y, for labelled rows S with targets Y. K and A depend on the rows
alone, so leaving one label out has a closed form.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .._internal.arrays import Array
from .space import NO_COLUMNS, Features, Space

MOST_LEFT_OUT = 600  # labels for which the closed form is used; beyond, folds are cheaper
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Machine(ABC):
    """One method at one setting."""

    space: Space
    settings: dict[str, float] = field(default_factory=dict, kw_only=True)

    @abstractmethod
    def scores(self, rows: Array, targets: Array, at: Array | slice = slice(None)) -> Array:
        """The scores of the rows `at`, less their mean over all rows."""

    def blocks(self, rows: Array) -> tuple[Array, Array] | None:
        """K_SS, less its columns' means over all rows, and A_SS; None if that is too dear."""
        return None

    def cut_off(self, rows: Array) -> Array:
        """The rows that no label but their own can reach."""
        return np.empty(0, dtype=int)

    def extended(self, rows: Array, targets: Array, coordinates: Array) -> Array:
        """The scores of new rows. By default they are those of their neighbours."""
        return self.space.near(coordinates) @ self.scores(rows, targets)

    def held_out(self, rows: Array, targets: Array) -> Array:
        """Each labelled row's scores had it been unlabelled. `targets` are one-hot."""
        count, blocks = len(rows), self.blocks(rows) if len(rows) <= MOST_LEFT_OUT else None
        if blocks is None:
            scores, folds = np.empty(targets.shape), np.arange(count) % _FOLDS
            order = np.random.default_rng(0).permutation(count)
            for fold in range(min(_FOLDS, count)):
                out, kept = order[folds == fold], order[folds != fold]
                scores[out] = self.scores(rows[kept], centered(targets[kept]), rows[out])
            return scores
        inverse = np.linalg.inv(blocks[1])
        coefficients, own = inverse @ targets, np.einsum("ij,ji->i", blocks[0], inverse)
        scores = blocks[0] @ coefficients - (own / inverse.diagonal())[:, None] * coefficients
        others = (targets.sum(axis=0) - targets) / (count - 1)
        return scores - scores.sum(axis=1, keepdims=True) * others


def centered(targets: Array) -> Array:
    return targets - targets.mean(axis=0)


@dataclass(frozen=True, eq=False)
class Regression(Machine):
    """K = Z diag(gains) Zᵀ on features Z, and A = I + γK.

    With gains 1/(1 − bλ) and γ = b − a this is the quadratic family, and so the centered method.
    """

    features: Features
    gains: Array
    gamma: float

    def _weights(self, rows: Array, targets: Array) -> Array:
        root = np.sqrt(self.gains)
        known = self.features.values[rows] * root
        if not self.gamma:
            return root[:, None] * (known.T @ targets)
        if len(rows) < len(root):
            system = np.eye(len(rows)) + self.gamma * (known @ known.T)
            return root[:, None] * (known.T @ np.linalg.solve(system, targets))
        system = np.eye(len(root)) + self.gamma * (known.T @ known)
        return root[:, None] * np.linalg.solve(system, known.T @ targets)

    def scores(self, rows: Array, targets: Array, at: Array | slice = slice(None)) -> Array:
        return (self._weights(rows, targets).T @ self.features.values[at].T).T

    def blocks(self, rows: Array) -> tuple[Array, Array]:
        known = self.features.values[rows] * np.sqrt(self.gains)
        kernel = known @ known.T
        return kernel, np.eye(len(rows)) + self.gamma * kernel

    def extended(self, rows: Array, targets: Array, coordinates: Array) -> Array:
        return self.features.of(self.space, coordinates) @ self._weights(rows, targets)


def weighted(
    space: Space, features: Features, a: float, b: float, /, **settings: float
) -> Regression:
    """The quadratic family's member with these weights on the features' inner products."""
    return Regression(space, features, 1 / (1 - b * features.squares), b - a, settings=settings)


@dataclass(frozen=True, eq=False)
class Walk(Machine):
    """The random walk on the dense kernel W = ΦΦᵀ: f_u = Φ_u(I − Σ_u φφᵀ/d)⁻¹ Σ_l φy/d."""

    @cached_property
    def _parts(self) -> tuple[Array, Array, Array]:
        """The features' mean, the degrees, and the inverse of the walk through all rows."""
        values, center = self.space.kernel.values, np.asarray(self.space.kernel.center)
        degrees = np.maximum(self.space.rows * (values @ center + center @ center), 1.0)
        step = np.zeros((len(center),) * 2)
        for start in range(0, len(values), 4096):
            part = (values[start : start + 4096] + center) / np.sqrt(
                degrees[start : start + 4096, None]
            )
            step += part.T @ part
        return center, degrees, np.linalg.inv((1 + 1e-4) * np.eye(len(center)) - step)

    def _system(self, rows: Array) -> tuple[Array, Array]:
        """The rows' features, and what each sends. That is kept for later subsets of them."""
        center, degrees, inverse = self._parts
        known, (seen, sent) = (
            self.space.kernel.values[rows] + center,
            self.space.green.get(Walk, NO_COLUMNS),
        )
        if not np.isin(rows, seen).all():
            seen = np.sort(rows)
            sent = inverse @ ((self.space.kernel.values[seen] + center).T / degrees[seen])
            self.space.green[Walk] = seen, sent
        return known, sent[:, np.searchsorted(seen, rows)]

    def _weights(self, rows: Array, targets: Array) -> Array:
        known, sent = self._system(rows)
        if len(rows) < len(sent):
            return sent @ np.linalg.solve(np.eye(len(rows)) + known @ sent, targets)
        return np.linalg.solve(np.eye(len(sent)) + sent @ known, sent @ targets)

    def scores(self, rows: Array, targets: Array, at: Array | slice = slice(None)) -> Array:
        return (self._weights(rows, targets).T @ self.space.kernel.values[at].T).T

    def blocks(self, rows: Array) -> tuple[Array, Array]:
        known, sent = self._system(rows)
        return self.space.kernel.values[rows] @ sent, np.eye(len(rows)) + known @ sent

    def extended(self, rows: Array, targets: Array, coordinates: Array) -> Array:
        return self.space.kernel.of(self.space, coordinates) @ self._weights(rows, targets)

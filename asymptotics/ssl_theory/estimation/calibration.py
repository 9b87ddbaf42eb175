"""From held-out scores to class probabilities: a softmax with one weight a method."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from .._internal.arrays import Array


def shrunk_shares(codes: Array, classes: int) -> Array:
    """The classes' shares among the labels, moved toward equal ones as James and Stein would."""
    gaps = np.bincount(codes, minlength=classes) / len(codes) - 1 / classes
    chi_square = len(codes) * classes * float(gaps @ gaps)
    return 1 / classes + max(1 - (classes - 1) / max(chi_square, 1e-9), 0) * gaps


@dataclass(frozen=True, eq=False)
class Softmax:
    """Logits are a weighted sum of the methods' scores, plus an offset a class."""

    weights: Array
    offsets: Array

    @classmethod
    def fit(
        cls,
        scores: Array,
        codes: Array,
        shares: Array,
        *,
        usual: Array,
        penalties: tuple[float, float],
    ) -> "Softmax":
        """To `scores` of shape (methods, rows, classes).

        Weights are at least 0, and are drawn toward `usual`. Offsets are drawn toward log `shares`.
        """
        methods, rows, classes = scores.shape
        flat, base = scores.reshape(methods, -1), np.log(shares)
        targets = np.eye(classes)[codes]
        center = np.concatenate([usual, np.zeros(classes)])
        stiffness = np.repeat(penalties, [methods, classes])

        def loss(x: Array) -> tuple[float, Array]:
            logits = (x[:methods] @ flat).reshape(rows, classes) + x[methods:] + base
            logits -= logits.max(axis=1, keepdims=True)
            odds = np.exp(logits)
            totals, pull = odds.sum(axis=1), stiffness * (x - center)
            misses = odds / totals[:, None] - targets
            value = np.log(totals).sum() - np.vdot(logits, targets) + pull @ (x - center) / 2
            return value, np.concatenate([flat @ misses.ravel(), misses.sum(axis=0)]) + pull

        bounds = optimize.Bounds(np.repeat([0, -np.inf], [methods, classes]))
        found = optimize.minimize(loss, center, jac=True, bounds=bounds, method="L-BFGS-B").x
        return cls(found[:methods], found[methods:] + base)

    def logits(self, scores: Array) -> Array:
        return np.tensordot(self.weights, scores, 1) + self.offsets

    def probabilities(self, scores: Array) -> Array:
        return special.softmax(self.logits(scores), axis=-1)

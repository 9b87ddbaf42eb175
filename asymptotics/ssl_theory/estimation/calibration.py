"""From held-out scores to class probabilities: a softmax with one weight a method."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .._internal.arrays import Array

_MOST_STEPS = 100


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
        flat, base, targets = scores.reshape(methods, -1), np.log(shares), np.eye(classes)[codes]
        center = np.concatenate([usual, base])
        stiffness, is_weight = (
            np.repeat(penalties, [methods, classes]),
            np.arange(len(center)) < methods,
        )

        def loss(x: Array) -> tuple[float, Array]:
            logits = (x[:methods] @ flat).reshape(rows, classes) + x[methods:]
            logits -= logits.max(axis=1, keepdims=True)
            odds = np.exp(logits)
            totals = odds.sum(axis=1)
            value = (
                np.log(totals).sum() - np.vdot(logits, targets) + stiffness @ (x - center) ** 2 / 2
            )
            return value, odds / totals[:, None]

        x, (value, chances) = center, loss(center)
        for _ in range(_MOST_STEPS):  # Newton's, on the weights that the bound does not hold
            misses, weighted = chances - targets, scores * chances
            slope = np.concatenate([flat @ misses.ravel(), misses.sum(axis=0)]) + stiffness * (
                x - center
            )
            means, mixed = np.vstack([weighted.sum(axis=2), chances.T]), weighted.sum(axis=1)
            bend = (
                np.diag(stiffness + np.append(np.zeros(methods), chances.sum(axis=0)))
                - means @ means.T
            )
            bend[:methods] += np.hstack([weighted.reshape(methods, -1) @ flat.T, mixed])
            bend[methods:, :methods] += mixed.T
            free, step = ~(is_weight & (x < 1e-9) & (slope > 0)), np.zeros(len(x))
            step[free] = np.linalg.solve(bend[free][:, free], -slope[free])
            if -step @ slope < 1e-9:
                break
            for share in 0.5 ** np.arange(30):
                trial = np.where(is_weight, np.maximum(x + share * step, 0), x + share * step)
                if (found := loss(trial))[0] < value:
                    x, (value, chances) = trial, found
                    break
            else:
                break
        return cls(x[:methods], x[methods:])

    def logits(self, scores: Array) -> Array:
        return np.einsum("m,m...->...", self.weights, scores) + self.offsets

    def probabilities(self, scores: Array) -> Array:
        return special.softmax(self.logits(scores), axis=-1)

"""The fixed point for K classes in general: a K × K matrix Q, found by iteration from both ends."""

from functools import cache

import numpy as np
from scipy import linalg, special

from ..._internal.arrays import Array
from ...model.eigenspaces import Eigenspaces
from ...model.mixture import Mixture
from .channels import label_groups

_MOST_STEPS = 1000  # only a point at a phase transition needs them all
_SAFE = 300.0  # a logit whose exponential, squared, fits a float


@cache
def _normal_points(dimension: int) -> tuple[Array, Array]:
    """A rule for a standard normal vector, exact for its first three moments."""
    if dimension == 2:
        z = 0.15 * (np.indices((93, 93)).reshape(2, -1).T - 46)
        z = z[np.vecdot(z, z) < 48]
        return z, special.softmax(-np.vecdot(z, z) / 2)
    from scipy.stats import qmc

    count = 2**13 if dimension < 8 else 2**11 if dimension < 30 else 2**9
    z = special.ndtri(qmc.Sobol(dimension, rng=0).random(count) + 2.0**-31)
    z = z @ np.linalg.inv(np.linalg.cholesky(z.T @ z / count)).T
    return np.vstack([z, -z]), np.full(2 * count, 0.5 / count)


class Matrix:
    """One model under one label noise."""

    def __init__(self, model: Mixture, label_noise: float) -> None:
        self.spaces, self.priors = model.derived(Eigenspaces.of), model.priors
        self.gram = self.spaces.means.T @ self.spaces.means
        self.shares, self.chances = label_groups(model.priors, label_noise)
        z, self.weights = _normal_points(model.n_classes - 1)
        self.z = linalg.null_space(model.priors[None]) @ z.T

    def _groups(self, c_l: float, c_u: float) -> list[tuple[float, Array]]:
        """The sizes and class chances of the points whose class is in doubt."""
        groups = [(c_u, self.priors), *zip(c_l * self.shares, self.chances, strict=True)]
        return [(size, chances) for size, chances in groups if size and chances.min() > 0]

    def _logits(self, q: Array) -> tuple[Array, Array]:
        """Their means by true class, and their noise at each node."""
        values, axes = np.linalg.eigh(q)  # the symmetric root varies smoothly with Q
        noise = (axes * np.sqrt(np.maximum(values, 0))) @ axes.T @ self.z
        return q - (q.diagonal() + q.diagonal()[:, None]) / 2, noise

    def _n(self, q: Array, c_l: float, c_u: float) -> Array:
        """N = Σ c_g E(y − ρ)(y − ρ)ᵀ: that for known classes, less the posteriors' own variance."""
        (means, noise), lost = self._logits(q), np.zeros(q.shape)
        odds = np.exp(noise) if np.abs(noise).max() < _SAFE else None
        for size, chances in self._groups(c_l, c_u):
            if odds is None:
                logits = (row[:, None] + noise for row in means + np.log(chances))
                beliefs = np.array([special.softmax(x, axis=0) @ self.weights for x in logits])
            else:  # the softmax factors into a part for the class and a part for the node
                by_class = np.exp(means) * chances
                beliefs = by_class * (self.weights / (by_class @ odds) @ odds.T)
            lost += size * chances[:, None] * beliefs
        kept = (c_l + c_u) * np.outer(self.priors, self.priors) - (lost + lost.T) / 2
        np.fill_diagonal(kept, 0)
        return np.diag(kept.sum(axis=1)) - kept

    def _modes(self, n: Array) -> list[tuple[Array, Array, Array]]:
        """For each rank: w_b, the eigenvalues of G_bN/w_b, and G_b's factors along them."""
        found = []
        for spaces, rows in self.spaces.factors:
            shares, (loads, axes) = self.spaces.shares[spaces], np.linalg.eigh(rows @ n @ rows.mT)
            found.append((shares, np.maximum(loads, 0) / shares[:, None], axes.mT @ rows))
        return found

    def _step(self, q: Array, c_l: float, c_u: float) -> Array:
        parts = [
            (np.sqrt(x / (1 + x))[..., None] * rows).reshape(-1, len(q))
            for _, x, rows in self._modes(self._n(q, c_l, c_u))
        ]
        return (root := np.vstack(parts)).T @ root

    def free_energy(self, q: Array, c_l: float, c_u: float) -> float:
        """Ψ at a fixed point."""
        modes, (means, noise) = self._modes(self._n(q, c_l, c_u)), self._logits(q)
        bracket = sum(shares @ (x / (1 + x) - np.log1p(x)).sum(axis=1) for shares, x, _ in modes)
        energy = (bracket + (c_l + c_u) * self.priors @ q.diagonal()) / 2
        for size, chances in self._groups(c_l, c_u):
            logits = (row[:, None] + noise - own for row, own in zip(means, noise, strict=True))
            losses = [
                special.logsumexp(x, axis=0, b=chances[:, None]) @ self.weights for x in logits
            ]
            energy += size * chances @ losses
        return float(energy)

    def free_energies(self, *points: Array) -> Array:
        return np.array(list(map(self.free_energy, *points)))

    def roots(self, c_l: float, c_u: float) -> Array:
        """Q at the root of largest Ψ, and at the least root, which message passing reaches."""

        def settled(q: Array, known: Array | None = None) -> Array:
            for _ in range(_MOST_STEPS):
                before, q = q, self._step(q, c_l, c_u)
                if known is not None and _change(q, known) < 0.02:
                    return known
                if _change(q, before) < 1e-9 or np.trace(q) < 1e-10 * min(np.trace(self.gram), 1):
                    break
            return q

        largest = settled(self.gram)
        least = settled(1e-6 * self.gram, largest)
        if least is largest:
            return np.array([largest, least])
        return np.array([max((least, largest), key=lambda q: self.free_energy(q, c_l, c_u)), least])


def _change(first: Array, second: Array) -> float:
    """The largest relative change in the squared distance between two classes."""
    a, b = (q.diagonal() + q.diagonal()[:, None] - 2 * q for q in (first, second))
    return float(np.max(np.abs(a - b) / (a + b + 1e-14 * a.max() + 1e-300)))

"""The weights a and b that are worth trying at a finite size, all of them safe."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._internal.arrays import Array
from ..._internal.minima import least_on_grid
from ..._internal.roots import find_root
from ...model.mixture import Mixture
from ...model.sizes import Counts
from ...results.rules import RuleName
from ..quadratic import STEPS, Weighted, family_of
from .linear import LinearAtSize

# Multiples of the step that is best in the limit. Noise in the labels favours smaller ones.
_MULTIPLES = np.array([0, 0.2, 0.4, 0.6, 0.8, 1, 1.25, 1.55])
_NEAR_ENOUGH = 1e-3  # of the limit's least error
_LOWEST_STEP = -14.0  # farther on, a variance of zero leaves the matrix singular to rounding
_MOST_DAMPING = 0.99  # of −z_l Δ/c_l, which is 1 at a = −∞
_MOST_LOAD = 0.7  # beyond this the formulas' variance is too near its pole to be trusted


class Weights(NamedTuple):
    a: Array
    b: Array
    y_l: Array  # in units of the mean variance, for `LinearAtSize`
    y_u: Array
    strain: Array  # above 1, more than 1% of samples refuse them, or the formulas fail


class WeightsAtSize:
    """The quadratic family's settings on one model at one size."""

    def __init__(self, model: Mixture, counts: Counts) -> None:
        self.family, self.counts, self.unit = (
            family_of(model, counts.label_noise),
            counts,
            model.unit,
        )
        self.engine = LinearAtSize(model, counts)
        self.c_l = np.array([counts.labels.sum() / model.p])
        self.c_u = np.array([max(counts.points.sum() / model.p, 1e-60)])

    @cached_property
    def _safe(self) -> Array:
        groups = self.counts.labels, self.counts.judged
        return np.array([self.engine.safe_weight(members) for members in groups]) / self.unit

    def _weights(self, step: Array, weighted: Weighted, z_l: Array | None = None) -> Weights:
        family, sizes, at = self.family, (self.c_l, self.c_u), self.family.terms(step)
        if z_l is None:
            z_l = family.share(at, *sizes, weighted)
            if weighted == "both":  # where b would be unsafe, a gives up its damping first
                b = (1 - 1e-3) * self._safe[1] / family.resolvent.xi_unit
                z_u = self.c_u * b / np.maximum(1 - b * at.delta, 1e-9)
                total = self.c_l + self.c_u
                reach = np.sqrt(_MOST_LOAD / 2 * self.c_l * self.c_u / (at.t * total))
                z_l = np.maximum(z_l, at.xi * self.c_l / total - reach)
                z_l = np.maximum(z_l, np.clip(at.xi - z_u, -_MOST_DAMPING * self.c_l / at.delta, 0))
        a, b = family.weights(at, z_l, *sizes)
        strain = family.load(at, z_l, *sizes) / _MOST_LOAD
        if weighted == "both":  # the two groups' top eigenvalues add, at worst
            strain = np.maximum(strain, np.maximum([a, b], 0).T @ (1 / self._safe))
        top = family.resolvent.top
        return Weights(a, b, z_l / (top * self.c_l), (at.xi - z_l) / (top * self.c_u), strain)

    def given(self, a: float, b: float) -> Weights:
        step, z_l = self.family.step_of(np.array([a]), np.array([b]), self.c_l, self.c_u)
        return self._weights(step, "both", z_l)._replace(a=np.array([a]), b=np.array([b]))

    def _steps(self, rule: RuleName, weighted: Weighted) -> Array:
        errors = self.family.scan(self.c_l, self.c_u, np.zeros(1, dtype=int), rule, weighted)[0]
        near = STEPS[errors <= errors.min() + _NEAR_ENOUGH]
        end = _MULTIPLES[-1] * max(near[np.abs(near).argmin()], _LOWEST_STEP)

        def excess(share: Array) -> Array:
            return np.minimum(self._weights(share * end, weighted).strain, 10) - (1 - 1e-4)

        return _MULTIPLES / _MULTIPLES[-1] * end * find_root(excess, 0, 1, tolerance=1e-6)

    def candidates(self, rule: RuleName, weighted: Weighted) -> Weights:
        """Safe weights along the limit's best curve."""
        return self._safe_only(self._weights(self._steps(rule, weighted), weighted))

    @staticmethod
    def _safe_only(weights: Weights) -> Weights:
        return Weights(*(np.where(weights.strain <= 1, column, 0.0) + 0.0 for column in weights))

    def best(self, rule: RuleName, weighted: Weighted) -> Weights:
        """The safe weights of least error."""
        steps = self._steps(rule, weighted)
        if steps.any():
            tried = self._safe_only(self._weights(steps, weighted))
            found = self.engine.moments(tried.y_l, tried.y_u, self.engine.resolution.tuning_draws)
            steps = least_on_grid(steps, found.log_error(rule, self.counts))
        return self._safe_only(self._weights(steps.reshape(-1)[:1], weighted))

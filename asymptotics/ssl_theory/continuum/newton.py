"""Minimise Σ w |∇f|^p by damped Newton steps, on a graph or on a mesh.

Each term's gradient is one difference of two nodes on a graph, and two on a mesh.
"""

from collections.abc import Iterator

import numpy as np

from .._internal.arrays import Array
from ..errors import ConvergenceError
from .factor import Pattern, laplacian_diagonal

_SMOOTHING = 1e-8
_TOLERANCE = 1e-8
_STAGE_STEPS = 8


def _stages(exponent: float) -> Iterator[tuple[float, float, float]]:
    """Exponent, smoothing and tolerance of the easier problems that lead up to this one."""
    yield 2.0, _SMOOTHING, np.inf  # quadratic, so one step solves it
    if exponent < 2:
        yield from ((exponent, 10.0**-k, 10.0**-k) for k in range(2, 8))
    power = 3.0
    while power < exponent:
        yield power, _SMOOTHING, 0.2
        power *= 1.5


class Energy:
    """Σ_t weights[t] (Σ_a (f[center[t]] − f[arms[a, t]])² + δ²)^(p/2)."""

    def __init__(self, center: Array, arms: Array, weights: Array, free: Array) -> None:
        self.center, self.arms, self.weights, self.n = center, arms, weights, len(free)
        # The Hessian is a graph Laplacian on these pairs. On a mesh the arms' ends are one.
        pairs = [(center, arm) for arm in arms] + ([tuple(arms)] if len(arms) == 2 else [])
        self.first, self.second = np.concatenate(pairs, axis=1)
        self.pattern = Pattern(self.first, self.second, free)

    def _squares(self, values: Array, smoothing: float) -> tuple[Array, Array]:
        slopes = values[self.center] - values[self.arms]
        return slopes, (slopes * slopes).sum(axis=0) + smoothing**2

    def _step(
        self, values: Array, power: float, smoothing: float, rough: bool
    ) -> tuple[Array, float]:
        """Take one damped step in place. Returns the full step and the share of it taken."""
        slopes, squares = self._squares(values, smoothing)
        top = squares.max()  # powers are taken of ratios to it, so that none overflows
        pull = self.weights * (squares / top) ** (power / 2 - 1)
        forces = pull * slopes
        gradient = np.bincount(self.center, forces.sum(axis=0), self.n)
        gradient -= np.bincount(self.arms.ravel(), forces.ravel(), self.n)
        bend = (power - 2) * forces / squares
        stiffness = pull + bend * slopes.sum(axis=0)
        if len(slopes) == 2:
            stiffness = np.vstack([stiffness, -bend[0] * slopes[1]])
        stiffness, order = stiffness.ravel(), self.pattern.order
        diagonal = laplacian_diagonal(self.first, self.second, stiffness, self.n)
        step = np.zeros(self.n)
        system = diagonal, -stiffness
        found = self.pattern.solve_roughly(*system, gradient[order]) if rough else None
        step[order] = -(
            self.pattern.factorise(*system)(gradient[order]) if found is None else found
        )

        energy, decrease = pull @ squares / top, power * (gradient @ step) / top
        for share in 0.5 ** np.arange(60):
            trial = np.clip(values + share * step, 0, 1)
            with np.errstate(over="ignore"):
                reached = self.weights @ (self._squares(trial, smoothing)[1] / top) ** (power / 2)
            if reached <= energy * (1 + 1e-14) + share * decrease / 4:
                values[:] = trial
                return step, share
        return step, 0.0

    def minimise(self, start: Array, exponent: float, max_steps: int) -> tuple[Array, int]:
        """The minimiser with `start`'s values at the fixed nodes, and the steps it took."""
        fixed = np.delete(start, self.pattern.order)
        low, span = fixed.min(), np.ptp(fixed)
        if span == 0 or len(fixed) == self.n:
            return (start if span else np.full(self.n, low)), 0
        values, steps = np.clip((start - low) / span, 0, 1), 0
        # After a short step the Hessian has barely moved, and its last factor serves again. That
        # is blind to nearly flat regions, so only while the steps shrink fast.
        last, rough = np.inf, False
        stages = [(*stage, _STAGE_STEPS) for stage in _stages(exponent)]
        for power, smoothing, tolerance, most in [
            *stages,
            (exponent, _SMOOTHING, _TOLERANCE, max_steps),
        ]:
            size = np.inf
            for _ in range(min(most, max_steps - steps)):
                step, share = self._step(values, power, smoothing, rough and 2 <= power <= 6)
                size, steps = np.abs(step).max(), steps + 1
                last, rough = size, size < min(0.03, last / 2)
                # The energy hides unconverged flat regions at large exponents; the step does not.
                if size < tolerance or share == 0:
                    break
        if not size < _TOLERANCE:
            raise ConvergenceError(
                f"Newton's method did not converge in {steps} steps at `exponent` {exponent:g}. "
                "Use one between 1.1 and 20."
            )
        result = start.copy()
        result[self.pattern.order] = low + span * values[self.pattern.order]
        return result, steps

"""Solve (αI − A)x = b for many α, and find A's top eigenvalue, with one run of block Lanczos.

Several right-hand sides share one Krylov space, which about halves the steps that each would take.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from .._internal.arrays import Array
from .._internal.floats import lapack_outputs
from ..errors import ConvergenceError
from .operators import Operator

_KEPT_FLOATS = 2**26  # a longer basis is made again rather than stored
_WIDEST = 20  # right-hand sides, beyond which a block costs more than it saves
_SINGULAR = (
    "The linear system is singular to rounding. Raise alpha, or use a better-connected graph."
)


def _orthonormal(rows: Array, before: list[Array], size: float) -> tuple[Array, Array]:
    """Lower triangular L and orthonormal V with `rows` = LV, which are orthogonal to `before`."""
    lower, failed = lapack.dpotrf(blas.dgemm(1.0, rows, rows, trans_b=True), lower=True)
    pivots = lower.diagonal()
    if not failed and pivots.min() > 1e-3 * max(size, np.abs(lower).max()):
        (inverse,) = lapack_outputs(lapack.dtrtri(lower, lower=True))
        return lower, blas.dtrmm(1.0, inverse, rows, lower=True, overwrite_b=True)
    # The rows are nearly dependent. Reflections complete them with new directions.
    basis, upper = linalg.qr(np.vstack([*before, rows]).T, mode="economic", check_finite=False)
    return upper[-len(rows) :, -len(rows) :].T, np.asfortranarray(basis[:, -len(rows) :].T)


def _steps(operator: Operator, first: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Each block of the basis, with T's blocks on the diagonal and beside it."""
    before: list[Array] = []
    current, beyond = first, np.zeros((len(first),) * 2)
    while True:
        step = np.asfortranarray(operator(current))
        for previous in before:
            step = blas.dgemm(-1.0, beyond, previous, 1.0, step, trans_a=True, overwrite_c=True)
        diagonal = blas.dgemm(1.0, step, current, trans_b=True)
        if len(first) == first.shape[1]:
            yield current, diagonal, beyond
            return
        step = blas.dgemm(-1.0, diagonal, current, 1.0, step, overwrite_c=True)
        beyond, following = _orthonormal(step, [*before, current], np.abs(diagonal).max())
        yield current, diagonal, beyond
        before, current = [current], following


class Krylov:
    """The space that A spans from the rows of `rhs`. It grows as far as each question needs."""

    def __init__(self, operator: Operator, rhs: Array, most_steps: int | None = None) -> None:
        self.n, self.norms = rhs.shape[1], linalg.norm(rhs, axis=1)
        self.most_steps, unit = (
            most_steps or 1000 + 20 * self.n,
            rhs / (self.norms[:, None] + 1e-300),
        )
        if self.n < 3 * len(rhs):  # the whole space is one block
            self.start, first = unit, np.eye(self.n)
        else:
            self.start, first = _orthonormal(np.asfortranarray(unit), [], 1.0)
        self.width, self._again = len(first), partial(_steps, operator, first)
        self.steps = self._again()
        self.columns: list[Array] = []  # of T, from its diagonal down
        self.basis: list[Array] | None = []
        self._grow(1)

    def _grow(self, count: int) -> None:
        for vectors, diagonal, beyond in islice(self.steps, count):
            self.columns.append(np.hstack([diagonal, beyond]))
            if self.basis is not None:
                self.basis.append(vectors)
                self.basis = self.basis if len(self.basis) * vectors.size < _KEPT_FLOATS else None
        rows = np.arange(self.width)[:, None]
        band = np.array(self.columns)[:, rows, rows + np.arange(self.width + 1)]
        self.band = band.reshape(-1, self.width + 1).T

    @property
    def size(self) -> float:
        """A's order of magnitude."""
        return float(np.abs(self.band).max()) + 1e-60

    def _until(self, error: Callable[[], float], tolerance: float) -> None:
        """Grow until the error is small, looking again where its rate of decay says."""
        last, count = np.inf, 0
        while (now := error()) > tolerance:
            if (steps := len(self.columns)) >= self.most_steps:
                raise ConvergenceError(_SINGULAR)
            left = (
                count * np.log(now / tolerance) / np.log(last / now)
                if np.inf > last > now
                else np.inf
            )
            last, count = now, int(np.clip(0.7 * left + 1, 1, 3 + steps // 2))
            self._grow(count)

    def _solved(self, alpha: float, columns: Array) -> Array | None:
        """(αI − T)⁻¹ times them; None if α is not above T's spectrum."""
        band = -self.band
        band[0] += alpha
        *_, solution, failed = lapack.dpbsv(band, columns, lower=True, overwrite_ab=True)
        return None if failed else solution

    def _residuals(self, columns: Array) -> Array:
        return linalg.norm(
            self.columns[-1][:, self.width :].T @ columns[-self.width :], axis=0, check_finite=False
        )

    def coefficients(self, alpha: float) -> Array:
        """The solutions in the basis, as columns; these have the solutions' norms."""
        columns = np.zeros((self.band.shape[1], len(self.start)))
        columns[: self.width] = self.start.T * self.norms
        if (solution := self._solved(alpha, columns)) is None:
            raise ConvergenceError(_SINGULAR)
        return solution

    def reach(self, alpha: float, tolerance: float) -> "Krylov":
        """Make it good, to this relative residual, for every α from this one upward."""
        self._until(
            lambda: np.max(self._residuals(self.coefficients(alpha)) / (self.norms + 1e-300)),
            tolerance,
        )
        return self

    def top(self, tolerance: float = 1e-6) -> float:
        """A's largest eigenvalue, to twice the tolerance's digits, if a row of `rhs` is random."""
        value, vector = self.band[0].max(), np.ones((self.width, 1))
        gap = size = self.size

        def error() -> float:
            # Inverse iteration, at a shift that closes in on T's top eigenvalue from above.
            nonlocal value, vector, gap
            vector = np.vstack([vector, np.full((self.band.shape[1] - len(vector), 1), 1e-8)])
            for _ in range(1000):
                if (image := self._solved(shift := value + gap, vector)) is None:
                    value, gap = shift, 4 * gap
                    continue
                square = np.vdot(image, image)
                value, vector = (
                    max(value, shift - np.vdot(image, vector) / square),
                    image / square**0.5,
                )
                residual = self._residuals(vector).item() / size
                if gap < size * max(1e-3 * residual**2, 1e-13):
                    gap = max(gap, size * residual**2)
                    return residual
                gap = max((shift - value) / 30, 1e-14 * size)
            raise ConvergenceError("The top eigenvalue was not found.")

        self._until(error, tolerance)
        return float(value)

    def solve(self, alphas: Array, count: int | None = None) -> Array:
        """Solutions of shape (alphas, right-hand sides, n), for the first `count` of those."""
        weights = np.hstack([self.coefficients(alpha)[:, :count] for alpha in alphas])
        vectors = iter(self.basis) if self.basis else (step[0] for step in self._again())
        total, batch = np.zeros((weights.shape[1], self.n), order="F"), max(8 // self.width, 1)
        for start in range(0, len(weights), batch * self.width):
            part = weights[start : start + batch * self.width]
            blocks = list(islice(vectors, len(part) // self.width))
            stacked = blocks[0] if len(blocks) == 1 else np.vstack(blocks)
            total = blas.dgemm(1.0, part.T, stacked, 1.0, total, overwrite_c=True)
        return np.ascontiguousarray(total).reshape(len(alphas), -1, self.n)


def solve_shifted(
    operator: Operator, rhs: Array, alpha: float, tolerance: float, most_steps: int | None = None
) -> Array:
    """(αI − A)⁻¹ times each row, for any number of rows."""
    groups = np.array_split(rhs, -(-len(rhs) // _WIDEST))
    runs = (Krylov(operator, rows, most_steps).reach(alpha, tolerance) for rows in groups)
    return np.vstack([run.solve(np.array([alpha]))[0] for run in runs])

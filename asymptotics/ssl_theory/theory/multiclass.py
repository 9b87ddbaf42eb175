"""K classes with one covariance. An extension by this project, not a theorem of the paper.

The matrices Θ and S stand where θ and s do for two classes; q and α(ξ) are unchanged.
"""

from functools import cached_property
from typing import NoReturn

import numpy as np
from scipy import special
from scipy.optimize import elementwise

from .._internal import checks as check
from .._internal.arrays import EPS, Array, in_blocks
from .._internal.roots import find_root
from ..errors import ConvergenceError, OutsideTheoryError
from ..results import orthant
from ..results.scores import MulticlassScores
from . import positions
from .resolvent import LOWEST, Resolvent, Sums

# I − Θ is formed by subtraction, so positions stop while it still has five digits.
LAST = 25.0
_FEW_CLASSES = 20  # beyond this the search does without the confusion matrix where it can
# Steps at which the error is scanned: logit(ξ/ξ_sup), or log|ξ| on a branch without an end.
_SCAN = np.array([-20, -9, -6, -4.5, *np.arange(-3.5, 4, 0.75), 5, 6.5, 8, 10, 13, 17, 22])


def _mixing(resolvent: "MulticlassResolvent", diagonal: Array, xi: Array) -> Array:
    """What the K − 1 signal directions add to q/ξ² at the model's own p.

    The limit drops this term of order K/p, but it grows like (1 − θ)⁻² and costs ten tied classes
    three points at p = 200. It is tr(Q_Σ Σ Q_Σ C − QCQC)/p, for Σ the covariance of all the data,
    less the noise that only rescales the scores. For two classes that is all of it.
    """
    root, values = np.sqrt(resolvent.priors), resolvent.values
    signal, spread, bend = (
        root[:, None] * resolvent.gram(diagonal ** (k + 1) * values**k) * root for k in range(3)
    )
    sizes, axes = np.linalg.eigh(signal)
    spread, bend, xi = axes.mT @ spread @ axes, axes.mT @ bend @ axes, xi[:, None]
    gain = 1 / np.maximum(1 - xi * sizes, EPS)
    own, curve = (np.diagonal(matrix, axis1=1, axis2=2) for matrix in (spread, bend))
    cross = (spread**2 @ gain[:, :, None])[:, :, 0]
    noise = gain * (gain * own + xi**2 * cross + 2 * xi * curve)
    power = (gain * sizes) ** 2 + 1e-300
    others, total = power @ (1 - np.eye(len(root))), power.sum(axis=1, keepdims=True)
    harmful = others / total * (1 + power / total)  # 1 − share², with no cancellation
    return np.maximum((noise * harmful).sum(axis=1), 0) / resolvent.spectrum.counts.sum()


def _moments(resolvent: "MulticlassResolvent", x: Array, c_l: Array, c_u: Array) -> Array:
    """A over c_l ξ/c_u, and a root of V on that scale, stacked on the second axis."""
    priors, classes = resolvent.priors, len(resolvent.priors)
    targets = np.eye(classes) - priors
    diagonal, xi = resolvent.diagonal(x), resolvent.xi(x)[:, None, None]
    noise = (diagonal * resolvent.values) ** 2 @ resolvent.shares
    room = np.maximum(1 - xi.ravel() ** 2 * noise / c_u, EPS)
    mixing = _mixing(resolvent, diagonal, xi.ravel())
    # The term is the first of a series, so it is kept from doing more than doubling V.
    load = xi.ravel() ** 2 * mixing / (c_u * room)
    mixing, load = mixing / (1 + load), load / (1 + load)
    noise, room = (noise + mixing)[:, None, None], room / (1 + load)
    signal = resolvent.gram(diagonal) * priors
    sizes, axes = np.linalg.eigh(resolvent.gram(diagonal**2 * resolvent.values))
    gain = np.linalg.solve(np.eye(classes) - xi * signal, targets[None])
    means, root_priors = signal @ gain, np.sqrt(priors)[:, None]
    parts = [  # V's three terms are these, each transposed times itself
        np.sqrt(np.maximum(sizes, 0))[:, :, None] * axes.mT @ (priors[:, None] * gain),
        np.sqrt(noise / c_l[:, None, None]) * root_priors * targets,
        np.sqrt(noise / c_u[:, None, None]) * xi * root_priors * means,
    ]
    root = np.asarray(np.linalg.qr(np.hstack(parts), mode="r")).mT
    return np.stack([means, root / np.sqrt(room)[:, None, None]], axis=1)


def _law(resolvent: "MulticlassResolvent", x: Array, c_l: Array, c_u: Array) -> tuple[Array, ...]:
    """A and a root of V on a common scale, e² on that scale, and the factor that restores it."""
    classes = len(resolvent.priors)
    check.require_memory(
        12.0 * len(x) * classes**2, f"This sweep over {classes} classes", "Split it."
    )
    moments = in_blocks(lambda *a: _moments(resolvent, *a), resolvent.block_rows, x, c_l, c_u)
    means, root = moments[:, 0], moments[:, 1]
    square = 2 * ((means**2).sum(axis=2) @ resolvent.priors + (root**2).sum(axis=(1, 2)))
    return means, root, square, np.abs(resolvent.xi(x)) * c_l / c_u


def _count(classes: int, work: float, least: int) -> int:
    """Quadrature points for a given amount of work, which grows as K³ a point."""
    return int(2 ** np.clip(np.floor(np.log2(work / classes**3)), np.log2(least), 14))


def at_position(
    resolvent: "MulticlassResolvent", x: Array, c_l: Array, c_u: Array
) -> tuple[Array, MulticlassScores]:
    """e, with e²/2 = ‖F_u‖²/n_u, and the scores over e."""
    means, root, square, factor = _law(resolvent, x, c_l, c_u)
    means, root = (array / np.sqrt(square)[:, None, None] for array in (means, root))
    mistakes = orthant.refined_log_mistakes(means, root, _count(len(resolvent.priors), 1.1e6, 128))
    return factor * np.sqrt(square), MulticlassScores(means, root @ root.mT, mistakes)


def at_norm(
    resolvent: "MulticlassResolvent", e: Array, c_l: Array, c_u: Array
) -> tuple[Array, MulticlassScores]:
    """The position of ξ_e, and the scores over e there."""
    x, some = np.full(len(e), -np.inf), e > 0
    if some.any():
        x[some] = _from_norm(resolvent, e[some], c_l[some], c_u[some])
    return x, at_position(resolvent, x, c_l, c_u)[1]


def _from_norm(resolvent: "MulticlassResolvent", e: Array, c_l: Array, c_u: Array) -> Array:
    """The position of ξ_e, for e > 0."""

    def excess(x: Array, e: Array, c_l: Array, c_u: Array) -> Array:
        *_, square, factor = _law(resolvent, x, c_l, c_u)
        return np.log(np.maximum(factor / e, 1e-300)) + np.log(square) / 2

    end = np.minimum(positions.supremum(resolvent, c_u), LAST)
    x = find_root(excess, LOWEST, end, e, c_l, c_u)
    if (bad := np.flatnonzero(np.abs(excess(x, e, c_l, c_u)) > 1e-4)).size:
        raise OutsideTheoryError(
            f"`e` = {e[bad[0]]:g} puts xi at the very end of its range, which is resolved for "
            "two classes only. Use a smaller value, or leave it out for the best."
        )
    return x


def best_position(resolvent: "MulticlassResolvent", c_l: Array, c_u: Array, limit: Array) -> Array:
    """The position of least error up to `limit`; −∞ where that is the end point e → 0."""
    count = _count(len(resolvent.priors), 3.3e4, 16)

    def position(step: Array, end: Array) -> Array:
        """The position that lies a given step along a branch that stops at `end`."""
        return np.minimum(-np.logaddexp(-end, np.logaddexp(0, -end) - step), LAST)

    def log_error(step: Array, end: Array, c_l: Array, c_u: Array) -> Array:
        means, root, *_ = _law(resolvent, position(step, end), c_l, c_u)
        error = np.zeros(len(step))
        if len(resolvent.priors) > _FEW_CLASSES:
            error = 1 - orthant.chance_right(means, root, 256) @ resolvent.priors
        result, rare = np.log(np.maximum(error, 1e-3)), error < 1e-3
        if rare.any():
            mistakes = orthant.log_mistakes(means[rare], root[rare], count)
            result[rare] = special.logsumexp(mistakes, axis=(1, 2), b=resolvent.priors[:, None])
        return result

    def search(end: Array, c_l: Array, c_u: Array) -> Array:
        steps = np.concatenate([[-np.inf], _SCAN])
        cells = np.broadcast_arrays(steps, end[:, None], c_l[:, None], c_u[:, None])
        scan = log_error(*(cell.ravel() for cell in cells)).reshape(len(end), -1)
        best, least = steps[scan.argmin(axis=1)], scan.min(axis=1)
        middle, sides = scan[:, 2:-1], np.stack([scan[:, 1:-2], scan[:, 3:]])
        point, cell = np.nonzero((middle <= sides.min(axis=0)) & (middle < sides.max(0) - 1e-9))
        if len(point):
            found = elementwise.find_minimum(
                log_error,
                (_SCAN[cell], _SCAN[cell + 1], _SCAN[cell + 2]),
                args=(end[point], c_l[point], c_u[point]),
                tolerances={"xatol": 1e-5, "xrtol": 0, "fatol": 1e-10},
            )
            if not found.success.all():
                raise ConvergenceError("The search for the best alpha did not converge.")
            for i, step, value in zip(point, found.x, found.f_x, strict=True):
                if value < least[i]:
                    best[i], least[i] = step, value
        return np.where(least < scan[:, 0] - 1e-9, position(best, end), -np.inf)

    end = np.minimum(positions.supremum(resolvent, c_u), limit)
    return in_blocks(search, 2**16 // len(resolvent.priors) ** 2 // len(_SCAN), end, c_l, c_u)


class MulticlassResolvent(Resolvent):
    """A resolvent whose θ is the largest eigenvalue of Θ."""

    def gram(self, diagonal: Array) -> Array:
        """Mᵀ diag(d) M for each row d of eigenvalues."""
        means, group = self._support

        def block(diagonal: Array) -> Array:
            return (means.T * diagonal[:, None, group]) @ means

        return in_blocks(block, 2**20 // max(means.size, 1), diagonal) / self.top

    @cached_property
    def _support(self) -> tuple[Array, Array]:
        """The coordinates in which the means differ, and the eigenvalue of each."""
        spectrum = self.spectrum
        used = spectrum.means.any(axis=1)
        group = np.repeat(np.arange(len(spectrum.values)), spectrum.counts)
        return spectrum.means[used], group[used]

    def signal(self, diagonal: Array) -> Array:
        root = np.sqrt(self.priors)
        return np.linalg.eigvalsh(root[:, None] * self.gram(diagonal) * root)[:, -1]

    def sums(self, x: Array) -> Sums:
        sums = super().sums(x)
        signal = in_blocks(lambda x: self.signal(self.diagonal(x)), self.block_rows, x)
        return sums._replace(signal=signal, slack=np.maximum(1 - sums.xi * signal, EPS))

    @property
    def block_rows(self) -> int:
        return 2**20 // (len(self.values) + len(self.priors) ** 2)

    at_position = at_position
    at_norm = at_norm
    best_position = best_position

    def without_labels(self, c: Array) -> NoReturn:
        raise OutsideTheoryError(
            "`c_l` = 0 is spectral clustering, which is defined for two classes only."
        )

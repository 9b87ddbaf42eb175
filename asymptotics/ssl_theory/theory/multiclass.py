"""K classes with one covariance. An extension by this project, not a theorem of the paper.

The matrices Θ and S stand where θ and s do for two classes; q and α(ξ) are unchanged.
"""

from functools import cached_property
from typing import NoReturn

import numpy as np

from .._internal import checks as check
from .._internal.arrays import EPS, Array, in_blocks
from .._internal.roots import find_root
from ..errors import NoLabelsError, OutsideTheoryError
from ..results.scores import MulticlassScores
from . import positions, search
from .resolvent import LOWEST, Resolvent, Sums
from .search import LAST


def _moments(resolvent: "MulticlassResolvent", x: Array, c_l: Array, c_u: Array) -> Array:
    """A over c_l ξ/c_u, and a root of V on that scale, stacked on the second axis."""
    priors, classes = resolvent.priors, len(resolvent.priors)
    targets = np.eye(classes) - priors
    given = np.sqrt(resolvent.given)[:, None] * (np.eye(classes) - resolvent.given)
    diagonal, xi = resolvent.diagonal(x), resolvent.xi(x)[:, None, None]
    noise = (diagonal * resolvent.values) ** 2 @ resolvent.shares
    room = np.maximum(1 - xi.ravel() ** 2 * noise / c_u, EPS)
    noise = noise[:, None, None]
    signal = resolvent.gram(diagonal) * priors
    sizes, axes = np.linalg.eigh(resolvent.gram(diagonal**2 * resolvent.values))
    gain = np.linalg.solve(np.eye(classes) - xi * signal, targets[None])
    means, root_priors = signal @ gain, np.sqrt(priors)[:, None]
    parts = [  # V's three terms are these, each transposed times itself
        np.sqrt(np.maximum(sizes, 0))[:, :, None] * axes.mT @ (priors[:, None] * gain),
        np.sqrt(noise / c_l[:, None, None]) * given / resolvent.kept,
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
    return means, root, square, np.abs(resolvent.xi(x)) * resolvent.kept * c_l / c_u


def at_position(
    resolvent: "MulticlassResolvent", x: Array, c_l: Array, c_u: Array, sums: Sums | None = None
) -> tuple[Array, MulticlassScores]:
    """e, with e²/2 = ‖F_u‖²/n_u, and the scores over e."""
    means, root, square, factor = _law(resolvent, x, c_l, c_u)
    means, root = (array / np.sqrt(square)[:, None, None] for array in (means, root))
    return factor * np.sqrt(square), MulticlassScores(means, root)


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
    best_position = search.best_position

    def without_labels(self, c: Array) -> NoReturn:
        raise NoLabelsError(
            "`c_l` = 0 is spectral clustering, which is defined for two classes only."
        )

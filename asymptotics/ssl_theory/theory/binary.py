"""The scores of two classes at a position (eqs. 14, 15 and 58), free of poles.

With D = 1 − q/c_u, L = (q/ξ²)(1 − θ)²/c_l and N = (θ/ξ)² + s/ξ² + L, those equations read

    e² = ϱ u² N/D,    ϱm²/e² = (θ/ξ)² D/N,    σ_k²/e² = (s_k/ξ² + L) D/N + q/c_u,

where u = 2c_l ξ/(c_u(1 − θ)). The ratio D/N is called `weight` below.
"""

import numpy as np

from .._internal.arrays import EPS, Array, in_blocks
from .._internal.roots import find_root
from ..results.rules import RuleName
from ..results.scores import BinaryScores
from . import tradeoff
from .equations import class_means
from .resolvent import HIGHEST, LOWEST, Resolvent, Sums


def label_term(resolvent: Resolvent, sums: Sums, c_l: Array) -> Array:
    """L."""
    return sums.noise * sums.slack**2 / (resolvent.worth * c_l)


def power(resolvent: Resolvent, sums: Sums, c_l: Array) -> Array:
    """N."""
    return sums.signal**2 + sums.spread + label_term(resolvent, sums, c_l)


def _amplitude(resolvent: Resolvent, sums: Sums, c_l: Array, c_u: Array) -> Array:
    """√ϱ |u|."""
    return 2 * np.sqrt(resolvent.rho) * resolvent.kept * (c_l / c_u) * np.abs(sums.xi) / sums.slack


def unit_scores(
    resolvent: Resolvent, sums: Sums, weight: Array, noise: Array, rest: Array
) -> BinaryScores:
    """Scores of mean square 1, given D/N, L and the variance that does not scale with D/N."""
    gap = sums.signal * np.sqrt(weight / resolvent.rho)
    variances = (resolvent.class_spread(sums) + noise) * weight + rest
    return BinaryScores(class_means(gap, resolvent.priors), np.sqrt(variances).T)


def at_position(
    resolvent: Resolvent, x: Array, c_l: Array, c_u: Array, sums: Sums | None = None
) -> tuple[Array, BinaryScores]:
    """e, and the scores over e."""
    sums = sums or resolvent.sums(x)
    load = np.minimum(sums.q / c_u, 1 - EPS)
    weight = (1 - load) / power(resolvent, sums, c_l)
    e = _amplitude(resolvent, sums, c_l, c_u) / np.sqrt(weight)
    return e, unit_scores(resolvent, sums, weight, label_term(resolvent, sums, c_l), load)


def _from_norm(resolvent: Resolvent, e: Array, c_l: Array, c_u: Array) -> Array:
    """The position of ξ_e, for e > 0: the root of ϱu²N/e² + q/c_u = 1."""

    def excess(x: Array, e: Array, c_l: Array, c_u: Array) -> Array:
        sums = resolvent.sums(x)
        log_u = np.log(2 * resolvent.kept * c_l / (c_u * e)) - np.log(sums.slack)
        scores = 2 * log_u + np.log(resolvent.rho * power(resolvent, sums, c_l))
        return 2 * np.log(sums.xi) + np.logaddexp(scores, np.log(sums.noise / c_u))

    return find_root(excess, LOWEST, HIGHEST, e, c_l, c_u)


def at_norm(resolvent: Resolvent, e: Array, c_l: Array, c_u: Array) -> tuple[Array, BinaryScores]:
    """The position of ξ_e, and the scores over e there.

    D/N is taken from e, since D itself is lost to rounding near q = c_u. Once ξ stands at
    the cap 1/λ₀, whatever e asks beyond is noise along the norm coordinate.
    """
    x, some = np.full(len(e), -np.inf), e > 0
    x[some] = _from_norm(resolvent, e[some], c_l[some], c_u[some])
    sums = resolvent.sums(x)
    total, load = power(resolvent, sums, c_l), sums.q / c_u
    amplitude = _amplitude(resolvent, sums, c_l, c_u)
    weight = np.where(e > 0, (amplitude / np.where(e > 0, e, 1.0)) ** 2, 1 / total)
    beyond = np.where(x == HIGHEST, np.maximum(1 - load - total * weight, 0.0), 0.0)
    rest = load + resolvent.norm_shares[:, None] * beyond
    return x, unit_scores(resolvent, sums, weight, label_term(resolvent, sums, c_l), rest)


def without_labels(resolvent: Resolvent, c: Array) -> BinaryScores:
    """The limit e → ∞, or c_l → 0: the top eigenvector of Ŵ for c points per dimension."""
    sums = resolvent.sums(np.full(np.size(resolvent.strength), HIGHEST))
    if not np.any(resolvent.has_xi_m):
        return BinaryScores(np.zeros((len(c), 2)), np.ones((len(c), 2)))
    load = np.where(resolvent.has_xi_m, sums.q / np.maximum(c, sums.q), 1.0)
    weight = (1 - load) / (sums.signal**2 + sums.spread)
    return unit_scores(resolvent, sums, weight, np.zeros(1), load)


def best_position(
    resolvent: Resolvent, c_l: Array, c_u: Array, limit: Array, rule: RuleName, which: Array
) -> Array:
    """The position of least error up to `limit`; −∞ where that is the end point e → 0."""
    if resolvent.weights.sum() < 1e-60:
        return np.full(c_l.shape, -np.inf)
    slope = tradeoff.Slope(resolvent, rule)

    def search(c_l: Array, c_u: Array, limit: Array, which: Array) -> Array:
        point, x = slope.minima(c_l * resolvent.worth, c_u, which)
        x, best = np.minimum(x, limit[point]), np.empty(len(c_l))
        best[point] = x
        if (rival := np.bincount(point)[point] > 1).any():
            point, x = point[rival], x[rival]
            scores = at_position(resolvent.take(which[point]), x, c_l[point], c_u[point])[1]
            order = np.lexsort((scores.rough_log_error(rule, resolvent.priors), point))
            points, firsts = np.unique(point[order], return_index=True)
            best[points] = x[order[firsts]]
        return best

    return in_blocks(search, 2**14, c_l, c_u, limit, which)


class BinaryResolvent(Resolvent):
    """The operations of `multiclass.MulticlassResolvent`, in closed form for two classes."""

    at_position = at_position
    at_norm = at_norm
    without_labels = without_labels
    best_position = best_position

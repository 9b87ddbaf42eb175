"""When the ε-graph on uniform points in the unit cube is connected."""

import math

import numpy as np
from scipy import optimize, special

from .._internal import checks as check
from .._internal.floats import underflow_ignored
from .profiles import ball_volume, checked_dim


def checked_n(n: int) -> int:
    return check.count("n", n, least=3, most=10**12)


@underflow_ignored
def connection_probability(n: int, dim: int, epsilon: float) -> float:
    """The chance that the graph is connected.

    In one dimension, with both end points among the n, this is exact to 1e-30. In more it is a
    heuristic that counts isolated points, checked up to five dimensions.

    Parameters
    ----------
    n, dim : int
        The number of points, and their dimension.
    epsilon : float
        The graph's radius.

    Returns
    -------
    float
    """
    n, dim, epsilon = checked_n(n), checked_dim(dim), check.positive("epsilon", epsilon)
    if epsilon >= math.sqrt(dim):
        return 1.0
    if dim == 1:
        return _on_interval(n, epsilon)
    k = np.arange(dim + 1)  # the codimension of the face that the point is near
    log_degree = math.log(n * ball_volume(dim)) + dim * math.log(epsilon)
    log_slab = math.log(n * ball_volume(dim - 1)) + (dim - 1) * math.log(epsilon)
    terms = np.log(special.comb(dim, k)) + k * (k * math.log(2) - log_slab)
    log_isolated = math.log(n) + special.logsumexp(terms - np.exp(log_degree - k * math.log(2)))
    return math.exp(-math.exp(min(log_isolated, 700)))


def _on_interval(n: int, epsilon: float) -> float:
    """Σ (−1)ᵏ binom(n−1, k) (1 − kε)₊^(n−2), whose terms cancel heavily."""
    import mpmath

    long_gaps = (n - 1) * math.exp((n - 2) * math.log1p(-epsilon))
    if long_gaps > 80 or (n - 1) * epsilon <= 1:  # the chance is below exp(−long_gaps)
        return 0.0
    with mpmath.workdps(90):
        terms = (
            (-1) ** k * mpmath.binomial(n - 1, k) * (1 - k * mpmath.mpf(epsilon)) ** (n - 2)
            for k in range(min(math.ceil(1 / epsilon), int(4 * long_gaps) + 40))
        )
        return min(max(float(mpmath.fsum(terms)), 0.0), 1.0)


@underflow_ignored
def connection_radius(n: int, dim: int, probability: float = 0.95) -> float:
    """The ε at which the graph is connected with this probability.

    Parameters
    ----------
    n, dim : int
        The number of points, and their dimension.
    probability : float, optional

    Returns
    -------
    float
    """
    chance = check.number("probability", probability)
    check.require("probability", chance, 1e-9 <= chance <= 1 - 1e-9, "lie between 0 and 1")

    def excess(log_epsilon: float) -> float:
        return connection_probability(n, dim, math.exp(log_epsilon)) - chance

    widest = math.log(checked_dim(dim)) / 2 + 1e-9
    return math.exp(optimize.brentq(excess, -math.log(checked_n(n)) - 5, widest, xtol=1e-10))


def transport_rate(n: int, dim: int) -> float:
    """ℓₙ: ε must be well above it, and for dim ≥ 2 it is the order of the ∞-transport distance.

    Parameters
    ----------
    n, dim : int
        The number of points, and their dimension.

    Returns
    -------
    float
    """
    n, dim = checked_n(n), checked_dim(dim)
    if dim == 1:
        return math.sqrt(math.log(math.log(n)) / n)
    return math.log(n) ** 0.75 / math.sqrt(n) if dim == 2 else (math.log(n) / n) ** (1 / dim)

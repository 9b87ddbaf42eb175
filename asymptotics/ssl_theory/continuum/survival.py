"""How much of two labels' difference reaches the rest of the graph. These are heuristics.

They are for the standard problem: uniform points in the unit cube and the indicator profile,
with labels at the ends of the interval, or at (0.2, ½, …) and (0.8, ½, …) in more dimensions.
"""

import math
from functools import reduce

import numpy as np
from scipy import special

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from .connectivity import checked_n
from .profiles import ball_volume, checked_dim, checked_exponent, sigma_eta

# Around each label the field is radial out to a radius that stands for the rest of the cube.
# Against (dim − 1)/(exponent − 1), it is half the labels' distance at 0, and the square's
# measured capacities give it at exponents 4 and 2.
_DECAY = np.array([0, 1 / 3, 1, 5])
_LOG_REACH = np.log([0.3, 0.4769, 1.11, 1.11 * math.exp(4 * 1.267)])
WIDEST_CHECKED = 0.2


def label_positions(dim: int) -> Array:
    """Where the standard problem has its labels, 0 and 1."""
    positions = np.full((2, checked_dim(dim)), 0.5)
    positions[:, 0] = (0, 1) if dim == 1 else (0.2, 0.8)
    return positions


def label_distance(dim: int) -> float:
    return 1.0 if dim == 1 else 0.6


@underflow_ignored
def surviving_share(n: int, dim: int, exponent: float, epsilon: float) -> float:
    """The amplitude A: the mean over one label's neighbours less that over the other's.

    Two spikes and the smooth bulk share the unit jump like resistors in series.

    Parameters
    ----------
    n, dim : int
        The number of points, and their dimension.
    exponent : float
        The p of the p-Laplacian, above 1.
    epsilon : float
        The graph's radius.

    Returns
    -------
    float
        The bare formula. `assess` gives it only where it is checked, and otherwise measures it.

    Examples
    --------
    >>> round(surviving_share(1280, 1, 2, 0.02), 3)
    0.742
    """
    n, dim, exponent = checked_n(n), checked_dim(dim), checked_exponent(exponent)
    epsilon, limit = check.positive("epsilon", epsilon), label_distance(dim)
    check.require("epsilon", epsilon, epsilon < limit, f"be below the labels' distance, {limit:g}")
    power, inside = 1 / (exponent - 1), 0.5 if dim == 1 else 1.0
    log_load = math.log(n / (2 * inside * ball_volume(dim))) + exponent * math.log(epsilon)
    if dim == 1:
        log_bulk = math.log1p(-epsilon)
    else:  # twice ∫ (area of the sphere of radius r)^(−power) dr, from ε/2 outward
        decay, inner = (dim - 1) * power, math.log(epsilon / 2)
        span = np.interp(decay, _DECAY, _LOG_REACH) - inner
        log_bulk = math.log(2 * span * special.exprel((1 - decay) * span)) + (1 - decay) * inner
        log_bulk -= power * math.log(dim * ball_volume(dim))
    log_spikes = math.log(2) + power * (log_load + math.log(sigma_eta(dim, exponent)))
    return float(special.expit(log_bulk - log_spikes))


def improved_bias(epsilon: float) -> float:
    """The RMS bias of the improved model on the interval."""
    return 2 * epsilon / math.sqrt(3)


@underflow_ignored
def higher_order_share(n: int, dim: int, order: float, epsilon: float, tau: float = 1.0) -> float:
    """The share of the limiting solution that higher-order regularization keeps.

    Point labels act as noisy observations. They stand at ¼ and ¾ of the interval, or as in the
    standard problem in two dimensions.

    Parameters
    ----------
    n, dim : int
        The number of points, and their dimension.
    order : float
        The power of the Laplacian, above dim/2.
    epsilon : float
        The graph's radius.
    tau : float, optional
        As in `solve_higher_order`.

    Returns
    -------
    float
    """
    n, dim = checked_n(n), check.count("dim", dim, least=1, most=2)
    epsilon, tau, order = map(check.positive, ("epsilon", "tau", "order"), (epsilon, tau, order))
    check.require("order", order, dim / 2 < order <= 20, f"be above dim/2 = {dim / 2:g}, up to 20")
    k = np.arange(20_000 if dim == 1 else 600)
    place = 0.25 if dim == 1 else 0.2
    # Only modes that are odd along the first axis tell the labels apart.
    factors = [4 * np.cos(np.pi * k * place) ** 2 * (k % 2), np.where(k, 2, 1) * (1 - k % 2)][:dim]
    eigenvalues = reduce(np.add.outer, [(np.pi * k) ** 2] * dim) + tau**2
    gap = np.sum(reduce(np.multiply.outer, factors) * np.maximum(eigenvalues, 1) ** -order)
    log_stiffness = math.log(2 * ball_volume(dim) / sigma_eta(dim, 2)) - 2 * math.log(epsilon)
    log_noise = math.log(n) - order * np.logaddexp(log_stiffness, 2 * math.log(tau))
    return float(special.expit(np.log(max(gap, 1e-300)) - log_noise))


def checked_share(n: int, dim: int, exponent: float, epsilon: float) -> float | None:
    """`surviving_share`, within the range in which simulation bears it out to about 0.05."""
    inside = dim <= 2 and 2 <= exponent <= 12 / dim and epsilon <= WIDEST_CHECKED
    least_degree = 12 if dim == 1 or exponent >= 3 else 25
    dense = inside and n * ball_volume(dim) * epsilon**dim >= least_degree
    return surviving_share(n, dim, exponent, epsilon) if dense else None

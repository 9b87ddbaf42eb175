"""The surviving share by a few solves, where no checked formula gives it."""

import numpy as np

from .._internal.arrays import Progress
from ..errors import ConvergenceError, DisconnectedError, TooLargeError
from .geometry import standard_points
from .profiles import ball_volume
from .variational import solve_p_laplacian

_SAMPLES, _TRIES = 5, 12
_MOST_WORK = 1.5e7  # Newton steps times the cost of one, in edges; about a second a sample


def mean_degree(n: int, dim: int, epsilon: float) -> float:
    """Away from the boundary."""
    return float((n - 1) * min(ball_volume(dim) * min(epsilon, 10) ** dim, 1))


def _share(n: int, dim: int, exponent: float, epsilon: float, labels: int, seed: int) -> float:
    if labels == 2:
        points = standard_points(n, dim, seed)
        solved = solve_p_laplacian(points, [0, 1], [0, 1], exponent=exponent, epsilon=epsilon)
        return solved.amplitude(0, 1)
    points = np.random.default_rng(seed).random((n, dim))
    points[:labels, 0] = (np.arange(labels) + points[:labels, 0]) / labels  # evenly, for less noise
    first, known = points[:, 0], np.arange(labels)
    solved = solve_p_laplacian(points, known, first[known], exponent=exponent, epsilon=epsilon)
    return float(np.polyfit(first[labels:], solved.values[labels:], 1)[0])


def measured_share(
    n: int, dim: int, exponent: float, epsilon: float, labels: int, progress: Progress
) -> float | None:
    """The mean over a few connected samples; None if they are too large to solve in seconds.

    Two labels are the standard problem's. More lie at random and carry their first coordinate, and
    the share is the slope of the solution against it.
    """
    steps = (
        1
        if exponent == 2
        else 10 * max(exponent / 4, 1)
        if exponent > 2
        else 15 / (exponent - 1) ** 0.5
    )
    band = n * min(epsilon, 1)
    work = n * (mean_degree(n, dim, epsilon) + 10 + min(band, 300 * dim**2) ** 2 / 2000)
    if (steps + 3) * work > _MOST_WORK:
        return None
    shares: list[float] = []
    for seed in range(_TRIES):
        try:
            shares.append(_share(n, dim, exponent, epsilon, labels, seed))
        except DisconnectedError:
            continue
        except (ConvergenceError, TooLargeError):
            return None
        if progress:
            progress(len(shares), _SAMPLES)
        if len(shares) == _SAMPLES:
            break
    return float(np.clip(np.mean(shares), 0, 1)) if len(shares) > 1 else None

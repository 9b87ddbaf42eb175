"""The true eigenvalues behind sample ones, which sampling has spread apart."""

import numpy as np
from scipy import optimize

from .._internal.arrays import Array

_STEP = 0.07  # between candidate eigenvalues, in logarithm


def unspread(values: Array, dof: int, hidden: int) -> Array:
    """All true eigenvalues, ascending, from the non-zero sample ones and a count of the others.

    With m the Stieltjes transform of the rows' Gram matrix and z = −1/m(a), the Marchenko–Pastur
    equation says Σ t/(z − t) = dof (a/z − 1) for every a off the real axis. That is linear in how
    many eigenvalues t take each candidate value, so the counts follow by non-negative least
    squares, as in El Karoui's estimator.
    """
    count, logs = len(values) + hidden, np.log(values)
    reach = logs[0] - np.log(count / len(values)) - 1
    candidates = np.exp(np.arange(logs[-1] + _STEP, reach, -_STEP))[::-1]
    a = np.exp(2 * _STEP * np.unique(np.round((logs - logs[-1]) / (2 * _STEP))) + logs[-1]) * (
        1 + 1j * max(0.1, 2 * dof**-0.5)
    )
    transform = ((1 / (values - a[:, None])).sum(axis=1) - (dof - len(values)) / a) / dof
    z = -1 / transform
    design, target = candidates / (z[:, None] - candidates), dof * (a / z - 1)
    # The number of eigenvalues and their sum are known.
    known = 10 * np.array([np.ones(len(candidates)), candidates / values[-1]])
    design = np.vstack([design.real, design.imag, known])
    target = np.concatenate(
        [target.real, target.imag, 10 * np.array([count, values.sum() / values[-1]])]
    )
    shares = optimize.nnls(design, target, maxiter=100 * len(candidates))[0]

    # Each eigenvalue averages the middle of one unit of the counts, so that a stray fraction of
    # a count does not carry across a gap in the spectrum.
    shares, candidates = shares[::-1] * count / shares.sum(), candidates[::-1]
    totals = np.cumsum([np.append(0, shares), np.append(0, shares * np.log(candidates))], axis=1)
    low, high = (np.interp(np.arange(count) + end, *totals) for end in (0.25, 0.75))
    return np.exp(2 * (high - low))[::-1]

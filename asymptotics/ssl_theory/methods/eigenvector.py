"""Least squares on the smoothest eigenvectors (Belkin & Niyogi). It has no theory here."""

import numpy as np

from ..empirical.laplacian import solve_eigenvector
from .record import Method

EIGENVECTOR = Method(
    name="eigenvector",
    predict=None,
    solve=solve_eigenvector,
    graph="dense",
    arguments=lambda question, settings: {"s": question.model.n_classes - 1},
    oracle_grid={"s": np.arange(1, 21)},
    label="Eigenvector method",
    colour=5,
)

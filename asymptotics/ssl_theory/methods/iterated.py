"""The iterated Laplacian (Zhou & Belkin). It has no theory here."""

import numpy as np

from ..empirical.laplacian import solve_iterated_laplacian
from .record import Method

ITERATED = Method(
    name="iterated",
    predict=None,
    solve=solve_iterated_laplacian,
    graph="dense",
    arguments=lambda question, settings: {"m": 2},
    oracle_grid={"m": np.arange(1, 17)},
    label="Iterated Laplacian",
    colour=4,
)

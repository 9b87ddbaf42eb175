"""The parts of a figure, as numbers."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from ..empirical.trials import summarise

C_L, C_U, N_L, N_U = (
    "Labelled points per dimension, c_l",
    "Unlabelled points per dimension, c_u",
    "Labelled points, n_l",
    "Unlabelled points, n_u",
)
AXES = {
    "c_l": C_L,
    "c_u": C_U,
    "n_l": N_L,
    "n_u": N_U,
    "e": "e",
    "theta": "θ",
    "alpha": "α",
    "a": "a",
    "b": "b",
    "mu_norm": "Signal, ‖μ‖",
    "rho1": "Share of class 1, ρ₁",
    "p": "Dimension, p",
    "label_noise": "Share of wrong labels",
    "toeplitz": "Toeplitz decay",
    "power": "Power-law exponent",
    "spike": "Variance of the spike",
}
MOST_PANELS = 12


@dataclass(frozen=True, eq=False)
class Series:
    """One curve, set of points or surface. Series of one `colour` belong together."""

    label: str
    x: Any
    y: Any
    colour: int = 0
    kind: Literal[
        "line",
        "thin",
        "dashed",
        "points",
        "joined",
        "circle",
        "cross",
        "bars",
        "contour",
        "surface",
        "map",
        "region",
        "boundary",
    ] = "line"
    band: tuple[Any, Any] | None = None
    z: Any = None
    in_legend: bool = True


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    log_x: bool = False
    log_y: bool = False
    scale: tuple[str, float, float] | None = None  # a map's quantity, and the ends of its colours
    y_group: str = ""  # panels of one group share their vertical scale


def with_band(
    label: str, x: Any, mean: Any, error: Any, trials: Any, colour: int, kind: Any = "joined"
) -> Series:
    """Simulated means, with the 99% band that the paper draws, by Student's t."""
    reach = special.stdtrit(np.asarray(trials) - 1, 0.995) * error
    return Series(label, x, mean, colour, kind, (mean - reach, mean + reach))


def simulated(label: str, x: Any, trials: Any, colour: int) -> Series:
    """The mean over the first axis of `trials`, with its 99% band."""
    mean, error, _ = summarise(trials)
    return with_band(label, x, mean, error, len(trials), colour)

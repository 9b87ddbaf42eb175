"""Kernel profiles η and their constants σ_η and m₀."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import special

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..errors import InputError

Profile: TypeAlias = str | Callable[[Array], Array]
""""indicator", "gaussian", or a non-increasing function of r that is cut off beyond 1."""

MAX_DIM, MAX_EXPONENT = 100, 100.0
_NAMED: dict[str, tuple[Callable[[Array], Array], float]] = {
    "indicator": (np.ones_like, 1.0),
    "gaussian": (lambda r: np.exp(-r * r / 2), 6.0),
}


def checked_exponent(exponent: float) -> float:
    """An exponent at which the minimiser is unique."""
    value = check.number("exponent", exponent)
    if value <= 1:
        raise InputError(
            f"`exponent` must be above 1; got {value:g}. At 1 and below the energy is not "
            "strictly convex, and neither the theory nor the solvers apply."
        )
    check.require("exponent", value, value <= MAX_EXPONENT, f"be at most {MAX_EXPONENT:g}")
    return value


def checked_dim(dim: int) -> int:
    return check.count("dim", dim, least=1, most=MAX_DIM)


def shape_of(profile: Profile) -> tuple[Callable[[Array], Array], float]:
    """η, and the radius beyond which graphs leave it out."""
    if not callable(profile):
        check.choice("profile", profile, _NAMED)
        return _NAMED[profile]
    eta = np.vectorize(profile, otypes=[float])
    values = check.real_array("profile", eta(np.linspace(0, 1, 101)))
    if values[0] <= 0 or values.min() < 0 or np.diff(values).max() > 0:
        raise InputError("`profile` must be positive at 0, and neither rise nor go below 0.")
    return eta, 1.0


def ball_volume(dim: int) -> float:
    """ω_d."""
    return math.pi ** (dim / 2) / math.gamma(dim / 2 + 1)


def _moment(dim: int, power: float, profile: Profile) -> float:
    """∫ η(|h|) |h₁|^power dh: an integral over the sphere times one along the radius."""
    eta, total = shape_of(profile)[0], dim + power
    sphere = 2 * math.pi ** ((dim - 1) / 2) * math.gamma((power + 1) / 2) / math.gamma(total / 2)
    if profile == "indicator":
        return sphere / total
    if profile == "gaussian":
        return sphere * 2 ** (total / 2 - 1) * float(special.gamma(total / 2))
    from scipy.integrate import quad

    return sphere * quad(lambda r: eta(r) * r ** (total - 1), 0, 1, epsabs=0, limit=200)[0]


@underflow_ignored
def sigma_eta(dim: int, exponent: float, profile: Profile = "indicator") -> float:
    """σ_η = ∫ η(|h|) |h₁|^exponent dh, the ratio of the discrete energy to the continuum one.

    Parameters
    ----------
    dim : int
    exponent : float
        The p of the p-Laplacian, above 1.
    profile : {"indicator", "gaussian"} or callable, optional
        η, the weight of an edge against its length over ε.

    Returns
    -------
    float

    Examples
    --------
    >>> round(sigma_eta(2, 4), 9)
    0.392699082
    """
    return _moment(checked_dim(dim), checked_exponent(exponent), profile)


@underflow_ignored
def kernel_mass(dim: int, profile: Profile = "indicator") -> float:
    """m₀ = ∫ η(|h|) dh.

    Parameters
    ----------
    dim : int
    profile : {"indicator", "gaussian"} or callable, optional
        η, the weight of an edge against its length over ε.

    Returns
    -------
    float
    """
    return _moment(checked_dim(dim), 0.0, profile)

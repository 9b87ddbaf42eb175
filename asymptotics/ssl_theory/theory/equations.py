"""Mai and Couillet's equations as printed, in the paper's symbols.

`rho` is the pair of priors (ρ₁, ρ₂), and classes run along the last axis. These forms have poles
at θ = 1 and q = c_u. Sweeps use the rearrangement in `binary.py`, which is tested against them.
"""

import numpy as np

from .._internal.arrays import Array

_SIGNS = np.array([-1, 1])  # (−1)ᵏ


def class_means(m: Array, rho: Array) -> Array:
    """m_k = (−1)ᵏ(1 − ρ_k)m, from the gap m between them."""
    return np.asarray(m)[..., None] * (_SIGNS * rho[::-1])


def laplacian_mean(*, rho: Array, slope: float, kappa: float, delta_2: Array, t: float) -> Array:
    """m_k (eq. 7), with `slope` = h′/h, κ = h″/h − (h′/h)² and `delta_2` = ‖δ‖²."""
    return class_means(np.asarray(-2 * slope * delta_2 + kappa * t**2), rho)


def laplacian_variance(
    *, rho: Array, slope: float, kappa: float, along: Array, traces: Array, t: float, c_l: Array
) -> Array:
    """σ_k² (eq. 8), with `along` = δᵀC_kδ and `traces` = tr(C_aC_k)/p."""
    labels = traces @ (1 / rho) / c_l[..., None]
    return 4 * slope**2 * (along + labels) + 2 * kappa**2 * t**2 * traces.diagonal()


def score_mean(theta: Array, *, c_l: Array, c_u: Array) -> Array:
    """m, the gap between the class means of the centered scores (eq. 14)."""
    return 2 * c_l * theta / (c_u * (1 - theta))


def score_variance(m: Array, s: Array, q: Array, *, rho: Array, c_l: Array, c_u: Array) -> Array:
    """σ², their pooled variance (eq. 15)."""
    top = (2 * c_l + m * c_u) ** 2 * s + (4 * c_l + m**2 * c_u) * q
    return rho[0] * rho[1] * top / (c_u * (c_u - q))


def supremum_conditions(theta: Array, q: Array, *, c_u: Array) -> tuple[Array, Array]:
    """θ(ξ) − 1 and q(ξ) − c_u, whose roots are ξ_m and ξ_σ. The lesser is ξ_sup (eq. 16)."""
    return theta - 1, q - c_u


def noise_terms(
    theta: Array, s: Array, q: Array, r_over_rho: Array, *, c_l: Array, c_u: Array
) -> tuple[Array, Array, Array]:
    """The three terms that add up to r/(ρ₁ρ₂), for r = σ²/m² (Corollary 4, eq. 18).

    They are the noise left with unlimited data, and the costs of finite unlabelled data and of
    finite labels.
    """
    return s / theta**2, q * (1 + r_over_rho) / c_u, q * (1 - theta) ** 2 / (theta**2 * c_l)


def class_variance(
    m: Array, s_k: Array, q: Array, sigma_2: Array, *, rho: Array, c_l: Array, c_u: Array
) -> Array:
    """σ_k² (eq. 58). Theorem 8 misprints it: c_uσ² is not multiplied by ρ₁ρ₂."""
    signal = rho[0] * rho[1] * (2 * c_l + m * c_u) ** 2
    noise = (rho[0] * rho[1] * (4 * c_l + m**2 * c_u) + c_u * sigma_2) * q
    return (signal[..., None] * s_k + noise[..., None]) / c_u[..., None] ** 2

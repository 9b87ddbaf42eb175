"""The functions of ξ in Theorems 3 and 8, one by one, for a reader with the paper open."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._internal import checks as check
from .._internal.arrays import Array, Values, plain
from .._internal.floats import underflow_ignored
from ..model.kernels import Kernel, KernelLike
from ..model.mixture import Mixture, require_model
from ..model.sizes import Sizes
from ..results.predictions import CenteredPrediction
from . import equations, positions
from .branches import resolvent_of
from .centered import centered_limit
from .resolvent import Branch, Resolvent, Sums


@underflow_ignored
@dataclass(frozen=True, eq=False)
class CenteredTheory:
    """θ, q, s, m and σ of a two-class model. ξ is in the model's units, and is not negative.

    Parameters
    ----------
    model : Mixture
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).

    Examples
    --------
    >>> theory = CenteredTheory(Mixture.isotropic())
    >>> round(theory.theta(0.25), 6), round(theory.xi_m, 6)
    (0.333333, 0.5)
    """

    model: Mixture
    kernel: KernelLike = None

    def __post_init__(self) -> None:
        require_model(self.model)
        self.model.require_two_classes("CenteredTheory")

    def theta(self, xi: ArrayLike) -> Values:
        """θ(ξ) = ϱξ[δᵀ(I − ξC̄)⁻¹δ + bt²/(1 − ξλ₀)]."""
        return _shaped(self._sums(xi, "to_pole")[1].theta, xi)

    def q(self, xi: ArrayLike) -> Values:
        """q(ξ) = ξ² Σ λ²/(1 − ξλ)²/p."""
        return _shaped(self._sums(xi, "to_pole")[1].q, xi)

    def s(self, xi: ArrayLike) -> Values:
        """s(ξ) = Σ ρ_k s_k(ξ)."""
        return plain(self.s_k(xi) @ self.model.priors)

    def s_k(self, xi: ArrayLike) -> Array:
        """s_k(ξ) = ϱξ²[vᵀC_k v + bt²λ₀ₖ/(1 − ξλ₀)²], with the classes along the last axis."""
        resolvent, sums = self._sums(xi, "to_pole")
        return (sums.xi**2 * resolvent.class_spread(sums)).T.reshape(*np.shape(xi), 2)

    def m(self, xi: ArrayLike, *, c_l: ArrayLike, c_u: ArrayLike) -> Values:
        """The gap between the class means of the scores (eq. 14)."""
        xi, c_l, c_u = self._admissible(xi, c_l, c_u)
        return plain(equations.score_mean(np.asarray(self.theta(xi)), c_l=c_l, c_u=c_u))

    def sigma(self, xi: ArrayLike, *, c_l: ArrayLike, c_u: ArrayLike) -> Values:
        """The pooled deviation of the scores (eq. 15)."""
        xi, c_l, c_u = self._admissible(xi, c_l, c_u)
        m, s, q = map(np.asarray, (self.m(xi, c_l=c_l, c_u=c_u), self.s(xi), self.q(xi)))
        rho = self.model.priors
        return plain(np.sqrt(equations.score_variance(m, s, q, rho=rho, c_l=c_l, c_u=c_u)))

    def sigma_k(self, xi: ArrayLike, *, c_l: ArrayLike, c_u: ArrayLike) -> Array:
        """Each class's deviation (eq. 58, corrected), with the classes along the last axis."""
        xi, c_l, c_u = self._admissible(xi, c_l, c_u)
        m, sigma = (np.asarray(f(xi, c_l=c_l, c_u=c_u)) for f in (self.m, self.sigma))
        s_k, q, rho = self.s_k(xi), np.asarray(self.q(xi)), self.model.priors
        return np.sqrt(equations.class_variance(m, s_k, q, sigma**2, rho=rho, c_l=c_l, c_u=c_u))

    def alpha(self, xi: ArrayLike, *, c_u: ArrayLike) -> Values:
        """The α at which the algorithm runs at this ξ."""
        xi, _, c_u = self._admissible(xi, 1, c_u)
        return _shaped(positions.alpha_at(*self._sums(xi, "positive"), c_u.ravel()), xi)

    @property
    def xi_m(self) -> float:
        """The root of θ(ξ) = 1; infinite when there is none before the first pole."""
        resolvent = resolvent_of(self.model, self.kernel)
        return float(resolvent.xi_unit) if resolvent.has_xi_m else np.inf

    def xi_sigma(self, c_u: ArrayLike) -> Values:
        """The root of q(ξ) = c_u."""
        ratio = check.size("c_u", c_u)
        resolvent = resolvent_of(self.model, Kernel.linear(), "to_pole")
        x = positions.supremum(resolvent, np.where(ratio > 0, ratio, 1.0).ravel())
        return _shaped(resolvent.xi(x) * resolvent.xi_unit * (ratio.ravel() > 0), ratio)

    def xi_sup(self, c_u: ArrayLike) -> Values:
        """The least of ξ_m, ξ_σ (eq. 16) and the cap 1/λ₀."""
        return self._at_norm(0, 1, c_u).xi_sup

    def xi_e(self, e: ArrayLike, *, c_l: ArrayLike, c_u: ArrayLike) -> Values:
        """The root of ϱm² + σ² = e²."""
        return self._at_norm(e, c_l, c_u).xi

    def _at_norm(self, e: ArrayLike, c_l: ArrayLike, c_u: ArrayLike) -> CenteredPrediction:
        resolvent = resolvent_of(self.model, self.kernel)
        return centered_limit(resolvent, Sizes.of(self.model.p, c_l, c_u), {"e": e})

    def _sums(self, xi: ArrayLike, branch: Branch) -> tuple[Resolvent, Sums]:
        resolvent, values = (
            resolvent_of(self.model, self.kernel, branch),
            check.real_array("xi", xi),
        )
        pole = resolvent.xi_unit
        check.require("xi", values, (values >= 0) & (values < pole), f"lie in [0, {pole:.10g})")
        return resolvent, resolvent.sums(special.logit(values.ravel() / pole))

    def _admissible(self, xi: ArrayLike, c_l: ArrayLike, c_u: ArrayLike) -> tuple[Array, ...]:
        arrays = check.broadcast(
            xi=check.real_array("xi", xi), c_l=check.size("c_l", c_l), c_u=check.size("c_u", c_u)
        )
        check.require("c_l", arrays[1], arrays[1] > 0, "be above 0 here")
        bound = self.xi_sup(arrays[2])
        rule = f"lie below xi_sup = {np.min(bound, initial=np.inf):.10g}"
        check.require("xi", arrays[0], arrays[0] < bound, rule)
        theta, q = (np.asarray(f(arrays[0])) for f in (self.theta, self.q))
        below = np.maximum(*equations.supremum_conditions(theta, q, c_u=arrays[2])) < 0
        check.require("xi", arrays[0], below, rule)  # within rounding of the bound
        return arrays


def _shaped(flat: Array, like: ArrayLike) -> Values:
    return plain(flat.reshape(np.shape(like)))

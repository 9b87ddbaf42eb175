"""The functions of ξ in Theorems 3 and 8, one by one, for a reader with the paper open."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .. import _checks as check
from .._arrays import Array, Values, plain
from ..kernels import Kernel, KernelLike
from ..mixture import Mixture
from . import binary, positions
from .branches import require_model, resolvent_of
from .centered import predict_centered
from .resolvent import Branch, Resolvent, Sums


@dataclass(frozen=True, eq=False)
class CenteredTheory:
    """θ, q, s, m and σ of a two-class model. ξ is in the model's units, and is not negative.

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
        return plain(np.diff(self._scores(xi, c_l, c_u)[0])[..., 0])

    def sigma(self, xi: ArrayLike, *, c_l: ArrayLike, c_u: ArrayLike) -> Values:
        """The pooled deviation of the scores (eq. 15)."""
        return plain(np.sqrt(self.sigma_k(xi, c_l=c_l, c_u=c_u) ** 2 @ self.model.priors))

    def sigma_k(self, xi: ArrayLike, *, c_l: ArrayLike, c_u: ArrayLike) -> Array:
        """Each class's deviation (eq. 58, corrected), with the classes along the last axis."""
        return self._scores(xi, c_l, c_u)[1]

    def alpha(self, xi: ArrayLike, *, c_u: ArrayLike) -> Values:
        """The α at which the algorithm runs at this ξ."""
        xi, _, c_u = self._admissible(xi, 1, c_u)
        return _shaped(positions.alpha_at(*self._sums(xi, "centered"), c_u.ravel()), xi)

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
        return predict_centered(self.model, c_l=1, c_u=c_u, e=0, kernel=self.kernel).xi_sup

    def xi_e(self, e: ArrayLike, *, c_l: ArrayLike, c_u: ArrayLike) -> Values:
        """The root of ϱm² + σ² = e²."""
        return predict_centered(self.model, c_l=c_l, c_u=c_u, e=e, kernel=self.kernel).xi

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
        return arrays

    def _scores(self, xi: ArrayLike, c_l: ArrayLike, c_u: ArrayLike) -> Array:
        xi, c_l, c_u = self._admissible(xi, c_l, c_u)
        e, unit = binary.at_position(*self._sums(xi, "centered"), c_l.ravel(), c_u.ravel())
        return (e[:, None] * [unit.means, unit.deviations]).reshape(2, *xi.shape, 2)


def _shaped(flat: Array, like: ArrayLike) -> Values:
    return plain(flat.reshape(np.shape(like)))

"""Kernels h, which turn a distance into the weight w_ij = h(‖x_i − x_j‖²/p)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev
from scipy import special

from . import _checks as check
from ._arrays import Array
from .errors import InputError, OutsideTheoryError

Function: TypeAlias = Callable[[Any], Any]


@dataclass(frozen=True, kw_only=True)
class Expansion:
    """A kernel near τ, in the combinations that the theory uses. The ratios never underflow."""

    gain: float  # −2h′
    shift: float  # h(0) − h + τh′
    b: float  # h″/(−2h′)
    log_slope: float | None  # h′/h; None unless h > 0


@dataclass(frozen=True, repr=False)
class Kernel:
    """A decreasing, smooth function of the squared distance. Build one with a class method."""

    name: str
    weights: Callable[[Array, float], Array]
    """h at an array of squared distances over p, given τ. It may overwrite the array."""
    expand: Callable[[float], Expansion]
    """The kernel near τ."""

    @classmethod
    def gaussian(cls, beta: float | None = None) -> "Kernel":
        """h(u) = exp(−βu). The default, β = 2/τ, makes every answer independent of units."""
        fixed = None if beta is None else check.positive("beta", beta)

        def weights(u: Array, tau: float) -> Array:
            u *= -(fixed or 2 / tau)
            return np.exp(u, out=u)

        def expand(tau: float) -> Expansion:
            rate = fixed or 2 / tau
            if not 1e-30 <= rate * tau <= 1e30:
                raise OutsideTheoryError(
                    f"The `kernel` has beta*tau = {rate * tau:g}, outside 1e-30 to 1e30; "
                    "the default kernel adapts to the data's units."
                )
            return Expansion(
                gain=2 * rate * math.exp(-rate * tau),
                shift=float(special.gammainc(2, rate * tau)),
                b=rate / 2,
                log_slope=-rate,
            )

        return cls("exp(-2u/tau)" if fixed is None else f"exp(-{fixed:g}u)", weights, expand)

    @classmethod
    def linear(cls) -> "Kernel":
        """h(u) = −u/2, for which the centered weights are inner products over p."""
        flat = Expansion(gain=1.0, shift=0.0, b=0.0, log_slope=None)
        return cls("-u/2", lambda u, tau: -u / 2, lambda tau: flat)

    @classmethod
    def from_callable(cls, h: Function) -> "Kernel":
        """Any function of one number, written with math, numpy or mpmath."""
        if not callable(h):
            raise InputError(f"`kernel` must be a Kernel or a function; got {h!r}.")
        return cls._custom(h, lambda tau: _derivatives(h, tau))

    @classmethod
    def from_derivatives(
        cls, h: Function | float, dh: Function | float, d2h: Function | float
    ) -> "Kernel":
        """h, h′ and h″: three functions, or their three values at τ.

        Values stand for the parabola that has them, which fixes h(0) and hence α.
        """
        if callable(h) and callable(dh) and callable(d2h):
            return cls._custom(h, lambda tau: (h(tau), dh(tau), d2h(tau)))
        h0, h1, h2 = check.number("h", h), check.number("dh", dh), check.number("d2h", d2h)

        def parabola(u: Any, tau: float) -> Any:
            return h0 + h1 * (u - tau) + h2 * (u - tau) ** 2 / 2

        name = f"parabola with h = {h0:g}, h' = {h1:g}, h'' = {h2:g} at tau"
        return cls(name, parabola, lambda tau: _expansion(tau, parabola(0, tau), h0, h1, h2))

    @classmethod
    def _custom(cls, h: Function, derivatives: Callable[[float], tuple[Any, ...]]) -> "Kernel":
        return cls(
            "custom",
            lambda u, tau: _apply(h, u),
            lambda tau: _expansion(tau, _apply(h, np.zeros(1))[0], *derivatives(tau)),
        )

    def __repr__(self) -> str:
        return f"Kernel({self.name})"


KernelLike: TypeAlias = Kernel | Function | None


def as_kernel(kernel: KernelLike) -> Kernel:
    """The kernel that a `kernel=` argument stands for."""
    if kernel is None:
        return Kernel.gaussian()
    return kernel if isinstance(kernel, Kernel) else Kernel.from_callable(kernel)


def _apply(h: Function, u: Array) -> Array:
    """h at every element, whether or not it takes arrays."""
    try:
        with np.errstate(all="ignore"):
            try:
                values = np.broadcast_to(h(u), u.shape).copy()
            except (TypeError, ValueError):
                values = np.vectorize(h, otypes=[float])(u)
    except (ArithmeticError, ValueError) as error:
        raise InputError(f"The `kernel` must be defined from 0 upward: {error}.") from error
    return check.real_array("kernel", values)


def _derivatives(h: Function, tau: float) -> tuple[float, float, float]:
    """h, h′ and h″ at τ, from a Chebyshev fit on the widest interval that it resolves.

    A fit needs only double precision of h. Multiple-precision differences would return
    zero, without a word, for a function that rounds to a float on the way.
    """
    nodes = chebyshev.chebpts1(25)
    for width in 0.5 / 4.0 ** np.arange(5):
        fit = Chebyshev.fit(nodes, _apply(h, tau * (1 + width * nodes)), 24, domain=[-1, 1])
        scale = np.abs(fit.coef).max()
        if np.abs(fit.coef[-3:]).max() <= 1e-14 * scale and scale <= 1e3 * np.abs(fit(0.1)):
            fit.coef[np.abs(fit.coef) < 1e-14 * scale] = 0
            slope, bend = (float(fit.deriv(order)(0)) for order in (1, 2))
            slope, bend = (v if abs(v) > 1e-12 * scale else 0.0 for v in (slope, bend))
            return float(fit(0)), slope / (tau * width), bend / (tau * width) ** 2
    raise OutsideTheoryError(
        f"The `kernel` is not smooth, or vanishes, near tau = {tau:g}, so it cannot be "
        "differentiated there. Use Kernel.from_derivatives or Kernel.gaussian."
    )


def _expansion(tau: float, *values: Any) -> Expansion:
    at_zero, h, slope, bend = (check.number("kernel", value) for value in values)
    if slope >= 0:
        raise OutsideTheoryError(
            f"The `kernel` must decrease at tau = {tau:g}, but h' = {slope:g} there. "
            "The theory does not hold for such a kernel; try Kernel.gaussian()."
        )
    return Expansion(
        gain=-2 * slope,
        shift=at_zero - h + tau * slope,
        b=bend / (-2 * slope),
        log_slope=slope / h if h > 0 else None,
    )

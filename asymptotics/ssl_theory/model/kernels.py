"""Kernels h, which turn a distance into the weight w_ij = h(‖x_i − x_j‖²/p)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev
from scipy import special

from .._internal import checks as check
from .._internal.arrays import Array
from ..errors import InputError, OutsideTheoryError

Function: TypeAlias = Callable[[Any], Any]


@dataclass(frozen=True, kw_only=True)
class Expansion:
    """A kernel near τ, in the combinations that the theory uses. The ratios never underflow."""

    gain: float  # −2h′
    shift: float  # h(0) − h + τh′
    b: float  # h″/(−2h′)
    log_slope: float | None  # h′/h; None unless h > 0


class Kernel(ABC):
    """A decreasing, smooth function h of the squared distance. Build one with a static method.

    Kernels compare by value and can be pickled, as far as a user's own functions can.
    """

    @property
    @abstractmethod
    def name(self) -> str:
        """The formula, for people."""

    @abstractmethod
    def weights(self, u: Array, tau: float) -> Array:
        """h at an array of squared distances over p, given τ. It may overwrite the array."""

    @abstractmethod
    def expand(self, tau: float) -> Expansion:
        """The kernel near τ."""

    @staticmethod
    def gaussian(beta: float | None = None) -> "Kernel":
        """h(u) = exp(−βu).

        Parameters
        ----------
        beta : float, optional
            The default, 2/τ, makes every answer independent of the data's units.

        Returns
        -------
        Kernel
        """
        return Gaussian(None if beta is None else check.positive("beta", beta))

    @staticmethod
    def linear() -> "Kernel":
        """h(u) = −u/2, for which the centered weights are inner products over p.

        Returns
        -------
        Kernel
        """
        return Linear()

    @staticmethod
    def from_callable(h: Function) -> "Kernel":
        """Any smooth function, whose derivatives come from a Chebyshev fit.

        Parameters
        ----------
        h : callable
            A function of one number, written with math, numpy or mpmath.

        Returns
        -------
        Kernel
        """
        if not callable(h):
            raise InputError(f"`kernel` must be a Kernel or a function; got {h!r}.")
        return Custom(h)

    @staticmethod
    def from_derivatives(
        h: Function | float, dh: Function | float, d2h: Function | float
    ) -> "Kernel":
        """A kernel whose derivatives are known.

        Parameters
        ----------
        h, dh, d2h : callable or float
            h, h′ and h″: three functions, or their three values at τ. Values stand for the
            parabola that has them, which fixes h(0) and hence α.

        Returns
        -------
        Kernel
        """
        if callable(h) and callable(dh) and callable(d2h):
            return Custom(h, (dh, d2h))
        return Parabola(check.number("h", h), check.number("dh", dh), check.number("d2h", d2h))

    def __repr__(self) -> str:
        return f"Kernel({self.name})"


@dataclass(frozen=True, repr=False)
class Gaussian(Kernel):
    beta: float | None

    @property
    def name(self) -> str:
        return "exp(-2u/tau)" if self.beta is None else f"exp(-{self.beta:g}u)"

    def rate(self, tau: float) -> float:
        return self.beta or 2 / tau

    def weights(self, u: Array, tau: float) -> Array:
        u *= -self.rate(tau)
        return np.exp(u, out=u)

    def expand(self, tau: float) -> Expansion:
        rate = self.rate(tau)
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


@dataclass(frozen=True, repr=False)
class Linear(Kernel):
    name = "-u/2"

    def weights(self, u: Array, tau: float) -> Array:
        return -u / 2

    def expand(self, tau: float) -> Expansion:
        return Expansion(gain=1.0, shift=0.0, b=0.0, log_slope=None)


@dataclass(frozen=True, repr=False)
class Parabola(Kernel):
    h: float
    dh: float
    d2h: float

    @property
    def name(self) -> str:
        return f"parabola with h = {self.h:g}, h' = {self.dh:g}, h'' = {self.d2h:g} at tau"

    def weights(self, u: Array, tau: float) -> Array:
        return self.h + self.dh * (u - tau) + self.d2h * (u - tau) ** 2 / 2

    def expand(self, tau: float) -> Expansion:
        return _expansion(tau, self.weights(np.zeros(1), tau)[0], self.h, self.dh, self.d2h)


@dataclass(frozen=True, repr=False)
class Custom(Kernel):
    h: Function
    derivatives: tuple[Function, Function] | None = None
    name = "custom"

    def weights(self, u: Array, tau: float) -> Array:
        return _apply(self.h, u)

    def expand(self, tau: float) -> Expansion:
        at_zero = _apply(self.h, np.zeros(1))[0]
        if self.derivatives is None:
            return _expansion(tau, at_zero, *_derivatives(self.h, tau))
        return _expansion(tau, at_zero, *(f(tau) for f in (self.h, *self.derivatives)))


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

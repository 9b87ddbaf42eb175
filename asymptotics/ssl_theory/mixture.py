"""The data model: a mixture of Gaussians."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from . import _checks as check
from . import covariance as cov
from ._arrays import EPS, Array, frozen
from .errors import InputError, OutsideTheoryError
from .spectrum import Spectrum, decompose
from .tables import Row, Tabular

MAX_DIMENSION = 10**7
MAX_CLASSES = 100


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Mixture(Tabular):
    """Class k is N(means[k], covariances[k]) with probability priors[k] (Assumption 1).

    `means` has shape (K, p). A covariance is a number, a diagonal or a matrix: give one
    `covariance` for all classes (the identity by default), or two `covariances`.

    >>> Mixture([[-1, 0], [1, 0]], covariance=[1.0, 2.0]).tau
    3.0
    """

    means: Array
    covariances: tuple[Array, ...]  # one per class; a vector stands for a diagonal matrix
    priors: Array

    def __init__(
        self,
        means: ArrayLike,
        covariance: ArrayLike | None = None,
        *,
        covariances: Sequence[ArrayLike] | None = None,
        priors: ArrayLike | None = None,
    ) -> None:
        centers = check.real_array("means", means)
        if centers.ndim != 2 or not 2 <= len(centers) <= MAX_CLASSES or not centers.shape[1]:
            raise InputError(
                f"`means` must have one row for each of 2 to {MAX_CLASSES} classes; "
                f"got shape {centers.shape}."
            )
        classes, p = centers.shape
        check.count("p", p, least=1, most=MAX_DIMENSION)
        check.require("means", centers, np.abs(centers) <= 1e100, "be at most 1e100 in size")
        check.at_most_one(covariance=covariance, covariances=covariances)
        spreads: tuple[Array, ...]
        if covariances is None:
            spreads = (cov.checked("covariance", 1 if covariance is None else covariance, p),)
            spreads *= classes
        else:
            spreads = _class_covariances(covariances, classes, p)
        object.__setattr__(self, "means", frozen(centers.copy()))
        object.__setattr__(self, "covariances", spreads)
        object.__setattr__(self, "priors", frozen(checked_priors(priors, classes)))
        if not 1e-100 <= self.unit <= 1e100:
            raise InputError(
                f"`covariance` has mean variance {self.unit:g}; it must lie between 1e-100 and "
                "1e100. The theory needs noise in the data."
            )
        if (ratio := np.ptp(centers, axis=0).max() / np.sqrt(self.unit)) > 1e15:
            raise InputError(f"The means are {ratio:.3g} deviations apart; the limit is 1e15.")

    @classmethod
    def isotropic(cls, p: int = 100, mu_norm: float = 1.0, rho1: float = 0.5) -> "Mixture":
        """Means ∓mu_norm·e₁ and identity covariance."""
        return cls(simplex_means(p, mu_norm), priors=two_priors(rho1))

    @classmethod
    def toeplitz(
        cls, decay: float, p: int = 100, mu_norm: float = 1.0, rho1: float = 0.5
    ) -> "Mixture":
        """Means ∓mu_norm·e₁ and C_ij = decay^|i−j|."""
        means = simplex_means(p, mu_norm)
        return cls(means, toeplitz_covariance(decay, means.shape[1]), priors=two_priors(rho1))

    @property
    def p(self) -> int:
        """The dimension."""
        return self.means.shape[1]

    @property
    def n_classes(self) -> int:
        return len(self.means)

    @property
    def shared_covariance(self) -> bool:
        return self.covariances[0] is self.covariances[-1]

    @cached_property
    def variances(self) -> Array:
        """tr(C_k)/p for each class."""
        return frozen(np.array([cov.diagonal(c).mean() for c in self.covariances]))

    @property
    def unit(self) -> float:
        """The mean variance τ/2, in which the theory measures squared lengths."""
        return float(self.variances.mean())

    @property
    def tau(self) -> float:
        """τ = tr(C₁+C₂)/p, the limit of every squared distance over p (Proposition 1)."""
        return 2 * self.unit

    @cached_property
    def t(self) -> float:
        """t = (tr C₁ − tr C₂)/√p, and exactly 0 where the traces differ by rounding alone."""
        gap = (cov.diagonal(self.covariances[0]) - cov.diagonal(self.covariances[-1])).mean()
        return float(gap * np.sqrt(self.p)) if abs(gap) > 16 * EPS * self.unit else 0.0

    @cached_property
    def trace_products(self) -> Array:
        """tr(C_a C_b)/p in units of `unit`², for a and b among the first and the last class."""
        first = self.covariances[0] / self.unit
        if self.shared_covariance:
            return frozen(np.full((2, 2), cov.trace_of_product(first, first) / self.p))
        pair = (first, self.covariances[-1] / self.unit)
        return frozen(np.array([[cov.trace_of_product(a, b) / self.p for b in pair] for a in pair]))

    @cached_property
    def spectrum(self) -> Spectrum:
        """The eigendecomposition, taken on first use."""
        offsets = self.means - self.means[self.priors.argmax()]  # exact under a common shift
        return decompose(offsets - self.priors @ offsets, self.covariances, self.priors, self.unit)

    def require_two_classes(self, what: str) -> None:
        """Refuse, by name, a result that is defined for two classes only."""
        if self.n_classes != 2:
            raise OutsideTheoryError(
                f"{what} is defined for two classes only; this model has {self.n_classes}."
            )

    def to_rows(self) -> list[Row]:
        return [
            {
                "class": k + 1,
                "p": self.p,
                "prior": float(self.priors[k]),
                "mean_norm": float(np.linalg.norm(self.means[k])),
                "mean_variance": float(self.variances[k]),
                "covariance": "dense" if spread.ndim == 2 else "diagonal",
            }
            for k, spread in enumerate(self.covariances)
        ]


def simplex_means(p: int, mu_norm: float, classes: int = 2) -> Array:
    """Means of norm mu_norm, all equally far apart: for two classes the paper's ∓mu_norm·e₁."""
    classes = check.count("classes", classes, least=2, most=MAX_CLASSES)
    p = check.count("p", p, least=classes - 1, most=MAX_DIMENSION)
    check.require_memory(6.0 * classes * p, "This model", "Lower `p`.")
    means = np.zeros((classes, p))
    norm = check.number("mu_norm", mu_norm)
    check.require("mu_norm", norm, 0 <= norm <= 1e100, "lie between 0 and 1e100")
    corners = -linalg.helmert(classes).T
    means[:, : classes - 1] = norm * (corners / np.abs(corners[-1, -1]))
    return means


def two_priors(rho1: float) -> Array:
    """Both priors, from the share of class 1."""
    share = check.number("rho1", rho1)
    if not 0 < share < 1:
        hint = f" For {share:g}%, pass {share / 100:g}." if 1 < share < 100 else ""
        raise InputError(
            "`rho1` is the share of class 1 and must lie strictly between 0 and 1; "
            f"got {share:g}.{hint}"
        )
    check.require("rho1", share, 1e-12 <= share <= 1 - 1e-12, "leave each class a share of 1e-12")
    return np.array([share, 1 - share])


def toeplitz_covariance(decay: float, p: int) -> Array:
    """C_ij = decay^|i−j|."""
    decay = check.number("decay", decay)
    check.require("decay", decay, abs(decay) <= 1, "lie between -1 and 1")
    cov.require_dense(p)
    column = decay ** np.arange(p)
    column[np.abs(column) < 1e-30] = 0  # subnormal products slow LAPACK down
    return linalg.toeplitz(column)


def _class_covariances(given: Sequence[ArrayLike], classes: int, p: int) -> tuple[Array, ...]:
    if not np.iterable(given) or len(given) != classes:
        raise InputError(f"`covariances` must list one covariance for each of {classes} classes.")
    spreads = tuple(cov.checked(f"covariances[{k}]", c, p) for k, c in enumerate(given))
    if all(np.array_equal(spreads[0], other) for other in spreads[1:]):
        return spreads[:1] * classes
    if classes > 2:
        raise OutsideTheoryError(
            f"Unequal `covariances` are defined for two classes only; {classes} classes must "
            "share one `covariance`."
        )
    return spreads


def checked_priors(given: ArrayLike | None, classes: int) -> Array:
    """Positive shares that sum to 1; equal ones by default."""
    if given is None:
        return np.full(classes, 1 / classes)
    priors = check.real_array("priors", given)
    if priors.shape != (classes,):
        raise InputError(f"`priors` must hold {classes} numbers, one a class; got {priors.size}.")
    check.require("priors", priors, priors >= 1e-13, "be positive (1e-13 or more)")
    # Thirds typed as 0.333 are meant to sum to 1.
    if abs(priors.sum() - 1) > 2e-3:
        raise InputError(f"`priors` must sum to 1; they sum to {priors.sum():g}.")
    return priors / priors.sum()

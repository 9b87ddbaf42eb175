"""The data model: a mixture of Gaussians."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from .._internal import checks as check
from .._internal.arrays import EPS, Array, frozen
from .._internal.floats import underflow_ignored
from .._internal.tabular import Row, Tabular
from ..errors import InputError, OutsideTheoryError
from . import covariance as cov
from .spectrum import Spectrum, decompose

MAX_DIMENSION = 10**7
MAX_CLASSES = 100
_KEPT = 16  # derived objects; one comparison of all methods makes fewer
T = TypeVar("T")


@underflow_ignored
@dataclass(frozen=True, eq=False, init=False, repr=False)
class Mixture(Tabular):
    """Class k is N(means[k], covariances[k]) with probability priors[k] (Assumption 1).

    Parameters
    ----------
    means : array_like, shape (K, p)
    covariance : array_like, optional
        A number, a diagonal or a matrix, for all classes; by default the identity.
    covariances : sequence, optional
        Or one for each of two classes.
    priors : array_like, optional
        By default equal.

    Examples
    --------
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
        self.__setstate__((centers.copy(), checked_priors(priors, classes), spreads))
        if not 1e-100 <= self.unit <= 1e100:
            raise InputError(
                f"`covariance` has mean variance {self.unit:g}; it must lie between 1e-100 and "
                "1e100. The theory needs noise in the data."
            )
        if (ratio := np.ptp(centers, axis=0).max() / np.sqrt(self.unit)) > 1e15:
            raise InputError(f"The means are {ratio:.3g} deviations apart; the limit is 1e15.")

    @classmethod
    def isotropic(cls, p: int = 100, mu_norm: float = 1.0, rho1: float = 0.5) -> "Mixture":
        """Means ∓mu_norm·e₁ and identity covariance.

        Parameters
        ----------
        p : int, optional
            The dimension.
        mu_norm : float, optional
        rho1 : float, optional
            The share of class 1.

        Returns
        -------
        Mixture
        """
        return cls(simplex_means(p, mu_norm), priors=two_priors(rho1))

    @classmethod
    def toeplitz(
        cls, decay: float, p: int = 100, mu_norm: float = 1.0, rho1: float = 0.5
    ) -> "Mixture":
        """Means ∓mu_norm·e₁ and C_ij = decay^|i−j|.

        Parameters
        ----------
        decay : float
            From −1 to 1.
        p, mu_norm, rho1
            As in `isotropic`.

        Returns
        -------
        Mixture
        """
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
        """Whether all classes have one covariance."""
        return all(each is self.covariances[0] for each in self.covariances)

    @property
    def distinct_covariances(self) -> tuple[Array, ...]:
        """The shared covariance alone, or else one for each class."""
        return self.covariances[:1] if self.shared_covariance else self.covariances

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
        if self.shared_covariance:
            return 0.0
        first, second = map(cov.diagonal, self.covariances)  # only two classes may differ
        gap = (first - second).mean()
        return float(gap * np.sqrt(self.p)) if abs(gap) > 16 * EPS * self.unit else 0.0

    @cached_property
    def trace_products(self) -> Array:
        """tr(C_a C_b)/p in units of `unit`², for every two classes a and b."""
        scaled = [each / self.unit for each in self.distinct_covariances]
        products = [[cov.trace_of_product(a, b) / self.p for b in scaled] for a in scaled]
        return np.broadcast_to(products, (self.n_classes, self.n_classes))

    @cached_property
    def spectrum(self) -> Spectrum:
        """The eigendecomposition, taken on first use."""
        offsets = self.means - self.means[self.priors.argmax()]  # exact under a common shift
        centered = offsets - self.priors @ offsets
        return decompose(centered, self.distinct_covariances, self.priors, self.unit)

    def derived(self, build: Callable[..., T], *arguments: Hashable) -> T:
        """`build(self, *arguments)`, kept with the model while it is among the latest few."""
        known = self.__dict__.setdefault("_derived", {})
        key = (build, *arguments)
        known[key] = value = known.pop(key) if key in known else build(self, *arguments)
        for old in list(known)[:-_KEPT]:
            known.pop(old, None)
        return value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mixture):
            return NotImplemented
        mine, theirs = ((m.means, m.priors, *m.distinct_covariances) for m in (self, other))
        return len(mine) == len(theirs) and all(map(np.array_equal, mine, theirs))

    def __hash__(self) -> int:
        return hash((self.means.shape, *self.priors.tolist(), self.unit))

    def __getstate__(self) -> tuple[Array, Array, tuple[Array, ...]]:
        return self.means, self.priors, self.covariances

    def __setstate__(self, state: tuple[Array, Array, tuple[Array, ...]]) -> None:
        means, priors, covariances = state
        self.__dict__.update(
            means=frozen(means), priors=frozen(priors), covariances=tuple(map(frozen, covariances))
        )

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


def require_model(model: object) -> None:
    """Refuse anything but a Mixture."""
    if not isinstance(model, Mixture):
        raise InputError(
            f"The model must be a Mixture, such as Mixture.isotropic(); got {type(model).__name__}."
        )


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

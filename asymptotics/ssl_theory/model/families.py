"""Covariances with one parameter, and the standard models that are built on them."""

from collections.abc import Callable

import numpy as np

from .._internal import checks as check
from .._internal.arrays import Array
from .mixture import Mixture, simplex_means, toeplitz_covariance, two_priors


def power_covariance(power: float, p: int) -> Array:
    """Variances proportional to j^(−power), with mean 1."""
    check.require("power", power, 0 <= check.number("power", power) <= 10, "lie between 0 and 10")
    variances = np.arange(1.0, p + 1) ** -power
    return variances / variances.mean()


def spike_covariance(spike: float, p: int) -> Array:
    """Variance `spike` in the last coordinate, and 1 in the others."""
    return np.append(np.ones(p - 1), check.size("spike", check.number("spike", spike)))


COVARIANCES: dict[str, Callable[[float, int], Array]] = {
    "toeplitz": toeplitz_covariance,
    "power": power_covariance,
    "spike": spike_covariance,
}


def standard_means(p: int, mu_norm: float, classes: int, family: str | None) -> Array:
    """Equally far apart. Under a power law they are spread over all its variances."""
    means = simplex_means(p, mu_norm, classes)
    if family != "power":
        return means
    waves = np.cos(np.outer(np.arange(classes - 1), np.arange(means.shape[1]) + 0.5) * np.pi / p)
    return means[:, : classes - 1] @ (waves / np.linalg.norm(waves, axis=1, keepdims=True))


def standard_model(p: int = 100, rho1: float = 0.5, **covariance: float) -> Mixture:
    """Two classes with means of norm 1, and the identity or one of `COVARIANCES`."""
    means = standard_means(p, 1, 2, family := check.at_most_one(**covariance))
    spread = None if family is None else COVARIANCES[family](covariance[family], means.shape[1])
    return Mixture(means, spread, priors=two_priors(rho1))


def varied(model: Mixture, mu_norm: float | None = None, rho1: float | None = None) -> Mixture:
    """The model with other priors, or its means scaled to a root mean square distance from their
    center."""
    means, priors = model.means, model.priors if rho1 is None else two_priors(rho1)
    if mu_norm is not None:
        check.require("mu_norm", mu_norm, 0 <= mu_norm <= 1e100, "lie between 0 and 1e100")
        means = means - means.mean(axis=0)
        check.require("mu_norm", mu_norm, means.any(), "have distinct means to scale")
        means = means * (mu_norm / np.sqrt(np.vecdot(means, means).mean()))
    if model.shared_covariance:
        return Mixture(means, model.covariances[0], priors=priors)
    return Mixture(means, covariances=model.covariances, priors=priors)

"""Random-walk Laplacian regularization (Theorem 2)."""

from dataclasses import replace

import numpy as np

from ..errors import OutsideTheoryError
from ..model.covariance import quadratic_form
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..model.noise import label_worth
from ..model.sizes import Sizes
from ..results.scores import BinaryScores, Scores
from . import equations
from .branches import expand, resolvent_of
from .centered import centered_limit
from .resolvent import norm_coordinate


def laplacian_scores(model: Mixture, sizes: Sizes, kernel: KernelLike, noise: float) -> Scores:
    """Eqs. 7 and 8; for more than two classes, the centered method's limit ξ → 0."""
    near = expand(model, kernel)
    if near.log_slope is None:
        raise OutsideTheoryError("The Laplacian needs positive weights, but the `kernel` is not.")
    if model.n_classes > 2:
        alone = replace(sizes, c_u=np.zeros(sizes.c_u.shape))
        return centered_limit(resolvent_of(model, kernel, "positive", noise), alone, {}).scores
    norm_coordinate(model, near)  # refuses a concave kernel when t ≠ 0
    unit, rho, strength = model.unit, model.priors, sizes.strength
    slope, t = near.log_slope * unit, model.t / unit
    kappa = -slope * (2 * near.b * unit + slope)
    delta = (model.means[0] - model.means[1]) / np.sqrt(unit)
    means = equations.laplacian_mean(
        rho=rho, slope=slope, kappa=kappa, delta_2=strength * (delta @ delta), t=t
    )
    with np.errstate(divide="ignore"):
        variances = equations.laplacian_variance(
            rho=rho,
            slope=slope,
            kappa=kappa,
            along=np.multiply.outer(
                strength, [quadratic_form(c, delta) / unit for c in model.covariances]
            ),
            traces=np.maximum(model.trace_products, 1e-300),
            t=t,
            c_l=sizes.c_l * label_worth(noise, rho),
        )
    return BinaryScores(np.broadcast_to(means, variances.shape), np.sqrt(variances))

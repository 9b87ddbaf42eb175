"""Random-walk Laplacian regularization (Theorem 2)."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks as check
from ..covariance import quadratic_form
from ..errors import OutsideTheoryError
from ..kernels import KernelLike
from ..mixture import Mixture
from ..results import Prediction
from ..scores import BinaryScores, MulticlassScores
from .branches import expand
from .centered import predict_centered
from .resolvent import norm_coordinate


def predict_laplacian(model: Mixture, *, c_l: ArrayLike, kernel: KernelLike = None) -> Prediction:
    """Accuracy of the random-walk Laplacian (Mai & Couillet, Theorem 2, eqs. 7 and 8).

    It does not depend on the unlabelled data. The scores are those of the solver times
    p(c_l + c_u)/(2ρ₁ρ₂c_l). For more than two classes this is the limit ξ → 0 of the centered
    method, an extension by this project, and the scores have an arbitrary common scale.

    >>> round(predict_laplacian(Mixture.isotropic(), c_l=2).accuracy, 10)
    0.7928919109
    """
    near, ratio = expand(model, kernel), check.size("c_l", c_l).copy()
    if near.log_slope is None:
        raise OutsideTheoryError("The Laplacian needs positive weights, but the `kernel` is not.")
    scores: BinaryScores | MulticlassScores
    if model.n_classes > 2:
        scores = predict_centered(model, c_l=ratio, c_u=0, kernel=kernel).scores
    else:
        norm_coordinate(model, near)  # refuses a concave kernel when t ≠ 0
        unit, priors, products = model.unit, model.priors, model.trace_products
        slope, t = near.log_slope * unit, model.t / unit
        kappa = -slope * (2 * near.b * unit + slope)  # h″/h − (h′/h)²
        delta = (model.means[0] - model.means[1]) / np.sqrt(unit)
        along = np.array([quadratic_form(c, delta) / unit for c in model.covariances])
        with np.errstate(divide="ignore"):
            finite_labels = np.maximum(products @ (1 / priors), 1e-300) / ratio[..., None]
        variances = 4 * slope**2 * (along + finite_labels)
        variances += 2 * (kappa * t) ** 2 * products.diagonal()
        means = (-2 * slope * (delta @ delta) + kappa * t**2) * priors[::-1] * [-1, 1]
        scores = BinaryScores(np.broadcast_to(means, variances.shape), np.sqrt(variances))
    return Prediction(method="laplacian", sizes={"c_l": ratio}, priors=model.priors, scores=scores)

"""Spectral clustering: the limit e → ∞ of the centered method (Proposition 7)."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks as check
from ..kernels import KernelLike
from ..mixture import Mixture
from ..results import SpectralPrediction
from . import binary
from .branches import require_model, resolvent_of
from .centered import reshaped
from .resolvent import HIGHEST


def predict_spectral(
    model: Mixture, *, c: ArrayLike, kernel: KernelLike = None
) -> SpectralPrediction:
    """Accuracy of the sign of the top eigenvector of Ŵ, for `c` points per dimension.

    Up to the phase transition `threshold_ratio` = q(ξ_m) the accuracy is ½.

    >>> round(predict_spectral(Mixture.isotropic(), c=10).accuracy, 10)
    0.8171438519
    """
    require_model(model)
    model.require_two_classes("Spectral clustering")
    ratio, resolvent = check.size("c", c).copy(), resolvent_of(model, kernel)
    transition = resolvent.sums(np.array([HIGHEST])).q[0] if resolvent.has_xi_m else np.inf
    return SpectralPrediction(
        method="spectral",
        sizes={"c": ratio},
        priors=model.priors,
        scores=reshaped(binary.without_labels(resolvent, ratio.ravel()), ratio.shape),
        threshold_ratio=float(transition),
    )

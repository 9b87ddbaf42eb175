"""Spectral clustering: the limit e → ∞ of the centered method (Proposition 7)."""

import numpy as np

from .._internal.checks import LARGEST
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..model.sizes import Sizes
from ..results.predictions import SpectralPrediction
from .branches import resolvent_of
from .resolvent import HIGHEST


def spectral_limit(model: Mixture, sizes: Sizes, kernel: KernelLike) -> SpectralPrediction:
    """The top eigenvector of Ŵ on all points, labelled or not."""
    model.require_two_classes("Spectral clustering")
    c, resolvent = np.minimum(sizes.c_l + sizes.c_u, LARGEST), resolvent_of(model, kernel)
    transition = resolvent.sums(np.array([HIGHEST])).q[0] if resolvent.has_xi_m else np.inf
    return SpectralPrediction(
        sizes=sizes.ratios,
        priors=model.priors,
        scores=resolvent.without_labels(c.ravel()).reshaped(c.shape),
        threshold_ratio=float(transition),
    )

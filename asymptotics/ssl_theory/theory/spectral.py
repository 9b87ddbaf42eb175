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
    c = np.minimum(sizes.c_l + sizes.c_u, LARGEST)
    resolvent = resolvent_of(model, kernel, signals=sizes.signals)
    at_top = resolvent.sums(np.full(np.size(resolvent.strength), HIGHEST))
    transition = np.where(resolvent.has_xi_m, at_top.q, np.inf)
    return SpectralPrediction(
        sizes=sizes.ratios,
        priors=model.priors,
        scores=resolvent.take(sizes.which.ravel()).without_labels(c.ravel()).reshaped(c.shape),
        threshold_ratio=transition[sizes.which] if sizes.signals else transition.item(),
    )

"""The Bayes optimum of Lelarge and Miolane (eq. 59) and its centered twin (eq. 61)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Values, in_blocks, plain
from .._internal.floats import underflow_ignored
from .._internal.roots import find_root
from ..errors import OutsideTheoryError
from ..model.mixture import Mixture, require_model
from ..model.sizes import Sizes
from ..results.predictions import BayesPrediction
from ..results.scores import BinaryScores

# Both integrands have their nearest pole at distance π/2 or more, so the trapezoid rule at
# this step errs by about exp(−π²/step), below rounding.
_STEP = 0.24
_NORMAL = _STEP * np.arange(-38, 39)
_NORMAL_WEIGHTS = _STEP * np.exp(-(_NORMAL**2) / 2) / np.sqrt(2 * np.pi)
_HALF_LINE = _STEP * np.arange(100)
_SECH_WEIGHTS = _STEP * np.where(_HALF_LINE > 0, 2, 1) / np.cosh(_HALF_LINE)


def expected_tanh(q: Array) -> Array:
    """E tanh z for z ~ N(q, q), at a 1-d array of q ≥ 0."""

    def small(q: Array) -> Array:  # E tanh² = E tanh, and has no cancellation
        return np.tanh(q[:, None] + np.sqrt(q)[:, None] * _NORMAL) ** 2 @ _NORMAL_WEIGHTS

    def large(q: Array) -> Array:
        integral = np.exp(-0.5 / q[:, None] * _HALF_LINE**2) @ _SECH_WEIGHTS
        return 1 - np.exp(-q / 2) / np.sqrt(2 * np.pi * q) * integral

    result = np.empty(len(q))
    for part, rule in ((q <= 1, small), (q > 1, large)):
        result[part] = in_blocks(rule, 400, q[part])
    return result


@underflow_ignored
def unlabelled_data_ratio(q: ArrayLike) -> Values:
    """g(q): how many times more unlabelled data the centered method needs than Bayes.

    >>> round(unlabelled_data_ratio(3.196374004), 9)
    1.167861743
    """
    values = check.real_array("q", q)
    check.require("q", values, values >= 0, "be 0 or more")
    flat = np.clip(values.ravel(), 1e-30, 1e30)  # g is 1 to rounding beyond these
    return plain((expected_tanh(flat) * (1 + flat) / flat).reshape(values.shape))


def signal_to_noise(model: Mixture) -> float:
    """M = ‖μ‖²/σ², for a model that the bound covers."""
    require_model(model)
    model.require_two_classes("The Bayes bound")
    if abs(model.priors[0] - 0.5) > 1e-12:
        raise OutsideTheoryError(
            f"The Bayes bound is known only for equal priors; class 1 has {model.priors[0]:g}."
        )
    if not model.shared_covariance or np.ptp(model.spectrum.values) > 1e-12:
        raise OutsideTheoryError(
            "The Bayes bound is known only when both classes have the same isotropic covariance."
        )
    return float(np.sum(np.diff(model.means, axis=0) ** 2) / (4 * model.unit))


def overlap(snr: Any, c: Any) -> Any:
    """The right side of eqs. 59 and 61, for c points' worth of labels per dimension."""
    return snr * snr * c / (1 + snr * c)


def centered_root(snr: Any, c_l: Any, c_u: Any, sqrt: Callable[[Any], Any] = np.sqrt) -> Any:
    """The largest root of eq. 61, a q² + 2b q = c, in floats or in any other arithmetic."""
    total = c_l + c_u
    a, b, c = 1 + snr * total, (1 + snr * c_l - snr * snr * total) / 2, snr * snr * c_l
    wide = abs(b) + sqrt(b * b + a * c)  # of the two forms of the root, use the one that adds
    return (b > 0) * c / (wide + (b <= 0)) + (b <= 0) * wide / a


def bayes_limit(model: Mixture, sizes: Sizes) -> BayesPrediction:
    """The largest root of eq. 59, and the law of half the log-odds there."""
    snr, labels, points = signal_to_noise(model), sizes.c_l, sizes.c_u
    twin = np.asarray(centered_root(snr, labels, points))

    def excess(log_q: Array, c_l: Array, c_u: Array) -> Array:
        return log_q - np.log(overlap(snr, c_l + c_u * expected_tanh(np.exp(log_q))))

    # q/(1+q) ≤ E tanh ≤ 1 brackets the largest root, and the two roots vanish together.
    q, some = np.zeros(twin.shape), twin > 0
    high = overlap(snr, labels[some] + points[some])
    q[some] = np.exp(
        find_root(excess, np.log(twin[some]), np.log(high), labels[some], points[some])
    )
    q = np.maximum(q, twin)
    scores = BinaryScores(q[..., None] * [-1, 1], np.sqrt(q)[..., None] * [1, 1])
    return BayesPrediction(
        sizes=sizes.ratios,
        priors=model.priors,
        scores=scores,
        q=plain(q),
        q_centered=plain(twin),
    )

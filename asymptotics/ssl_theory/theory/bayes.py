"""The Bayes optimum of Lelarge and Miolane (eq. 59) and its centered twin (eq. 61)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Values, in_blocks, plain
from .._internal.floats import underflow_ignored
from ..errors import OutsideTheoryError
from ..model.mixture import Mixture

# Both integrands have their nearest pole at distance π/2 or more, so the trapezoid rule at
# this step errs by about exp(−π²/step), below rounding.
_STEP = 0.24
_NORMAL = _STEP * np.arange(-38, 52)
_NORMAL_WEIGHTS = _STEP * np.exp(-(_NORMAL**2) / 2) / np.sqrt(2 * np.pi)
_LINE = _STEP * np.arange(-110, 111)
_SECH_WEIGHTS = _STEP / np.cosh(_LINE)


def explained_share(q: Array, odds: float = 0.0) -> Array:
    """The share of a class's variance that the half log-odds, `odds` + N(±q, q), explain.

    With even odds it is E tanh z for z ~ N(q, q). `q` is a 1-d array.
    """

    def small(q: Array) -> Array:  # E(y − π)²/π₁π₂, which has no cancellation
        rise = np.expm1(2 * (np.sqrt(q)[:, None] * _NORMAL - q[:, None]))
        return rise**2 / (1 + chance * rise) @ _NORMAL_WEIGHTS * (chance * (1 - chance))

    def large(q: Array) -> Array:
        integral = np.exp(-0.5 / q[:, None] * (line - odds) ** 2) @ weights
        return 1 - np.cosh(odds) * np.exp(-q / 2) / np.sqrt(2 * np.pi * q) * integral

    line, weights = (_LINE, _SECH_WEIGHTS) if odds else (_LINE[110:], 2 * _SECH_WEIGHTS[110:])
    weights[0] /= 1 if odds else 2
    result, chance = np.empty(len(q)), 1 / (1 + np.exp(2 * abs(odds)))
    for part, rule in ((q <= 1, small), (q > 1, large)):
        result[part] = in_blocks(rule, 200, q[part])
    return result


@underflow_ignored
def unlabelled_data_ratio(q: ArrayLike) -> Values:
    """g(q): how many times more unlabelled data the centered method needs than Bayes.

    Parameters
    ----------
    q : array_like
        The root of eq. 59, 0 or more.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> round(unlabelled_data_ratio(3.196374004), 9)
    1.167861743
    """
    values = check.real_array("q", q)
    check.require("q", values, values >= 0, "be 0 or more")
    flat = np.clip(values.ravel(), 1e-30, 1e30)  # g is 1 to rounding beyond these
    return plain((explained_share(flat) * (1 + flat) / flat).reshape(values.shape))


def is_equal_pair(model: Mixture) -> bool:
    """Whether there are two classes, with equal priors and one covariance."""
    two_equal = model.n_classes == 2 and abs(model.priors[0] - 0.5) <= 1e-12
    return bool(two_equal and model.shared_covariance)


def is_lelarge_miolane(model: Mixture) -> bool:
    """Whether eqs. 59 and 61 cover the model."""
    return bool(is_equal_pair(model) and np.ptp(model.spectrum.values) <= 1e-12)


def signal_to_noise(model: Mixture) -> float:
    """M = ‖μ‖²/σ², for a model that eq. 59 covers."""
    if not is_lelarge_miolane(model):
        raise OutsideTheoryError(
            "Eqs. 59 and 61 need two classes with equal priors and one isotropic covariance."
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

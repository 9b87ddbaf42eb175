"""How far above a sample's spectrum α must lie: the one rule for a safe setting.

Modes with second moments ν_j and loads L_j give n points the top eigenvalue
n·min_z [1/z + Σ L_j y_j], with y_j = 1/(1/z − ν_j).
A mode's load is half the variance of its sample moment.
"""

import numpy as np

from ..._internal.arrays import Array

# Tracy and Widom's law has its 99th percentile 2.02 widths above that edge, and a single normal
# mode has it 1.29 widths above. Each margin adds a little for skew, and was set against simulation.
_CROWDED_MARGIN, _SINGLE_MARGIN = 2.8, 1.55


def gains_at_load(nu: Array, loads: Array) -> Array:
    """y at the z < 1/max ν where Σ loads·y² = 1, for each row. A mode with ν = 0 has y = z."""
    top = nu.max(axis=-1, keepdims=True) + 1e-150
    gaps, loads, x = 1 - nu / top, loads / top**2, np.zeros(top.shape)
    for step in 32 * 0.5 ** np.arange(22):  # bisection in log(1/(z max ν) − 1)
        x = x + np.copysign(step, (loads / (gaps + np.exp(x)) ** 2).sum(axis=-1, keepdims=True) - 1)
    return 1 / (top * (gaps + np.exp(x)))


def safe_top(nu: Array, loads: Array, n: int, singles: int) -> float:
    """A bound that the top eigenvalue over n exceeds in under 1% of samples.

    The first `singles` modes are one direction each, and the last has ν = 0.
    """
    y = gains_at_load(nu, loads + 1e-300)
    z, alone = y[-1], (loads * y**2)[:singles].max(initial=0)
    width = np.cbrt((1 + (loads * nu) @ y**3) / float(n) ** 2) / z
    margin = _CROWDED_MARGIN + (_SINGLE_MARGIN - _CROWDED_MARGIN) * alone
    return float(1 / z + loads @ y + margin * width)

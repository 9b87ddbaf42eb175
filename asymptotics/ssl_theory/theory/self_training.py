"""The fixed point of EM on soft pseudo-labels, for two equal classes with one covariance.

A point's score without itself is g ~ N(m, r). Its own vote comes back, so its pseudo-label solves
v = tanh(g + χv). The unit is the mean variance, in which β = 1.
"""

import numpy as np
from scipy import special

from .._internal.arrays import Array, in_blocks
from ..errors import OutsideTheoryError
from ..model.mixture import Mixture
from ..model.sizes import Sizes
from ..results.predictions import Prediction
from ..results.scores import BinaryScores
from .bayes import is_equal_pair

_NODES, _WEIGHTS = np.linspace(-1, 1, 36), np.r_[1, [2] * 34, 1] / 35  # the trapezoid rule
_REACH, _SATURATED = 6.0, 9.0  # in deviations of g; and the score beyond which v = ±1
_MOST_STEPS, _TOLERANCE, _EDGE = 300, 1e-7, 1e-6
_FEWEST_DIRECTIONS = 15
CONDITIONS = (
    "Self-training has no stable fixed point here: it needs more points than dimensions, and no "
    "direction of variance high enough to take over."
)


def _votes(m: Array, r: Array, chi: Array) -> Array:
    """E v, E v², b = E dv/dg and E(dv/dg)², by quadrature in the full score h = g + χv."""
    deviation = np.sqrt(r)
    ends = g = m + _REACH * deviation * np.array([[-1], [1]])
    for _ in range(3):  # from outside, so that the ends only close in
        ends = g + chi * np.tanh(ends + np.array([[-1], [1]]) * chi * (ends is g))
    low, high = np.clip(ends, -_SATURATED, _SATURATED)
    half = (high - low) / 2
    h = (low + half)[:, None] + half[:, None] * _NODES
    v = np.tanh(h)
    bend, z = 1 - v * v, (h - chi[:, None] * v - m[:, None]) / deviation[:, None]
    density, stretch = np.exp(-z * z / 2), 1 - chi[:, None] * bend
    mass, weighted = density * stretch, density * bend
    sums = np.array(
        [
            each @ _WEIGHTS
            for each in (mass * (1 - v), weighted * stretch, weighted, weighted * bend / stretch)
        ]
    )
    sums *= half / (deviation * np.sqrt(2 * np.pi))
    below = special.ndtr((low + chi - m) / deviation) * (low == -_SATURATED)
    return np.array([1 - sums[0] - 2 * below, 1 - sums[1], sums[2], sums[3]])


def _is_spread(model: Mixture, load: Array) -> Array:
    """Whether many directions carry the noise. If few do, it differs from run to run."""
    values, counts = model.spectrum.values, model.spectrum.counts
    parts = (values / (1 - load[:, None] * values / values[-1])) ** 2
    return (parts @ counts) ** 2 >= min(_FEWEST_DIRECTIONS, model.p / 2) * (parts**2 @ counts)


def _fixed_point(model: Mixture, c_l: Array, c_u: Array, strength: Array) -> Array:
    """m and r, as columns; NaN where the conditions fail."""
    spectrum = model.spectrum
    values, shares = spectrum.values, spectrum.counts / model.p
    signal = spectrum.sum_by_value(spectrum.means[:, 1] ** 2)

    def scores(state: Array, i: Array) -> tuple[Array, ...]:
        """m, r, χ, ⟨λ²k²⟩, and how near b is to its pole."""
        total, (mean, square, b) = c_l[i] + c_u[i], state
        load = c_u[i] * b * values[-1] / total
        k = 1 / (total[:, None] * (1 - np.minimum(load, 1 - _EDGE)[:, None] * values / values[-1]))
        s, k2 = c_l[i] + c_u[i] * mean, k * k
        noise = k2 @ (shares * values**2)
        r = s * s * strength[i] * (k2 @ (signal * values)) + (c_l[i] + c_u[i] * square) * noise
        return s * strength[i] * (k @ signal), r, k @ (shares * values), noise, load

    state, result = np.tile([[1.0], [1.0], [0.0]], len(c_l)), np.full((len(c_l), 2), np.nan)
    active, pace, last = np.arange(len(c_l)), np.full(len(c_l), 0.5), None
    for _ in range(_MOST_STEPS):
        m, r, chi, noise, load = scores(state, active)
        votes = _votes(m, r, np.minimum(chi, 1 - _EDGE))
        move = votes[:3] - state
        done = np.abs(move).max(axis=0) < _TOLERANCE
        holds = done & (chi < 1) & (c_u[active] * votes[3] * noise < 1) & (load < 1 - _EDGE)
        holds[holds] = _is_spread(model, load[holds])
        result[active[holds]] = np.column_stack([m, r])[holds]
        if last is not None:  # a secant step, kept positive so that only a stable point attracts
            turn = last - move
            pace = np.clip(
                pace * (last * turn).sum(axis=0) / ((turn**2).sum(axis=0) + 1e-300), 0.02, 3
            )
        # b goes at most half of the way to its pole.
        room = (1 - load) * (c_l + c_u)[active] / (2 * values[-1] * c_u[active] + 1e-300)
        pace = np.minimum(pace, np.maximum(room, 0) / np.maximum(move[2], 1e-9 * room))
        state = np.clip(state + pace * move, 0, np.array([[1], [1], [np.inf]]))
        going = ~done & (load < 1 - _EDGE)
        state, active, pace, last = state[:, going], active[going], pace[going], move[:, going]
        if not len(active):
            break
    return result


def self_training_limit(model: Mixture, sizes: Sizes) -> Prediction:
    """NaN at the points where the conditions fail, unless they fail at all of them."""
    if not is_equal_pair(model):
        raise OutsideTheoryError(
            "Self-training is known for two equal classes with one covariance."
        )
    c_l, c_u = sizes.c_l.ravel(), sizes.c_u.ravel()
    found = np.full((len(c_l), 2), np.nan)
    if (able := (c_l > 0) & (c_l + c_u > 1)).any():  # χ is at least 1/c
        arrays = (each[able] for each in (c_l, c_u, sizes.strength.ravel()))
        rows = 2**19 // (len(model.spectrum.values) + len(_NODES)) // 8
        found[able] = in_blocks(lambda *a: _fixed_point(model, *a), rows, *arrays)
    if np.isnan(found).all():
        raise OutsideTheoryError(CONDITIONS if c_l.any() else "Self-training starts from labels.")
    scores = BinaryScores(found[:, :1] * [-1, 1], np.sqrt(found[:, 1:]) * [1, 1])
    return Prediction(
        sizes=sizes.ratios, priors=model.priors, scores=scores.reshaped(sizes.c_l.shape)
    )

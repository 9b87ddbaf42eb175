"""Centered regularization (Theorems 3 and 8), and its continuation to ξ < 0.

Each way of tuning finds a position on the branch, and `_prediction` reports what holds there.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array
from ..model.sizes import Sizes
from ..results.predictions import CenteredPrediction
from ..results.rules import RuleName
from ..results.scores import Scores
from . import positions
from .branches import AnyResolvent
from .resolvent import HIGHEST, Sums
from .sweep import Sweep


def centered_limit(
    resolvent: AnyResolvent, sizes: Sizes, setting: Mapping[str, ArrayLike], rule: RuleName = "sign"
) -> CenteredPrediction:
    """The limit at the one `e`, `theta` or `alpha` in `setting`, or at the best for the rule."""
    name = check.at_most_one(**setting)
    if name is None:
        return _at_best(resolvent, Sweep.of(sizes), rule)
    if name == "e":
        return _at_norm(resolvent, Sweep.of(sizes, e=check.size("e", setting["e"])))
    value = check.real_array(name, setting[name], infinite=name == "alpha")
    sweep = Sweep.of(sizes, **{name: value})
    invert = {"theta": positions.from_theta, "alpha": positions.from_alpha}[name]
    x = invert(resolvent, sweep.settings[name], sweep.c_u, _end(resolvent, sweep))
    return _at_position(resolvent, sweep, x, clusters=np.zeros(len(x), dtype=bool))


def _at_best(resolvent: AnyResolvent, sweep: Sweep, rule: RuleName) -> CenteredPrediction:
    x, free = np.full(len(sweep.c_l), -np.inf), ~sweep.no_labels & ~sweep.no_unlabelled
    if free.any():
        limit = _limit(resolvent, sweep)[free]
        x[free] = resolvent.best_position(
            sweep.c_l[free], sweep.c_u[free], limit, rule, sweep.which[free]
        )
    # With no labels the best e, like any e > 0, is the spectral limit.
    clusters = sweep.no_labels & (resolvent.sign > 0)
    return _at_position(resolvent.take(sweep.which), sweep, x, clusters)


def _at_position(
    resolvent: AnyResolvent, sweep: Sweep, x: Array, clusters: Array
) -> CenteredPrediction:
    sums = resolvent.sums(x)
    e, scores = resolvent.at_position(x, sweep.c_l, sweep.c_u, sums)
    e = np.where(sweep.no_labels, clusters, e)
    return _prediction(resolvent, sweep, x, e, scores, clusters, sums)


def _at_norm(resolvent: AnyResolvent, sweep: Sweep) -> CenteredPrediction:
    e = sweep.settings["e"]
    clusters = sweep.no_labels & (e > 0)
    x, scores = resolvent.at_norm(np.where(clusters, 0.0, e), sweep.c_l, sweep.c_u)
    return _prediction(resolvent, sweep, x, e, scores, clusters)


def _prediction(
    resolvent: AnyResolvent,
    sweep: Sweep,
    x: Array,
    e: Array,
    scores: Scores,
    clusters: Array,
    sums: Sums | None = None,
) -> CenteredPrediction:
    """`clusters` marks the points at which the method is spectral clustering."""
    if sweep.no_labels.any():
        scores = scores.replaced(clusters, resolvent.without_labels(sweep.c_u[clusters]))
        x[clusters] = positions.supremum(resolvent, sweep.c_u[clusters])
        sums = None
    sums = sums or resolvent.sums(x)
    found = {
        "e": e,
        "theta": np.where(sweep.no_unlabelled, 0.0, sums.theta + 0.0),
        "alpha": positions.alpha_at(resolvent, sums, sweep.c_u),
        "xi": np.where(sweep.no_unlabelled, 0.0, sums.xi * resolvent.xi_unit + 0.0),
    } | sweep.settings
    return CenteredPrediction(
        sizes=sweep.ratios,
        priors=resolvent.priors,
        scores=scores.reshaped(sweep.shape),
        e=sweep.shaped(found["e"]),
        theta=sweep.shaped(found["theta"]),
        alpha=sweep.shaped(found["alpha"]),
        xi=sweep.shaped(found["xi"]),
        _find_xi_sup=partial(_xi_sup, resolvent, sweep),
    )


def _limit(resolvent: AnyResolvent, sweep: Sweep) -> Array:
    if resolvent.sign < 0:
        return positions.whitening_limit(resolvent.take(0), sweep.c_l, sweep.c_u)
    return np.full(len(sweep.c_l), HIGHEST)


def _end(resolvent: AnyResolvent, sweep: Sweep) -> Array:
    return np.minimum(positions.supremum(resolvent, sweep.c_u), _limit(resolvent, sweep))


def _xi_sup(resolvent: AnyResolvent, sweep: Sweep) -> Array:
    end = _end(resolvent, sweep)
    xi = np.where((end == HIGHEST) & (resolvent.sign < 0), -np.inf, resolvent.xi(end))
    return np.where(sweep.no_unlabelled, 0.0, xi * resolvent.xi_unit).reshape(sweep.shape)

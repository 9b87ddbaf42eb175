"""Why the centered method does as well as it does: Corollary 4 and Propositions 1, 6 and 7."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._internal.arrays import plain
from .._internal.floats import underflow_ignored
from ..errors import OutsideTheoryError
from ..methods.bayes import BAYES
from ..methods.centered import CENTERED, predict_centered
from ..methods.laplacian import predict_laplacian
from ..methods.question import Question
from ..methods.spectral import SPECTRAL
from ..methods.whitened import predict_whitened
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import CenteredPrediction
from ..results.rules import RuleName
from ..results.tables import Row, Tabular, iter_rows
from ..theory import equations
from ..theory.bayes import unlabelled_data_ratio
from ..theory.branches import resolvent_of
from ..theory.concentration import distance_concentration
from ..theory.functions import CenteredTheory
from ..theory.resolvent import HIGHEST, Sums

TERMS = ("term_unlimited_data", "term_finite_unlabelled", "term_finite_labels")


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Tabular):
    """Named quantities in sections. `explanation["q"]` looks one up."""

    sections: dict[str, dict[str, Any]]
    missing: dict[str, str]  # why a section does not apply

    def __getitem__(self, name: str) -> Any:
        return plain(self._columns()[name])

    def _columns(self) -> dict[str, Any]:
        return {key: value for part in self.sections.values() for key, value in part.items()}

    def iter_rows(self) -> Iterator[Row]:
        return iter_rows(self._columns())


@underflow_ignored
def explain(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    e: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    kernel: KernelLike = None,
    rule: RuleName = "best",
) -> Explanation:
    """The quantities behind the centered method's limit.

    Parameters
    ----------
    model : Mixture
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension.
    n_l, n_u : array_like
        Or their counts, which here only stand for those ratios.
    e, theta, alpha : array_like, optional
        At most one of them. By default the best.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.

    Returns
    -------
    Explanation
    """
    question = Question.of(model, c_l, c_u, n_l, n_u, kernel=kernel, rule=rule)
    at = CENTERED.limit(question.with_setting(e=e, theta=theta, alpha=alpha))
    labels, points = at.sizes["c_l"], at.sizes["c_u"]
    resolvent = resolvent_of(model, kernel)
    x = np.minimum(special.logit(np.minimum(np.ravel(at.xi) / resolvent.xi_unit, 1)), HIGHEST)
    sums = Sums(*(column.reshape(labels.shape) for column in resolvent.sums(x)))

    def centered() -> Row:
        settings = {name: getattr(at, name) for name in ("e", "theta", "alpha", "xi", "xi_sup")}
        return {**at.sizes, "accuracy": at.accuracy, "error": at.error, **settings, "q": sums.q}

    def scores() -> Row:
        model.require_two_classes("This breakdown")
        theory, deviations = CenteredTheory(model, kernel), at.score_deviations
        spreads = sums.xi**2 * resolvent.class_spread(sums)
        row = {"s": sums.xi**2 * sums.spread, "s_1": spreads[0], "s_2": spreads[1]}
        row |= {"xi_m": theory.xi_m, "xi_sigma": theory.xi_sigma(points)}
        row |= {"m": np.diff(at.score_means)[..., 0], "sigma": np.sqrt(deviations**2 @ at.priors)}
        return row | {"sigma_1": deviations[..., 0], "sigma_2": deviations[..., 1]}

    def gain() -> Row:
        limit = predict_centered(model, c_l=labels, c_u=points, e=0, kernel=kernel, rule=rule)
        row = {"limit_accuracy": limit.accuracy, "gain_over_limit": limit.error - at.error}
        plain_walk = predict_laplacian(model, c_l=labels, kernel=kernel, rule=rule)
        row["laplacian_accuracy"] = plain_walk.accuracy
        return row | {"gain_over_laplacian": plain_walk.error - at.error}

    def clustering() -> Row:
        spectral = SPECTRAL.limit(question)
        return {
            "phase_transition": spectral.threshold_ratio,
            "spectral_accuracy": spectral.accuracy,
        }

    def optimum() -> Row:
        BAYES.refuse_if_slow(question.in_the_limit())
        bayes = BAYES.limit(Question.of(model, labels, points))
        gap = np.maximum(at.error - bayes.error, 0)
        row = {"bayes_accuracy": bayes.accuracy, "gap_to_bayes": gap}
        if bayes.is_extension:
            return row
        row |= {"q_bayes": bayes.q, "q_centered": bayes.q_centered}
        return row | {"g": unlabelled_data_ratio(bayes.q)}

    def whitening() -> Row:
        best = predict_whitened(model, c_l=labels, c_u=points, rule=rule)
        row = {"whitened_accuracy": best.accuracy, "whitened_alpha": best.alpha}
        return row | {"whitened_xi": best.xi, "whitened_gain": at.error - best.error}

    parts = {
        "Centered method" + " (an extension to more classes)" * at.is_extension: centered,
        "Scores (Theorems 3 and 8)": scores,
        "Noise over signal (Corollary 4)": lambda: _corollary_4(model, at, sums),
        "Gain over the limit e -> 0 (Proposition 6)": gain,
        "Spectral clustering (Proposition 7)": clustering,
        "Bayes bound (eqs. 59 and 61, or their extension)": optimum,
        "Whitening (an extension)": whitening,
        "Distances (Proposition 1)": lambda: _distances(model),
    }
    sections, missing = {}, {}
    for title, compute in parts.items():
        try:
            sections[title] = compute()
        except OutsideTheoryError as reason:
            missing[title] = str(reason)
    return Explanation(sections, missing)


def _distances(model: Mixture) -> Row:
    return distance_concentration(model).to_rows()[0]


def _corollary_4(model: Mixture, at: CenteredPrediction, sums: Sums) -> Row:
    """r/ϱ and its three terms (eq. 18). Noise past the cap 1/λ₀ belongs to s."""
    model.require_two_classes("Corollary 4")
    if not model.shared_covariance:
        raise OutsideTheoryError("Corollary 4 needs both classes to have the same covariance.")
    c_l, c_u = at.sizes["c_l"], at.sizes["c_u"]
    gap, variance = np.diff(at.scores.means)[..., 0], at.scores.deviations[..., 0] ** 2

    with np.errstate(all="ignore"):
        total = np.where(variance == 0, 0.0, variance / (gap**2 * model.priors.prod()))
        xi = np.maximum(sums.xi, 1e-50)  # the terms are 0/0 at ξ = 0, and have a limit
        first, second, third = equations.noise_terms(
            xi * sums.signal, xi**2 * sums.spread, xi**2 * sums.noise, total, c_l=c_l, c_u=c_u
        )
        second = np.where(sums.q > 0, second, 0.0)
        third = np.where((c_l == 0) & np.isfinite(total), 0.0, third)  # spectral clustering
        first, third = (np.where(np.isnan(term), np.inf, term) for term in (first, third))
        remainder = total - second - third
    first = np.where(remainder > first + 1e-9 * total, remainder, first)
    return {"r_over_rho": total, **dict(zip(TERMS, (first, second, third), strict=True))}

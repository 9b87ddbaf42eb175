"""Why the centered method does as well as it does: Corollary 4 and Propositions 1, 6 and 7."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._arrays import Array, plain
from ..errors import OutsideTheoryError
from ..kernels import KernelLike
from ..mixture import Mixture
from ..results import CenteredPrediction
from ..tables import Row, Tabular, iter_rows
from .bayes import predict_bayes, unlabelled_data_ratio
from .branches import resolvent_of
from .centered import predict_centered, predict_whitened
from .concentration import distance_concentration
from .functions import CenteredTheory
from .laplacian import predict_laplacian
from .methods import predict
from .resolvent import HIGHEST, Sums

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


def explain(
    model: Mixture,
    *,
    c_l: ArrayLike,
    c_u: ArrayLike,
    e: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    kernel: KernelLike = None,
) -> Explanation:
    """The quantities behind `predict_centered`, which takes the same arguments."""
    at = predict_centered(model, c_l=c_l, c_u=c_u, e=e, theta=theta, alpha=alpha, kernel=kernel)
    labels, points = at.sizes["c_l"], at.sizes["c_u"]
    resolvent = resolvent_of(model, kernel)
    x = np.minimum(special.logit(np.minimum(np.ravel(at.xi) / resolvent.xi_unit, 1)), HIGHEST)
    sums = Sums(*(column.reshape(labels.shape) for column in resolvent.sums(x)))

    def centered() -> Row:
        settings = {name: getattr(at, name) for name in ("e", "theta", "alpha", "xi", "xi_sup")}
        return {**at.sizes, "accuracy": at.accuracy, "error": at.error, **settings, "q": sums.q}

    def scores() -> Row:
        theory, deviations = CenteredTheory(model, kernel), at.score_deviations
        spreads = sums.xi**2 * resolvent.class_spread(sums)
        row = {"s": sums.xi**2 * sums.spread, "s_1": spreads[0], "s_2": spreads[1]}
        row |= {"xi_m": theory.xi_m, "xi_sigma": theory.xi_sigma(points)}
        row |= {"m": np.diff(at.score_means)[..., 0], "sigma": np.sqrt(deviations**2 @ at.priors)}
        return row | {"sigma_1": deviations[..., 0], "sigma_2": deviations[..., 1]}

    def gain() -> Row:
        limit = predict_centered(model, c_l=labels, c_u=points, e=0, kernel=kernel)
        row = {"limit_accuracy": limit.accuracy, "gain_over_limit": limit.error - at.error}
        plain_walk = predict_laplacian(model, c_l=labels, kernel=kernel)
        row["laplacian_accuracy"] = plain_walk.accuracy
        return row | {"gain_over_laplacian": plain_walk.error - at.error}

    def clustering() -> Row:
        spectral: Any = predict("spectral", model, c_l=labels, c_u=points, kernel=kernel)
        return {
            "phase_transition": spectral.threshold_ratio,
            "spectral_accuracy": spectral.accuracy,
        }

    def optimum() -> Row:
        bayes = predict_bayes(model, c_l=labels, c_u=points)
        gap = np.maximum(at.error - bayes.error, 0)
        row = {"bayes_accuracy": bayes.accuracy, "gap_to_bayes": gap, "q_bayes": bayes.q}
        return row | {"q_centered": bayes.q_centered, "g": unlabelled_data_ratio(bayes.q)}

    def whitening() -> Row:
        best = predict_whitened(model, c_l=labels, c_u=points)
        row = {"whitened_accuracy": best.accuracy, "whitened_alpha": best.alpha}
        return row | {"whitened_xi": best.xi, "whitened_gain": at.error - best.error}

    two = model.n_classes == 2
    parts = {
        "Centered method" + ("" if two else " (an extension to more classes)"): centered,
        "Scores (Theorems 3 and 8)": scores,
        "Noise over signal (Corollary 4)": lambda: _corollary_4(model, at, sums),
        "Gain over the limit e -> 0 (Proposition 6)": gain,
        "Spectral clustering (Proposition 7)": clustering,
        "Bayes optimum (eqs. 59 and 61)": optimum,
        "Whitening (an extension)": whitening,
        "Distances (Proposition 1)": lambda: _distances(model),
    }
    sections, missing = {}, {}
    for title, compute in parts.items():
        try:
            if compute is scores:
                model.require_two_classes("This breakdown")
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

    def ratio(top: Array, bottom: Array) -> Array:
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            return np.where(top == 0, 0.0, top / bottom)

    total = ratio(variance, gap**2 * model.priors.prod())
    first = np.where(sums.signal > 0, ratio(sums.spread, sums.signal**2), np.inf)
    load = ratio(sums.q, c_u)
    second = load * np.where(load > 0, 1 + total, 0)
    clusters = (c_l == 0) & np.isfinite(total)
    third = np.where(clusters, 0.0, ratio(sums.noise * sums.slack**2, sums.signal**2 * c_l))
    with np.errstate(invalid="ignore"):
        remainder = total - second - third
    first = np.where(remainder > first + 1e-9 * total, remainder, first)
    return {"r_over_rho": total, **dict(zip(TERMS, (first, second, third), strict=True))}

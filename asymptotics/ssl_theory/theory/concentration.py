"""Distance concentration (Proposition 1), and how far a model strains Assumption 1."""

from dataclasses import dataclass

import numpy as np

from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..model.covariance import quadratic_form
from ..model.kernels import KernelLike
from ..model.mixture import Mixture, require_model
from ..results.tables import Row, Tabular
from .branches import expand


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Concentration(Tabular):
    """The law of ‖x_i − x_j‖²/p. Entry [a, b] is for one point of class a and one of b."""

    tau: float
    mean: Array
    deviation: Array
    effective_dimension: float  # (tr C)²/tr C², at its least over the classes
    trace_gap: float  # |t|/τ
    shape_gap: float  # tr(C₁ − C₂)²/(τ²√p)

    def to_rows(self) -> list[Row]:
        row: Row = {"tau": self.tau}
        for a, b in zip(*np.triu_indices(len(self.mean)), strict=True):
            row[f"distance_mean_{a + 1}_{b + 1}"] = float(self.mean[a, b])
            row[f"distance_deviation_{a + 1}_{b + 1}"] = float(self.deviation[a, b])
        strain = ("effective_dimension", "trace_gap", "shape_gap")
        return [row | {name: getattr(self, name) for name in strain}]


@underflow_ignored
def distance_concentration(model: Mixture) -> Concentration:
    """τ, and the exact mean and deviation of the distances at the model's own p.

    Parameters
    ----------
    model : Mixture

    Returns
    -------
    Concentration
        With `tau`, and the `mean` and `deviation` for every two classes.
    """
    require_model(model)
    classes, p, unit, products = model.n_classes, model.p, model.unit, model.trace_products
    mean, variance = np.empty((2, classes, classes))
    for a, b in zip(*np.triu_indices(classes), strict=True):
        d = (model.means[a] - model.means[b]) / np.sqrt(unit)
        square = p * (products[a, a] + 2 * products[a, b] + products[b, b])  # tr S²
        along = sum(quadratic_form(model.covariances[k], d) for k in (a, b)) / unit
        mean[a, b] = mean[b, a] = model.variances[[a, b]].sum() + unit * (d @ d) / p
        variance[a, b] = variance[b, a] = (2 * square + 4 * along) / p**2
    return Concentration(
        tau=model.tau, mean=mean, deviation=unit * np.sqrt(variance), **_strain(model)
    )


def effective_dimension(model: Mixture) -> float:
    """(tr C)²/tr C², at its least over the classes."""
    traces = model.variances / model.unit
    noisy = traces > 1e-100
    return model.p * float(min(traces[noisy] ** 2 / model.trace_products.diagonal()[noisy]))


def _strain(model: Mixture) -> dict[str, float]:
    products = model.trace_products
    own = products.diagonal()
    difference = (own[:, None] - 2 * products + own).max()
    return {
        "effective_dimension": effective_dimension(model),
        "trace_gap": abs(model.t) / model.tau,
        "shape_gap": float(difference * np.sqrt(model.p) / 4),
    }


def strain_notes(
    model: Mixture, *, n_l: float | None = None, n_u: float | None = None, kernel: KernelLike = None
) -> list[str]:
    """Sentences on each way in which the limit may be a poor guide to this finite problem.

    Parameters
    ----------
    model : Mixture
    n_l, n_u : int, optional
        The counts that the ratios stand for.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).

    Returns
    -------
    list of str
    """
    strain, near, notes = _strain(model), expand(model, kernel), []
    if (dimension := strain["effective_dimension"]) < 20:
        notes.append(
            f"The effective dimension is only {dimension:.3g}, and the theory is a limit of high "
            "dimension."
        )
    if strain["trace_gap"] > 2 or strain["shape_gap"] > 2:
        notes.append(
            "The covariances differ more than Assumption 1 allows, so these figures may be far off."
        )
    elif not model.shared_covariance:
        notes.append(
            "With unequal covariances the limit is reached slowly: expect gaps of a few points "
            "at p = 100."
        )
    if 2 * near.b * model.tau * np.sqrt(2 / dimension) > 1 and dimension >= 20:
        notes.append(
            "The kernel is too narrow for the spread of these distances, so these figures may be "
            "far off; the default kernel adapts to the data's units."
        )
    if (
        np.sum((model.means - model.priors @ model.means) ** 2, axis=1).max()
        > model.p * model.unit / 8
    ):
        notes.append(
            "The means are so far apart that distances do not concentrate, so alpha and the "
            "error's order of magnitude may be off."
        )
    if (n_l and n_l * model.priors.min() < 10) or (n_u and n_u < 20):
        notes.append(
            "So few points fall short of the limit; give counts for the accuracy at a size."
        )
    return notes

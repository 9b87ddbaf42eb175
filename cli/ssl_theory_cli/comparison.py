"""A comparison of methods, laid out for a reader."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ssl_theory import METHODS
from ssl_theory.results.tables import Row, iter_rows
from ssl_theory.studies.comparison import Comparison

from .models import Setting
from .render import small_number

_MOST_CLASSES_SHOWN = 12


def _decimals(comparison: Comparison) -> int:
    return min(each.scores.digits for each in comparison.predictions.values())


def point_table(comparison: Comparison, setting: Setting) -> Iterator[Row]:
    """One row a method."""
    model, digits = setting.model, _decimals(comparison)
    lopsided = model.n_classes == 2 and (np.ptp(model.priors) > 0 or not model.shared_covariance)
    for row in comparison.iter_rows():
        shown = {"method": row["method"], "accuracy": f"{row['accuracy']:.{digits}f}"}
        shown["error"] = small_number(row["error"], row["log10_error"], digits)
        if lopsided:
            shown["best_threshold_accuracy"] = f"{row['accuracy_at_best_threshold']:.{digits}f}"
        yield shown | {key: row[key] for key in ("e", "theta", "alpha")}


def sweep_table(
    comparison: Comparison, setting: Setting, grid: dict[str, np.ndarray]
) -> Iterator[Row]:
    """One row a point, with a column of accuracies for each method."""
    found: dict[str, Any] = comparison.predictions
    columns = grid | {name: prediction.accuracy for name, prediction in found.items()}
    columns |= {
        f"{name}_alpha": each.alpha
        for name, each in found.items()
        if each.settings["alpha"] is not None
    }
    digits = min(_decimals(comparison), 6)
    for row in iter_rows(columns | {"best": comparison.best}):
        yield row | {name: f"{row[name]:.{digits}f}" for name in found}


def confusion_table(comparison: Comparison) -> list[Row]:
    """The best method's confusion matrix, if it is small enough to read."""
    matrix = comparison[np.ravel(comparison.best)[0]].confusion.squeeze()
    if not 2 < len(matrix) <= _MOST_CLASSES_SHOWN:
        return []
    return [
        {"true \\ called": k} | {str(j): f"{share:.3f}" for j, share in enumerate(row, start=1)}
        for k, row in enumerate(matrix, start=1)
    ]


def advice(comparison: Comparison, tuned: bool) -> Iterator[str]:
    """What to run at a single point, and with which α."""
    found: dict[str, Any] = comparison.predictions
    best = np.ravel(comparison.best)[0]
    if len(found) > 1:
        alpha = found[best].settings["alpha"]
        how = "" if alpha is None else f", with alpha = {alpha.item():.6g}"
        chance = found[best].accuracy.item() == 0.5
        yield "No method does better than chance." if chance else f"Best method: {best}{how}."
    centered = next((found[name] for name in found if METHODS[name].settings), None)
    if centered is None:
        return
    c_l, c_u = (centered.sizes[name].item() for name in ("c_l", "c_u"))
    if c_l == 0 or c_u == 0:
        if c_u:
            yield "Without labels, the centered method is spectral clustering at every e."
    elif centered.e.item() == 0 and not tuned:
        yield (
            "Unlabelled data cannot help the centered method on this model: its best choice is "
            "e -> 0 (alpha = inf), which ignores them."
        )
    elif centered.xi.item() > 0.9 * centered.xi_sup.item():
        yield (
            "The centered alpha is so near lambda_max that a sample's own may exceed it; "
            f"give the solver e = {centered.e.item():.6g} instead."
        )

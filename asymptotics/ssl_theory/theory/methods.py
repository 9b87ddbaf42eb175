"""Every method by name, side by side."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks as check
from .._arrays import Values, plain
from ..errors import OutsideTheoryError
from ..kernels import KernelLike
from ..mixture import Mixture
from ..results import Prediction
from ..tables import Row, Tabular
from .bayes import predict_bayes
from .centered import predict_centered, predict_whitened
from .laplacian import predict_laplacian
from .spectral import predict_spectral

METHODS = ("laplacian", "centered", "spectral", "whitened", "bayes")
T = TypeVar("T")


def predict(
    method: str,
    model: Mixture,
    *,
    c_l: ArrayLike,
    c_u: ArrayLike,
    kernel: KernelLike = None,
    **setting: Any,
) -> Prediction:
    """One method's prediction. `e`, `theta` or `alpha` tunes the centered method alone.

    Spectral clustering takes all points, labelled or not.
    """
    check.choice("method", method, METHODS)
    labels, points = check.broadcast(c_l=check.size("c_l", c_l), c_u=check.size("c_u", c_u))
    result: Prediction
    match method:
        case "centered":
            return predict_centered(model, c_l=labels, c_u=points, kernel=kernel, **setting)
        case "whitened":
            return predict_whitened(model, c_l=labels, c_u=points)
        case "bayes":
            return predict_bayes(model, c_l=labels, c_u=points)
        case "laplacian":
            result = predict_laplacian(model, c_l=labels, kernel=kernel)
        case _:
            total = np.minimum(labels + points, check.LARGEST)
            result = predict_spectral(model, c=total, kernel=kernel)
    return replace(result, sizes={"c_l": labels.copy(), "c_u": points.copy()})


def for_each_method(
    compute: Callable[[str], T], methods: Iterable[str] | None, among: Iterable[str] = METHODS
) -> tuple[dict[str, T], dict[str, str]]:
    """What `compute` gives for each method, and why it refused the others.

    A method that was asked for by name is never dropped: its refusal is raised.
    """
    results, missing = {}, {}
    named = [methods] if isinstance(methods, str) else list(methods or ())
    for method in named or among:
        try:
            results[method] = compute(method)
        except OutsideTheoryError as reason:
            if named:
                raise
            missing[method] = str(reason)
    if "centered" in missing:
        raise OutsideTheoryError(missing["centered"])
    return results, missing


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tabular):
    """Predictions by method. `comparison["centered"]` looks one up."""

    predictions: dict[str, Prediction]
    missing: dict[str, str]  # why a method has no prediction

    def __getitem__(self, method: str) -> Prediction:
        return self.predictions[method]

    @property
    def best(self) -> Values:
        """The name of the most accurate method, the first on a tie. The Bayes bound is not one."""
        names = [name for name in self.predictions if name != "bayes"] or ["bayes"]
        logs = np.array(np.broadcast_arrays(*(self[name].log_error for name in names)))
        least = logs.min(axis=0)
        # Quadrature noise for many classes is the same at the same scores, so ties are exact.
        return plain(np.array(names)[(logs <= least * (1 - 1e-12)).argmax(axis=0)])

    def iter_rows(self) -> Iterator[Row]:
        return (row for prediction in self.predictions.values() for row in prediction.iter_rows())


def compare_methods(
    model: Mixture,
    *,
    c_l: ArrayLike,
    c_u: ArrayLike,
    e: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    kernel: KernelLike = None,
    methods: Iterable[str] | None = None,
) -> Comparison:
    """Predict every method that covers the model, or just the named `methods`."""
    setting = {"e": e, "theta": theta, "alpha": alpha}

    def compute(method: str) -> Prediction:
        return predict(method, model, c_l=c_l, c_u=c_u, kernel=kernel, **setting)

    return Comparison(*for_each_method(compute, methods))

"""Every method by name, side by side."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._internal.arrays import Array
from ..methods.record import Question
from ..methods.registry import METHODS, Names, for_each_method
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import Prediction
from ..results.tables import Row, Tabular


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tabular):
    """Predictions by method. `comparison["centered"]` looks one up."""

    predictions: dict[str, Prediction]
    missing: dict[str, str]  # why a method has no prediction

    def __getitem__(self, method: str) -> Prediction:
        return self.predictions[method]

    @property
    def best(self) -> str | Array:
        """The name of the most accurate method, the first on a tie. The Bayes bound is not one."""
        names = [name for name in self.predictions if not METHODS[name].is_bound]
        names = names or list(self.predictions)
        logs = np.array(np.broadcast_arrays(*(self[name].log_error for name in names)))
        least = logs.min(axis=0)
        # Quadrature noise for many classes is the same at the same scores, so ties are exact.
        best = np.array(names)[(logs <= least * (1 - 1e-12)).argmax(axis=0)]
        return best if best.ndim else str(best)

    def iter_rows(self) -> Iterator[Row]:
        return (row for prediction in self.predictions.values() for row in prediction.iter_rows())


def compare_methods(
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
    methods: Names = None,
) -> Comparison:
    """Predict every method that covers the model, or just the named `methods`."""
    question = Question.of(model, c_l, c_u, n_l, n_u, kernel=kernel, e=e, theta=theta, alpha=alpha)
    return Comparison(*for_each_method(lambda method: method.answer(method.own(question)), methods))

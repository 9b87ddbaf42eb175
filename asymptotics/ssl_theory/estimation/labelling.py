"""Labels for the unlabelled rows of a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._internal.arrays import Array, Progress
from .._internal.floats import underflow_ignored
from ..files.dataset import Dataset
from ..results.tables import Row, Tabular, iter_rows
from .problem import AUTO, Problem


@dataclass(frozen=True, eq=False, repr=False)
class Labelling(Tabular):
    """A class for every row.

    Attributes
    ----------
    dataset : Dataset
    probabilities : ndarray, shape (rows, classes)
        In the order of ``dataset.classes``. A labelled row keeps its label, with probability 1.
    weights : dict
        Each method's share of the vote.
    unreached : ndarray
        The rows that no label reaches by any of them. Their labels are guesses.
    """

    dataset: Dataset
    probabilities: Array
    weights: dict[str, float]
    unreached: Array

    @property
    def labels(self) -> Array:
        """Each row's most probable class."""
        return self.dataset.classes[self.probabilities.argmax(axis=1)]

    @property
    def expected_accuracy(self) -> float:
        """The mean probability of the labels that were found; 1 if there are none."""
        found = np.delete(self.probabilities.max(axis=1), self.dataset.labelled)
        return float(found.mean()) if len(found) else 1.0

    def iter_rows(self) -> Iterator[Row]:
        names = self.dataset.row_names
        columns: Row = (
            {"row": np.arange(1, len(self.probabilities) + 1)} if names is None else {"id": names}
        )
        columns |= {"label": self.labels, "probability": self.probabilities.max(axis=1)}
        return iter_rows(
            columns | {"given": np.isin(np.arange(len(self.labels)), self.dataset.labelled)}
        )


@underflow_ignored
def label_rows(
    dataset: Dataset,
    *,
    method: str = AUTO,
    graph: Any = None,
    priors: ArrayLike | None = None,
    progress: Progress = None,
) -> Labelling:
    """Give every row a class, with a calibrated probability.

    Parameters
    ----------
    dataset : Dataset
        From `as_dataset` or `read_dataset`.
    method : str, optional
        A method's name, or "auto" for the calibrated vote of all.
    graph, priors, progress
        As in `estimate_mixture`.

    Returns
    -------
    Labelling
    """
    problem = Problem.of(dataset, graph, priors, progress)
    classifier = problem.classifier(method)
    shares = classifier.softmax.weights / (classifier.softmax.weights.sum() or 1)
    names = (each.method.name for each in classifier.learners)
    lost = reduce(np.intersect1d, (each.cut_off for each in classifier.learners))
    weights = dict(zip(names, shares.tolist(), strict=True))
    return Labelling(
        dataset, problem.transduced(classifier), weights, np.setdiff1d(lost, dataset.labelled)
    )

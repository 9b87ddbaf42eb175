"""A data set made ready for the methods, and the labels that they give its rows."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._internal.arrays import Array, Progress
from ..errors import InputError
from ..files.dataset import Dataset
from ..files.graphs import as_graph
from ..model.mixture import MAX_CLASSES, checked_priors
from .learners import Classifier, Labels, Table, methods_for

AUTO = "auto"


@dataclass(frozen=True, eq=False)
class Problem:
    """Classes are numbered as they first appear, so that their names cannot change a result."""

    table: Table
    labels: Labels
    order: Array  # that number, for each of the data set's sorted classes

    @classmethod
    def of(
        cls, dataset: Dataset, graph: Any, priors: ArrayLike | None, progress: Progress
    ) -> "Problem":
        classes, (rows, p) = len(dataset.classes), dataset.features.shape
        if classes > MAX_CLASSES:
            raise InputError(
                f"The labels take {classes:,} values, and the limit is {MAX_CLASSES} classes. "
                "Is `label_column` the right one?"
            )
        if graph is None and not p:
            raise InputError(
                " ".join(["The table has no feature column; give a `graph`.", *dataset.notes[:1]])
            )
        by_row = np.argsort(dataset.labelled)
        codes = dataset.codes[by_row]
        first_seen = np.argsort(np.unique(codes, return_index=True)[1])
        order = np.argsort(first_seen)
        shares = None if priors is None else checked_priors(priors, classes)[first_seen]
        labels, steps = Labels(dataset.labelled[by_row], order[codes], classes, shares), count(1)
        step = None if progress is None else lambda: progress(next(steps), 0)
        if graph is None:
            return cls(Table.of(dataset.features, labels, step), labels, order)
        return cls(Table.of_graph(as_graph(graph, rows), step), labels, order)

    def classifier(self, method: str) -> Classifier:
        """The named method, or the calibrated vote of all."""
        methods = methods_for(None if method == AUTO else method, self.table.has_features)
        return Classifier([self.table.tuned(each, self.labels) for each in methods])

    def transduced(self, classifier: Classifier) -> Array:
        """Each row's probabilities of the sorted classes. A labelled row keeps its label."""
        probabilities = classifier.probabilities.copy()
        probabilities[self.labels.rows] = self.labels.targets
        return probabilities[:, self.order]

"""The scikit-learn interface."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from ._internal.arrays import Array, in_blocks
from ._internal.floats import underflow_ignored
from ._internal.labels import is_missing
from .errors import InputError
from .estimation.problem import AUTO, Problem
from .estimation.scales import dense_rows
from .files.dataset import Dataset

__all__ = ["GraphClassifier"]


@underflow_ignored
class GraphClassifier(ClassifierMixin, BaseEstimator):
    """A semi-supervised classifier that tunes and calibrates itself on the labels.

    Parameters
    ----------
    method : str, default "auto"
        A name from `METHODS`, which then does what `estimate_mixture` forecasts under that name;
        or "auto" for the calibrated vote of all.
    graph : sparse matrix, array_like or "precomputed", optional
        Weights between the rows, or a list of edges, in place of features; "precomputed" says that
        `X` is that graph. New rows cannot then be predicted.
    priors : array_like, optional
        The classes' true shares in sorted order, if the labelled rows are not a random sample.

    Attributes
    ----------
    classes_ : ndarray
    transduction_ : ndarray, shape (rows,)
        A class for every row of the fit.
    label_distributions_ : ndarray, shape (rows, classes)
        Their probabilities.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [3.0], [3.2], [3.4]]
    >>> GraphClassifier().fit(X, [0, -1, -1, -1, -1, 1]).transduction_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self, method: str = AUTO, *, graph: Any = None, priors: ArrayLike | None = None
    ) -> None:
        self.method = method
        self.graph = graph
        self.priors = priors

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Label all rows.

        Parameters
        ----------
        X : array_like or sparse matrix, shape (rows, features)
            Not used, and may be None, if `graph` is a matrix or a list of edges.
        y : array_like, shape (rows,)
            The classes, with -1 for an unlabelled row. If the only values are -1 and 1, those are
            two classes.

        Returns
        -------
        GraphClassifier
        """
        graph = self.graph
        if isinstance(graph, str):
            if graph != "precomputed":
                raise InputError(f"`graph` must be a graph or 'precomputed'; got {graph!r}.")
            graph = X
        if y is not None and is_missing(np.asarray(y)).any():
            raise InputError("`y` holds NaN or an empty label; mark an unlabelled row with -1.")
        if graph is None:
            X, y = validate_data(self, X, y, accept_sparse="csr", ensure_min_samples=2)
        values = column_or_1d(y)
        known = ~np.isin(values.astype(str), ["-1", "-1.0"])
        if values.dtype.kind in "if" and set(values[known].tolist()) == {1}:
            known[:] = True
        check_classification_targets(np.array(values[known].tolist()))
        self.classes_, codes = np.unique(values[known], return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(
                f"The labels must come from two classes or more; got {len(self.classes_)} class."
            )
        dataset = Dataset(
            features=X if graph is None else np.empty((len(values), 0)),
            labelled=np.flatnonzero(known),
            codes=codes,
            classes=self.classes_,
            notes=(),
        )
        problem = Problem.of(dataset, graph, self.priors, None)
        self._classifier, self._order = problem.classifier(self.method), problem.order
        self.label_distributions_ = problem.transduced(self._classifier)
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def predict_proba(self, X: Any) -> Array:
        """Class probabilities of new rows.

        Parameters
        ----------
        X : array_like or sparse matrix, shape (rows, features)

        Returns
        -------
        ndarray, shape (rows, classes)
        """
        check_is_fitted(self)
        if self.graph is not None:
            raise InputError("New rows have no place in a given `graph`; read transduction_.")
        X = validate_data(self, X, accept_sparse="csr", reset=False)

        def block(rows: Array) -> Array:
            return self._classifier.new_probabilities(dense_rows(X, rows))

        return in_blocks(block, 2**24 // X.shape[1], np.arange(X.shape[0]))[:, self._order]

    def predict(self, X: Any) -> Array:
        """The most probable class of new rows.

        Parameters
        ----------
        X : array_like or sparse matrix, shape (rows, features)

        Returns
        -------
        ndarray, shape (rows,)
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

"""What every solver takes and returns: checked weights, labels and scores."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.linalg import blas
from scipy.sparse import csgraph

from .._internal.arrays import Array, Values, plain
from .._internal.floats import underflow_ignored
from .._internal.labels import checked_indices, contrasts, encode, is_missing, score_basis
from ..errors import DoubtfulWarning, InputError, UnreachedWarning
from ..results.rules import DecisionRule
from ..results.tables import Row, Tabular, rows_of
from .graphs import Weights


def checked_weights(weights: Weights, *, signed: bool) -> Weights:
    """The weights as a float matrix that is square, finite, symmetric and, if asked, ≥ 0."""
    try:
        if sparse.issparse(weights):
            weights = sparse.csr_array(weights, dtype=float)
        else:
            weights = np.ascontiguousarray(weights, dtype=float)
    except (TypeError, ValueError):
        raise InputError("`weights` must be a numpy matrix or a scipy sparse matrix.") from None
    if weights.ndim != 2 or weights.shape[0] != weights.shape[1] or weights.shape[0] < 2:
        raise InputError(f"`weights` must be a square matrix; got shape {weights.shape}.")
    # One product from each side finds any NaN or asymmetry without a copy of the matrix.
    probe = np.random.default_rng(0).standard_normal(weights.shape[0])
    with np.errstate(invalid="ignore", over="ignore"):
        if sparse.issparse(weights):
            left, right = probe @ weights, weights @ probe
        else:  # through scipy's BLAS like the solvers, or its threads and numpy's would fight
            left, right = (blas.dgemv(1.0, weights.T, probe, trans=side) for side in (0, 1))
    if not np.isfinite(right).all():
        raise InputError(f"`weights` holds NaN or infinity in row {np.isfinite(right).argmin()}.")
    if (gap := np.abs(left - right)).max() > 1e-6 * np.abs(right).max():
        raise InputError(
            f"`weights` is not symmetric: row and column {gap.argmax()} differ. "
            "Pass (W + W.T) / 2, or the elementwise maximum of W and W.T."
        )
    if not signed and (lowest := weights.min()) < 0:
        raise InputError(
            f"`weights` holds the negative value {lowest:.4g}, which Laplacian methods cannot "
            "take; solve_centered can."
        )
    return weights


def unreached_nodes(weights: Weights, labelled: Array) -> Array:
    """The nodes that no path joins to a label."""
    if not sparse.issparse(weights) and weights[labelled[:20]].any(axis=0).all():
        return np.empty(0, dtype=int)
    # The matrix is symmetric, so scipy is spared a transpose. Stored zeros would count as edges.
    is_plain = not isinstance(weights, np.ndarray) and weights.data.all()
    edges = weights if is_plain else sparse.csr_array(weights != 0)
    if (
        len(csgraph.breadth_first_order(edges, labelled[0], return_predecessors=False))
        == edges.shape[0]
    ):
        return np.empty(0, dtype=int)
    component = csgraph.connected_components(edges, connection="strong")[1]
    return np.flatnonzero(~np.isin(component, component[labelled]))


@underflow_ignored
@dataclass(frozen=True, eq=False, repr=False)
class Solution(Tabular):
    """Scores and classes of all nodes. A grid of hyperparameters adds a first axis.

    For two classes there is one score a node, positive for the second of `classes`; for more
    there is one column a class. Labelled nodes keep their labels.
    """

    scores: Array
    classes: Array  # the user's labels, sorted
    labelled: Array
    labels: Array
    unreached: Array = field(default_factory=lambda: np.empty(0, dtype=int))
    alpha: Values | None = None  # for the centered and whitened methods
    rule: DecisionRule | None = None

    def with_rule(self, rule: DecisionRule) -> "Solution":
        """The same scores, classed by another rule.

        Parameters
        ----------
        rule : DecisionRule
            The `rule` of a prediction at one size, whose classes are in the order of `classes`.

        Returns
        -------
        Solution
        """
        if not isinstance(rule, DecisionRule) or rule.offsets.shape != self.classes.shape:
            raise InputError(
                f"`rule` must be the .rule of a prediction for {len(self.classes)} classes at one "
                "size."
            )
        return replace(self, rule=rule)

    @property
    def score_rows(self) -> Array:
        """The scores with the nodes along the last axis, and one row for two classes."""
        return self.scores[..., None, :] if len(self.classes) == 2 else self.scores.mT

    @property
    def _shares(self) -> Array:
        """Weights that average over the nodes whose class is sought."""
        shares = np.ones(self.score_rows.shape[-1])
        shares[self.labelled] = shares[self.unreached] = 0
        return shares / max(shares.sum(), 1)

    @property
    def mean_square(self) -> Values:
        """e²: the mean square of the unlabelled scores, doubled for more than two classes."""
        squares = (self.score_rows**2 @ self._shares).sum(axis=-1)
        return plain(squares / (score_basis(len(self.classes))[0] ** 2).sum())

    @cached_property
    def predictions(self) -> Array:
        """Each node's class, under the sign rule unless `with_rule` gave another."""
        rule = self.rule or DecisionRule.sign(len(self.classes))
        predictions = self.classes[rule.classify(rule.rescaled(self.score_rows, self._shares))]
        predictions[..., self.labelled] = self.labels
        return predictions

    def accuracy(self, truth: ArrayLike) -> Values:
        """The share of unlabelled nodes classed rightly. An unreached node counts as a guess.

        Parameters
        ----------
        truth : array_like
            A class for every node. Those that are NaN, None, empty or masked are skipped.

        Returns
        -------
        float or ndarray
        """
        values = np.asarray(truth)
        if values.shape != self.predictions.shape[-1:]:
            raise InputError(
                f"`truth` must hold a class for all {self.predictions.shape[-1]} nodes."
            )
        judged = ~is_missing(values) & ~np.asarray(
            truth.mask if isinstance(truth, np.ma.MaskedArray) else False
        )
        judged[self.labelled] = False
        if not judged.any():
            raise InputError("`truth` gives the class of no unlabelled node.")
        theirs, ours = values[judged][:1].tolist()[0], self.classes.tolist()[0]
        if isinstance(theirs, str) != isinstance(ours, str):
            raise InputError(f"`truth` holds {theirs!r}, but the labels are like {ours!r}.")
        right = (self.predictions[..., judged] == values[judged]).astype(float)
        right[..., np.isin(np.flatnonzero(judged), self.unreached)] = 1 / len(self.classes)
        return plain(right.mean(axis=-1))

    def best_for(self, truth: ArrayLike) -> "Solution":
        """The most accurate solution of a grid: oracle tuning, which needs the true classes."""
        accuracy = np.asarray(self.accuracy(truth))
        best = np.unravel_index(accuracy.argmax(), accuracy.shape)
        alpha = None if self.alpha is None else plain(np.asarray(self.alpha)[best])
        return replace(self, scores=self.scores[best], alpha=alpha)

    def own_scores(self, codes: Array) -> Array:
        """Each node's one score; for more than two classes, that for the class it is coded as."""
        return self.scores if len(self.classes) == 2 else self.scores[np.arange(len(codes)), codes]

    def to_rows(self) -> list[Row]:
        nodes = np.arange(self.predictions.shape[-1])
        columns = {"node": nodes, "prediction": self.predictions}
        columns["score"] = self.scores if len(self.classes) == 2 else self.scores.max(axis=-1)
        columns |= {name: np.isin(nodes, getattr(self, name)) for name in ("labelled", "unreached")}
        return rows_of(columns)


class Problem:
    """Labels turned into right-hand sides, and solved columns turned back into classes."""

    def __init__(
        self, n: int, labelled: ArrayLike, labels: ArrayLike, weights: Weights | None = None
    ) -> None:
        self.n, self.labelled = n, checked_indices(labelled, n)
        if np.ma.is_masked(labels) and np.shape(labels) == self.labelled.shape:
            known = ~np.ma.getmaskarray(np.ma.asarray(labels))
            self.labelled, labels = self.labelled[known], np.asarray(labels)[known]
        self.classes, self.codes = encode(labels, len(self.labelled))
        if len(self.classes) > 2 and self.classes.dtype.kind in "if" and self.classes[0] == -1:
            warnings.warn(
                "The label -1 is taken as a class. If it means unknown, list only the other nodes "
                "in `labelled`.",
                DoubtfulWarning,
                stacklevel=4,
            )
        self._weights = weights
        if len(self.labelled) == n:
            raise InputError("Every node is `labelled`, so there is nothing to predict.")
        self.unreached = np.empty(0, dtype=int)
        if weights is not None:
            self.unreached = unreached_nodes(weights, self.labelled)
        if count := len(self.unreached):
            warnings.warn(
                f"{count} of {n} nodes have no path to a label, the first being node "
                f"{self.unreached[0]}. Their predictions mean nothing; `.unreached` lists them.",
                UnreachedWarning,
                stacklevel=4,
            )
        # Centered one-hot targets span K − 1 directions, so only those are solved for. With
        # this scale two classes get the targets ∓1, and the mean square of the scores is e².
        self.contrasts = contrasts(len(self.classes))
        targets = self.contrasts[:, self.codes]
        self.targets = np.zeros((len(targets), n))
        self.targets[:, self.labelled] = targets - targets.mean(axis=1, keepdims=True)
        self.free = np.ones(n)
        self.free[self.labelled] = 0

    def solution(self, columns: Array, alpha: Values | None = None) -> Solution:
        """From solved columns of shape (..., K − 1, n)."""
        columns[..., self.labelled] = self.targets[:, self.labelled]
        two = len(self.classes) == 2
        scores = columns[..., 0, :] if two else columns.mT @ score_basis(len(self.classes))
        labels = self.classes[self.codes]
        found = Solution(scores, self.classes, self.labelled, labels, self.unreached, alpha)
        if columns.ndim == 2 and self.free.sum() >= 10 and self._is_narrow():
            called = found.predictions[self.free > 0]
            if np.unique(called, return_counts=True)[1].max() > 0.97 * len(called):
                warnings.warn(
                    "Nearly every point gets one class, and the kernel is so narrow that points "
                    "have almost no weight on each other. Widen the kernel.",
                    DoubtfulWarning,
                    stacklevel=4,
                )
        return found

    def _is_narrow(self) -> bool:
        if not isinstance(self._weights, np.ndarray):
            return False
        rows = np.abs(self._weights[:: max(self.n // 20, 1)])
        return bool(np.median(rows.sum(axis=1)) <= 3 * rows.max())

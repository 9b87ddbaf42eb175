"""A user's own data: what each method will give, and the labels of the best."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Progress, Seed
from .._internal.floats import underflow_ignored
from ..errors import InputError
from ..files.dataset import Dataset, as_dataset
from ..files.models import Saved
from ..files.paths import PathLike
from ..methods.registry import METHODS, Names
from ..model.kernels import Kernel
from ..model.mixture import Mixture
from ..results.tables import Row, Table, Tabular
from .checking import correction, feasible, run_check
from .curves import Curves
from .forecasts import Forecasts
from .gaussian import gaussian_model, reordered, theory_accuracies
from .learners import Learner, methods_for
from .measuring import Pilot
from .problem import Problem
from .scales import DESCRIPTIONS

_FEWEST_JUDGES = 8
_CONCENTRATED = 0.7  # of the typical distance, beyond which a nearest neighbour is hardly near


@underflow_ignored
class Estimate(Forecasts, Tabular):
    """Every method, tuned and measured on a partly labelled table. `estimate_mixture` makes one.

    Attributes
    ----------
    dataset : Dataset
    """

    def __init__(self, dataset: Dataset, problem: Problem, pilot: Pilot) -> None:
        self.dataset, self._problem, self._pilot = dataset, problem, pilot

    def _measured(self, fewer_rows: bool) -> Curves:
        return self._pilot.curves_with_fewer_rows if fewer_rows else self._pilot.curves

    @cached_property
    def _modelled(self) -> Learner | None:
        """The best method with a theory, whose way of preparing the features the model takes."""
        learners = [each for each in self._pilot.learners if each.method.predict]
        return max(learners, key=lambda each: each.merit, default=None)

    @cached_property
    def _own_model(self) -> Mixture | None:
        at = self._modelled
        return (
            None if at is None else gaussian_model(at.machine.space.components, self._pilot.labels)
        )

    def _gaussian(self) -> Mixture | None:
        return self._own_model

    @cached_property
    def model(self) -> Mixture:
        """Gaussian classes with one covariance for the prepared features, in its eigenbasis."""
        if self._own_model is None:
            raise InputError("An estimate on a `graph` has no Gaussian model.")
        return reordered(self._own_model, self._problem.order)

    @property
    def classes(self) -> Array:
        """The user's labels, in the order of the model's classes."""
        return self.dataset.classes

    @property
    def beta(self) -> float:
        """β in the model's kernel exp(−β‖x − x′‖²/p)."""
        return 2 / self.model.tau

    @property
    def kernel(self) -> Kernel:
        """That kernel."""
        return Kernel.gaussian(self.beta)

    def _learner(self, method: str) -> Learner:
        return self._pilot.learners[self.methods.index(method)]

    def _details(self, method: str, n_l: Array, n_u: Array) -> Row:
        learner, model = self._learner(method), self._own_model
        space = learner.machine.space
        row: Row = {
            "theory": model and theory_accuracies(learner.method, model, n_l, n_u, space.step)
        }
        row["scale"] = learner.scale.name if space.has_features else None
        row |= {key: learner.machine.settings.get(key) for key in ("alpha", "a", "b")}
        row["beta"] = space.p / space.variance if learner.method.graph == "dense" else None
        return row

    def preparation(self, method: str) -> str:
        """In words, how the features are scaled for a method.

        Parameters
        ----------
        method : str

        Returns
        -------
        str
        """
        if not self._pilot.table.has_features:
            return "the graph is used as it is"
        return DESCRIPTIONS[self._learner(method).scale.name]

    def regime(self, method: str) -> str | None:
        """A sentence on the kind of data these are, and why that favours the winning method.

        Parameters
        ----------
        method : str
            The winner.

        Returns
        -------
        str or None
            None for a given graph.
        """
        learner = self._learner(method)
        if not (space := learner.machine.space).has_features:
            return None
        ratio = np.sqrt(np.mean(space.neighbours[1]) / (2 * space.variance))
        measured = f"a row's nearest neighbours lie at {ratio:.0%} of the typical distance"
        if learner.method.graph == "knn":
            return f"Neighbours are informative: {measured}, and labels spread well along them."
        if ratio > _CONCENTRATED:
            return f"Distances concentrate: {measured}, so methods that pool all rows do better."
        return (
            f"Distances do not concentrate ({measured}), but the classes follow a few global "
            "directions better than they follow neighbours."
        )

    def check(
        self,
        *,
        n_l: ArrayLike | None = None,
        n_u: ArrayLike | None = None,
        methods: Names = None,
        trials: int = 20,
        rng: Seed = 0,
        progress: Progress = None,
    ) -> Table:
        """The forecast beside real runs, each judged on the labelled rows that it did not use.

        Where the runs contradict a forecast, the forecast is moved to agree with them.

        Parameters
        ----------
        n_l, n_u, methods
            As in `forecast`. A run can use at most 80% of the pilot's labels.
        trials : int, optional
        rng : int or Generator, optional
        progress : callable, optional
            Called with the trials done and their total.

        Returns
        -------
        Table
            The rows of `forecast`, with `simulated` and its `standard_error`; the sizes that were
            run, `check_n_l` and `check_n_u`; the forecast there, `check_forecast`; and `overruled`.
        """
        levels, columns = self.levels(*self.sizes(n_l, n_u)), self._columns(methods)
        trials, generator = check.count("trials", trials, least=2, most=10**4), check.generator(rng)
        if len(self.dataset.labelled) < len(self.classes) + 5:
            raise InputError("`check` needs at least five labels beyond one a class.")
        check.require_points(len(levels.n_l), 100)
        there = self.levels(*feasible(self._pilot, levels.n_l, levels.n_u))
        angles, added = levels.angles.copy(), {}
        for i, size in enumerate(zip(there.n_l.tolist(), there.n_u.tolist(), strict=True)):
            means, errors, judges = run_check(
                self._pilot, columns, *size, trials, generator, progress
            )
            for j, mean, error in zip(columns, means.tolist(), errors.tolist(), strict=True):
                forecast = float(there.accuracy()[i, j])
                angles[i, j] += (change := correction(forecast, mean, error, judges))
                added[self.methods[j], levels.n_l[i], levels.n_u[i]] = {
                    "simulated": mean,
                    "standard_error": error,
                    "check_n_l": size[0],
                    "check_n_u": size[1],
                    "check_forecast": forecast,
                    "overruled": bool(change),
                }
        table = self.table(replace(levels, angles=angles), methods)
        return replace(
            table, rows=[row | added[row["method"], row["n_l"], row["n_u"]] for row in table.rows]
        )

    def save(self, path: PathLike) -> None:
        """Write the measured curves and the Gaussian model, for `load_estimate` and `load_model`.

        Parameters
        ----------
        path : path
            If it exists, it must be a saved model.
        """
        model = None if self._own_model is None else self.model
        Saved(model, self.classes.tolist(), self._measured(True).to_dict()).write(path)

    def to_rows(self) -> list[Row]:
        counts = zip(self.classes.tolist(), np.bincount(self.dataset.codes).tolist(), strict=True)
        return [{"class": name, "labels": count} for name, count in counts]


@underflow_ignored
def estimate_mixture(
    data: Any,
    labels: Any = None,
    *,
    graph: Any = None,
    label_column: Any = None,
    labelled: ArrayLike | None = None,
    unlabelled: Any = None,
    ignore: Sequence[Any] = (),
    keep: Sequence[Any] = (),
    priors: ArrayLike | None = None,
    methods: Names = None,
    rng: Seed = 0,
    progress: Progress = None,
) -> Estimate:
    """Tune every method on a partly labelled table, and measure its learning curve.

    Parameters
    ----------
    data : array_like, sparse matrix, data frame or Dataset
        One row a point. It may be None beside a `graph`.
    labels, labelled, unlabelled, ignore, keep
        As in `as_dataset`.
    graph : sparse matrix or array_like, optional
        Weights between the rows, or a list of edges that counts rows from 0, in place of features.
    label_column : str or int, optional
        The column that holds the labels, in place of `labels`.
    priors : array_like, optional
        The classes' true shares in sorted order, if the labelled rows are not a random sample.
    methods : str or iterable of str, optional
        Methods to measure besides the usual ones.
    rng : int or Generator, optional
    progress : callable, optional
        Called with the steps done, and 0 since their total is not known.

    Returns
    -------
    Estimate
    """
    dataset = data
    if not isinstance(data, Dataset):
        check.at_most_one(labels=labels, label_column=label_column)
        given = label_column if labels is None else labels
        if data is None and graph is not None and labelled is not None:
            is_matrix = len(shape := np.shape(graph)) == 2 and shape[0] == shape[1]
            nodes = shape[0] if is_matrix else np.max(check.real_array("graph", graph)) + 1
            data = np.empty((check.count("graph", nodes // 1, most=10**9), 0))
        dataset = as_dataset(
            data, given, labelled=labelled, unlabelled=unlabelled, ignore=ignore, keep=keep
        )
    seed = int(check.generator(rng).integers(2**63))
    problem = Problem.of(dataset, graph, priors, progress)
    sizes = np.bincount(dataset.codes)
    if (judges := sizes[sizes > 1].sum()) < max(_FEWEST_JUDGES, sizes.sum() / 2):
        raise InputError(
            f"A forecast holds labels out, so at least {_FEWEST_JUDGES} of them, and half of all, "
            f"must be in classes that have two or more; {judges} are. Label "
            "more rows. (Labelling the others needs only one label a class.)"
        )
    usual, named = (methods_for(names, problem.table.has_features) for names in (None, methods))
    learners = [
        problem.table.tuned(each, problem.labels)
        for each in METHODS.values()
        if each in usual + named
    ]
    return Estimate(dataset, problem, Pilot(problem.table, problem.labels, learners, seed))

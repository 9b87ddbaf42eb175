"""Forecasts for a user's own data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._internal import checks as check
from .._internal.arrays import Array, Progress, Seed
from ..empirical.sampling import DataSource
from ..errors import InputError
from ..files.dataset import Dataset, as_dataset
from ..methods.laplacian import LAPLACIAN
from ..methods.question import Question
from ..methods.record import Method
from ..methods.registry import METHODS, for_each_method
from ..methods.ridge import RIDGE
from ..model.kernels import Kernel
from ..model.mixture import MAX_CLASSES, Mixture, checked_priors
from ..results.tables import Row, Table, Tabular, rows_of
from ..studies.simulation import Simulation, simulate
from ..theory.concentration import strain_notes
from .components import principal_components
from .reconstruction import Reconstruction
from .regression import Regression

_DRAWS = 40
_LEAST_LABELS = 5
_WORTHWHILE = 0.005  # a smaller gain from unlabelled data is within the theory's own error


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Estimate(Tabular):
    """A Gaussian model of a data set, and others that the data make about as plausible.

    The models are written in the eigenbasis of the covariance, not in the data's columns.
    """

    model: Mixture
    draws: tuple[Mixture, ...]
    dataset: Dataset

    @property
    def classes(self) -> Array:
        """The user's labels, in the order of the model's classes."""
        return self.dataset.classes

    @property
    def beta(self) -> float:
        """Use the weights exp(−β‖x_i − x_j‖²/p), with p the number of features."""
        return 2 / self.model.tau

    @property
    def kernel(self) -> Kernel:
        """The kernel that the forecasts and their α are for."""
        return Kernel.gaussian(self.beta)

    def forecast(
        self, *, n_l: ArrayLike, n_u: ArrayLike, methods: Iterable[str] | None = None
    ) -> Table:
        """Each method's accuracy on the dense kernel graph, with a 90% interval.

        The interval covers the noise of the estimate, not the data's distance from a Gaussian.
        `unlabelled_gain` is the accuracy beyond that with the labels alone.
        """
        model = self.model
        labels, points = check.broadcast(
            n_l=check.counts("n_l", n_l, least=model.n_classes), n_u=check.counts("n_u", n_u)
        )
        check.require_points(labels.size, 10**4)

        def predict(method: Method, model: Mixture) -> Any:
            return method.answer(Question.of(model, None, None, labels, points))

        baseline = np.maximum(*(predict(each, model).accuracy for each in (LAPLACIAN, RIDGE)))

        def rows(method: Method) -> list[Row]:
            at = predict(method, model)
            scatter = np.std(
                [
                    _level(method.limit(Question.of(d, None, None, labels, points)))
                    for d in self.draws
                ],
                0,
                ddof=1,
            )
            reach = special.stdtrit(len(self.draws) - 1, 0.95) * scatter
            low, high = (special.ndtr(np.sinh(_level(at) + side * reach)) for side in (-1, 1))
            columns = {"method": method.name, "n_l": labels, "n_u": points, "accuracy": at.accuracy}
            columns["low"] = np.clip(low, 1 / model.n_classes, at.accuracy)
            columns["high"] = np.maximum(high, at.accuracy)
            columns |= {name: at.settings.get(name) for name in ("alpha", "e")}
            columns["beta"] = self.beta if method.graph == "dense" else None
            gain = np.round(at.accuracy - baseline, 12) + 0.0
            if method.uses_unlabelled and method.needs_unlabelled:
                gain = None  # it cannot be tuned to ignore them
            columns["unlabelled_gain"] = gain
            columns["unlabelled_helps"] = None if gain is None else gain >= _WORTHWHILE
            return rows_of(columns | {"extension": at.is_extension})

        results, missing = for_each_method(rows, methods, among=_forecast_methods())
        notes = [f"No {method} row: {reason}" for method, reason in missing.items()]
        if model.n_classes > 2 and any(METHODS[name].is_extension for name in results):
            notes.append(
                "With more than two classes, whitening's forecast ran 3 to 6 points high on "
                "handwritten digits; check it by simulation."
            )
        notes += [*self.dataset.notes, *strain_notes(model)]
        return Table([row for part in results.values() for row in part], tuple(notes))

    def check(
        self,
        *,
        n_l: ArrayLike,
        n_u: ArrayLike,
        methods: Iterable[str] | None = None,
        trials: int = 50,
        rng: Seed = 0,
        workers: int | None = None,
        progress: Progress = None,
    ) -> Simulation:
        """Simulate on the labelled rows, of which there must be `n_l` + `n_u`."""
        dataset = self.dataset
        question = Question.of(self.model, 1, 1)
        known = for_each_method(lambda m: m.answer(question), None, _forecast_methods())[0]
        return simulate(
            self.model,
            n_l=n_l,
            n_u=n_u,
            methods=methods or list(known),
            trials=trials,
            rng=rng,
            workers=workers,
            progress=progress,
            source=DataSource(dataset.features[dataset.labelled], dataset.codes),
        )

    def feasible(self, n_l: Array, n_u: Array) -> tuple[Array, Array]:
        """The sizes, shrunk where there are too few labelled rows for `check` to draw them."""
        known, classes = len(self.dataset.labelled), self.model.n_classes
        fits = (n_l + n_u <= known) & (n_u > 0)
        labels = np.where(fits, n_l, np.maximum(np.minimum(n_l, known // 2), classes))
        left = known - labels
        return labels, np.where(fits, n_u, np.where(n_u > 0, np.minimum(n_u, left), left))

    def to_rows(self) -> list[Row]:
        labels = np.bincount(self.dataset.codes).tolist()
        return [
            row | {"class": name, "labels": count}
            for row, name, count in zip(
                self.model.to_rows(), self.classes.tolist(), labels, strict=True
            )
        ]


def _forecast_methods() -> list[Method]:
    return [method for method in METHODS.values() if method.predict and not method.is_bound]


def _level(prediction: Any) -> Array:
    """Accuracy on the scale on which its estimate is nearly normal: asinh of its probit."""
    return np.arcsinh(-special.ndtri_exp(np.clip(prediction.log_error, -700, -1e-9)))


def estimate_mixture(
    data: Any,
    labels: Any = None,
    *,
    label_column: Any = None,
    labelled: ArrayLike | None = None,
    unlabelled: Any = None,
    ignore: Sequence[Any] = (),
    keep: Sequence[Any] = (),
    priors: ArrayLike | None = None,
    rng: Seed = 0,
) -> Estimate:
    """Fit classes with one covariance to partly labelled rows, correcting the usual optimism.

    `data` is an array or a data frame. `labels` has one entry a row, with None, NaN, empty text
    or the value `unlabelled` where the class is unknown; or it goes with the indices `labelled`;
    or it names a column. The labelled rows are taken as a random sample of all rows; if they
    are not in the classes' true proportions, give those as `priors`. Columns in `ignore` are left
    out, as are those that look like row numbers or ids, unless they are in `keep`.
    """
    dataset = data
    if not isinstance(data, Dataset):
        check.at_most_one(labels=labels, label_column=label_column)
        given = label_column if labels is None else labels
        dataset = as_dataset(
            data, given, labelled=labelled, unlabelled=unlabelled, ignore=ignore, keep=keep
        )
    sizes = np.bincount(dataset.codes)
    if len(sizes) > MAX_CLASSES:
        raise InputError(
            f"The labels take {len(sizes):,} values, and the limit is {MAX_CLASSES} classes. "
            "Is `label_column` the right one?"
        )
    if sizes.min() < _LEAST_LABELS:
        raise InputError(
            f"Class {dataset.classes.tolist()[sizes.argmin()]!r} has {sizes.min()} labelled "
            f"row(s), and an estimate needs {_LEAST_LABELS} a class. If that value marks "
            "unknown classes, pass it as `unlabelled`."
        )
    shares = sizes / sizes.sum() if priors is None else checked_priors(priors, len(sizes))
    generator = check.generator(rng)
    components = principal_components(dataset.features, dataset.labelled)
    regression = Regression(components, dataset.codes, shares)
    builder = Reconstruction(components, shares)
    redraws = regression.redraws(builder.denoised(regression.estimate), _DRAWS, generator)
    return Estimate(
        model=builder.model(regression.estimate),
        draws=tuple(
            builder.model(draw, generator.dirichlet(sizes) if priors is None else None)
            for draw in redraws
        ),
        dataset=dataset,
    )

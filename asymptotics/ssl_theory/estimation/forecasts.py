"""Forecasts and plans from measured curves, which need no data once they are saved."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..errors import InputError
from ..files.models import Saved
from ..files.paths import PathLike, reading
from ..methods.registry import METHODS, Names, method_named
from ..model.mixture import Mixture
from ..results.tables import Row, Table, iter_rows
from .curves import Z_90, Curves, angle, error_of
from .gaussian import theory_shift

_MORE_ROWS = 1.5  # times the pilot's, beyond which a method without theory has no forecast
_HORIZON = 100  # times the pilot's labels, beyond which a plan is open
_WORTHWHILE = 0.01  # unlabelled data do not help if they surely add less


@dataclass(frozen=True, eq=False)
class Levels:
    """Each method's angle (see `curves`) and its deviation at some sizes; NaN where unknown."""

    n_l: Array
    n_u: Array
    angles: Array
    deviations: Array

    def accuracy(self, side: float = 0) -> Array:
        return 1 - error_of(self.angles - side * Z_90 * self.deviations)


@underflow_ignored
class Forecasts:
    """What a pilot says about other sizes. `load_estimate` reads one back."""

    def __init__(self, curves: Curves, model: Mixture | None) -> None:
        self._curves, self._model = curves, model

    def _measured(self, fewer_rows: bool) -> Curves:
        return self._curves

    def _gaussian(self) -> Mixture | None:
        return self._model

    def _details(self, method: str, n_l: Array, n_u: Array) -> Row:
        """More columns for a method's rows."""
        return {}

    @property
    def methods(self) -> list[str]:
        """The methods that were measured."""
        return self._measured(False).methods

    def _columns(self, methods: Names) -> list[int]:
        names = [methods] if isinstance(methods, str) else list(methods or self.methods)
        for name in names:
            if name not in self.methods:
                method_named(name)
                raise InputError(
                    f"{name} was not measured here; these were: {', '.join(self.methods)}."
                )
        return [self.methods.index(name) for name in dict.fromkeys(names)]

    def levels(self, n_l: Array, n_u: Array | None) -> Levels:
        """At flat arrays of sizes. Without `n_u`, the rest of the rows are unlabelled."""
        rows = self._measured(False).rows
        n_u = np.maximum(rows - n_l, 0) if n_u is None else n_u
        curves = self._measured(bool((n_l + n_u < 0.85 * rows).any()))
        shifts = curves.row_shifts(n_l + n_u) * (n_l + n_u < 0.85 * rows)[:, None]
        more = (n_u > 0) & (n_l + n_u > rows)
        for j, name in enumerate(curves.methods):
            method = METHODS.get(name)
            if method and not method.uses_unlabelled:
                shifts[:, j] = 0
            elif not (method and method.predict):
                shifts[n_l + n_u > _MORE_ROWS * rows, j] = np.nan
            elif more.any() and (model := self._gaussian()) is not None:
                shifts[more, j] = theory_shift(method, model, n_l[more], n_u[more], rows)
        return Levels(n_l, n_u, *curves.level(n_l, shifts))

    def forecast(
        self, *, n_l: ArrayLike | None = None, n_u: ArrayLike | None = None, methods: Names = None
    ) -> Table:
        """Each method's mean accuracy over random sets of labels, with a 90% interval.

        Parameters
        ----------
        n_l : array_like, optional
            Labels; by default as many as the pilot has.
        n_u : array_like, optional
            Unlabelled rows; by default the rest of the pilot's.
        methods : str or iterable of str, optional

        Returns
        -------
        Table
            Rows with `accuracy`, `low`, `high` and `balanced_accuracy`. `recommended` is true once
            for each size. `unlabelled_helps` is true, false, or None for "cannot tell".
        """
        return self.table(self.levels(*self.sizes(n_l, n_u)), methods)

    def learning_curves(
        self, *, most: int | None = None, methods: Names = None, checked: Table | None = None
    ) -> Table:
        """Forecasts at many numbers of labels, for `figures.forecast_plot`.

        Parameters
        ----------
        most : int, optional
            The most labels; by default four times the pilot's.
        methods : str or iterable of str, optional
        checked : Table, optional
            From `Estimate.check`. A curve that it overruled moves with it.

        Returns
        -------
        Table
        """
        curves = self._measured(False)
        most = max(most or 0, min(4 * curves.labels, curves.rows))
        sizes = np.round(np.geomspace(max(curves.classes, curves.labels / 16), most, 40))
        sizes = np.union1d(sizes, curves.labels).astype(int)
        levels, moved = self.levels(sizes, None), {}
        for row in checked.rows if checked else ():
            if row.get("overruled"):
                before = self.levels(np.array([row["n_l"]]), np.array([row["n_u"]])).angles[0]
                j = self.methods.index(row["method"])
                moved[j] = angle(np.array(1 - row["accuracy"])) - before[j]
        levels.angles[:, list(moved)] += list(moved.values())
        return self.table(levels, methods, details=False)

    def sizes(self, n_l: ArrayLike | None, n_u: ArrayLike | None) -> tuple[Array, Array | None]:
        """The checked sizes, as flat arrays."""
        curves = self._measured(False)
        labels = check.counts("n_l", curves.labels if n_l is None else n_l, least=curves.classes)
        labels, points = check.broadcast(
            n_l=labels, n_u=check.counts("n_u", 0 if n_u is None else n_u)
        )
        check.require_points(labels.size, 10**4)
        return labels.ravel(), None if n_u is None else points.ravel()

    def table(self, levels: Levels, methods: Names, *, details: bool = True) -> Table:
        curves, columns = self._measured(False), self._columns(methods)
        accuracy, low, high = (levels.accuracy(side) for side in (0, -1, 1))
        balanced = 1 - curves.balanced_error(levels.n_l, 1 - accuracy)
        known = ~np.isnan(accuracy)
        if not known[:, columns].any(axis=1).all():
            raise InputError(self._too_many_rows())
        best = np.array(columns)[np.nanargmax(accuracy[:, columns], axis=1)]
        baselines, helps = np.array(list(self._verdicts(levels)), dtype=object).T
        alone = None if None in baselines else accuracy[np.arange(len(best)), baselines.astype(int)]
        # On the pilot's own rows, the leader may be a method that has no forecast here.
        at_hand = 1 - error_of(curves.level(levels.n_l, np.zeros(accuracy.shape))[0])[:, columns]
        lost = np.where(known[:, columns], 0, at_hand)
        leads = lost.max(axis=1) > np.nanmax(accuracy[:, columns], axis=1)
        rivals = np.where(
            leads,
            np.array(curves.methods, dtype=object)[columns][lost.argmax(axis=1)],
            np.array(None),
        )
        helps[leads & np.equal(helps, False)] = None
        beyond = (levels.n_l > curves.labels) | (levels.n_l + levels.n_u > curves.rows)
        rows: list[Row] = []
        for j in columns:
            name = curves.methods[j]
            own: Row = {"method": name, "n_l": levels.n_l, "n_u": levels.n_u}
            own |= {"accuracy": accuracy[:, j], "low": np.maximum(low[:, j], 1 / curves.classes)}
            own |= {
                "high": high[:, j],
                "balanced_accuracy": balanced[:, j],
                "recommended": best == j,
            }
            own["unlabelled_gain"] = None if alone is None else accuracy[:, j] - alone
            own |= {"unlabelled_helps": helps, "beyond_pilot": beyond, "likely_better": rivals}
            own |= self._details(name, levels.n_l, levels.n_u) if details else {}
            rows += compress(iter_rows(own), known[:, j])
        return Table(rows, () if known[:, columns].all() else (self._too_many_rows(),))

    def _too_many_rows(self) -> str:
        return (
            "How a k-NN graph changes with more rows cannot be measured, so those methods have no "
            f"forecast beyond {int(_MORE_ROWS * self._measured(False).rows):,} rows. Add the rows "
            "to the pilot."
        )

    def _verdicts(self, levels: Levels) -> Iterator[tuple[int | None, bool | None]]:
        """At each size: the best method without unlabelled data, and whether another beats it."""
        uses = np.array(
            [name not in METHODS or METHODS[name].uses_unlabelled for name in self.methods]
        )
        for n_l, n_u, angles in zip(
            levels.n_l, levels.n_u, np.nan_to_num(levels.angles, nan=9), strict=True
        ):
            if uses.all():
                yield None, None
                continue
            alone, best = (int(np.where(side, angles, 9).argmin()) for side in (~uses, uses))
            doubt = Z_90 * self._measured(False).contrast(n_l, alone, best)
            if n_u and angles[alone] - angles[best] > doubt:
                yield alone, True
            else:
                most = error_of(angles[alone]) - error_of(angles[best] - doubt)
                yield alone, False if most < _WORTHWHILE or not n_u else None

    def plan(
        self, *, target: ArrayLike, n_u: ArrayLike | None = None, methods: Names = None
    ) -> Table:
        """The labels that each method needs, as a range.

        Parameters
        ----------
        target : array_like
            The mean accuracy to reach.
        n_u : array_like, optional
            Unlabelled rows; by default the rest of the pilot's.
        methods : str or iterable of str, optional

        Returns
        -------
        Table
            Rows with `n_l`, where the forecast reaches the target, and `n_l_low` and `n_l_high`,
            where the ends of its interval do. Each is None if that takes more than 100 times the
            pilot's labels.
        """
        curves, columns = self._measured(False), self._columns(methods)
        targets, points = check.broadcast(
            target=check.target(target, curves.classes),
            n_u=check.counts("n_u", 0 if n_u is None else n_u),
        )
        check.require_points(targets.size, 1000)
        sizes = np.unique(
            np.round(np.geomspace(curves.classes, _HORIZON * curves.labels, 400))
        ).astype(int)
        tried = {
            n: self.levels(sizes, None if n_u is None else np.full(len(sizes), n))
            for n in set(points.flat)
        }
        rows: list[Row] = []
        for goal, n in zip(targets.ravel().tolist(), points.flat, strict=True):
            own: list[Row] = [
                _planned(tried[n], j, goal) | {"method": curves.methods[j]}
                for j in columns
                if not np.isnan(tried[n].angles[0, j])
            ]
            if not own:
                raise InputError(self._too_many_rows())
            best = min(own, key=lambda row: (row["n_l"] or np.inf, -row["accuracy"]))
            rows += [{"method": row["method"]} | row | {"recommended": row is best} for row in own]
        return Table(rows)


def _planned(levels: Levels, j: int, target: float) -> Row:
    def first(side: float) -> int | None:
        accuracy = levels.accuracy(side)[:, j]
        if side > 0:  # the interval is wide at few labels, but fewer cannot do better than more
            top = int(np.nanargmax(levels.accuracy()[:, j]))
            accuracy[: top + 1] = np.minimum.accumulate(accuracy[top::-1])[::-1]
        reached = np.flatnonzero(accuracy >= target)
        return int(reached[0]) if len(reached) else None

    places = {"n_l": first(0), "n_l_low": first(1), "n_l_high": first(-1)}
    at = int(np.nanargmin(levels.angles[:, j])) if places["n_l"] is None else places["n_l"]
    row: dict[str, Any] = {"target": target}
    row |= {key: None if i is None else int(levels.n_l[i]) for key, i in places.items()}
    row |= {"n_u": int(levels.n_u[at]), "accuracy": float(levels.accuracy()[at, j])}
    return row | {"reachable": places["n_l"] is not None}


def load_estimate(path: PathLike) -> Forecasts:
    """Read the measured curves that `Estimate.save` or ``ssl-theory estimate --save`` wrote.

    Parameters
    ----------
    path : path

    Returns
    -------
    Forecasts
        Its `forecast` and `plan` give what the estimate's did.
    """
    return forecasts_in(Saved.read(path), path)


def forecasts_in(saved: Saved, path: PathLike) -> Forecasts:
    with reading(path):
        if saved.curves is None:
            raise InputError(
                "It holds a Gaussian model only; run estimate --save again for curves."
            )
        return Forecasts(Curves.from_dict(saved.curves), saved.model)

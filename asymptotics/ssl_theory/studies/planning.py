"""The inverse questions: how much data reaches a target, and what mix is worth buying.

Every search relies on Proposition 5: at its best setting a method never loses from more data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.integers import first_true, minimise
from ..errors import InputError
from ..methods.record import Method, Question
from ..methods.registry import Names, for_each_method
from ..model.kernels import KernelLike
from ..model.mixture import Mixture, require_model
from ..model.sizes import as_count
from ..results.tables import Row, Tabular, rows_of
from .lookup import only_one

MOST = 10**12  # points of either kind; a target that needs more is called unreachable


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Tabular):
    """An answer for each method. For one question, `plan["centered"]` is that method's row.

    Where a target is not `reachable`, the sizes sought are None and `accuracy` is the ceiling.
    """

    rows: list[Row]
    missing: dict[str, str]  # why a method was left out

    def __getitem__(self, method: str) -> Row:
        return only_one([row for row in self.rows if row["method"] == method], method)

    def to_rows(self) -> list[Row]:
        return self.rows


@dataclass(frozen=True)
class _Curve:
    """One method's accuracy as a function of whole numbers of points."""

    method: Method
    model: Mixture
    kernel: KernelLike

    def prediction(self, n_l: Any, n_u: Any) -> Any:
        p = self.model.p
        return self.method.answer(Question.of(self.model, n_l / p, n_u / p, kernel=self.kernel))

    @property
    def fewest(self) -> int:
        """Every method needs a label in each class, if only to name its clusters."""
        return self.model.n_classes

    @property
    def width(self) -> int:
        """How many points of a search to try at once; a multiclass point is dear."""
        return 64 if self.model.n_classes == 2 else 2

    def reaches(self, n_l: Array, n_u: Array, target: Array) -> Array:
        return self.prediction(n_l, n_u).accuracy >= target

    def labels_for(self, target: Array, n_u: Array) -> Array:
        return first_true(self.reaches, self.fewest, MOST, n_u, target, width=self.width)

    def unlabelled_for(self, target: Any, n_l: Array, low: Any = 0, high: Any = MOST) -> Array:
        def test(n_u: Array, n_l: Array, target: Array) -> Array:
            return self.reaches(n_l, n_u, target)

        return first_true(test, low, high, n_l, target, width=self.width)


def plan(
    model: Mixture,
    *,
    target: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    budget: ArrayLike | None = None,
    label_price: float | None = None,
    unlabelled_price: float | None = None,
    kernel: KernelLike = None,
    methods: Names = None,
) -> Plan:
    """Answer one of five questions for each method. Targets, sizes and budgets broadcast.

    - `target` and `n_u`: the fewest labels that reach it;
    - `target` and `n_l`: the fewest unlabelled points;
    - `target` and both prices: the cheapest mix;
    - `budget` and both prices: the most accurate mix;
    - `n_l` and `n_u`: what they give.

    Every row has `label_worth`: the unlabelled points that do as much as one more label, at the
    margin.

    >>> plan(Mixture.isotropic(), target=0.82, n_u=800)["centered"]["n_l"]
    153
    """
    require_model(model)
    check.at_most_one(c_l=c_l, n_l=n_l)
    check.at_most_one(c_u=c_u, n_u=n_u)
    n_l = n_l if c_l is None else as_count("c_l", c_l, model.p)
    n_u = n_u if c_u is None else as_count("c_u", c_u, model.p)
    values = {"target": target, "budget": budget, "n_l": n_l, "n_u": n_u}
    given = {name: _checked(model, name, v) for name, v in values.items() if v is not None}
    prices = {"label_price": label_price, "unlabelled_price": unlabelled_price}
    asked = (*given, *(name for name, price in prices.items() if price is not None))
    if asked not in _QUESTIONS:
        raise InputError(
            "Give `target` with `n_u`, with `n_l`, or with `label_price` and `unlabelled_price`; "
            "or `budget` with both prices; or `n_l` with `n_u`."
        )
    arrays = [array.ravel() for array in check.broadcast(**given)]
    check.require_points(len(arrays[0]), 10**5 if len(asked) == 2 else 1000)
    costs = [check.positive(name, price) for name, price in prices.items() if price is not None]
    if budget is not None:
        least = model.n_classes * costs[0]
        check.require("budget", arrays[0], arrays[0] >= least, f"buy a label a class ({least:g})")
        most = MOST * min(costs)
        check.require(
            "budget", arrays[0], arrays[0] <= most, f"be at most {most:g} at these prices"
        )

    def answer(method: Method) -> list[Row]:
        curve = _Curve(method, model, kernel)
        labels, points = _QUESTIONS[asked](curve, *arrays, *costs)
        return _rows(curve, dict(zip(given, arrays, strict=True)), labels, points, costs)

    answers, missing = for_each_method(answer, methods)
    return Plan([row for rows in answers.values() for row in rows], missing)


def _checked(model: Mixture, name: str, value: ArrayLike) -> Array:
    if name in ("n_l", "n_u"):
        return check.counts(name, value, least=model.n_classes * (name == "n_l"), most=MOST)
    array = check.real_array(name, value)
    chance = 1 / model.n_classes
    if name == "target" and (bad := array[(array <= chance) | (array >= 1)]).size:
        hint = f" For {bad[0]:g}%, pass {bad[0] / 100:g}." if 1 < bad[0] < 100 else ""
        raise InputError(
            f"`target` is an accuracy, which lies between 1/{model.n_classes} and 1; "
            f"got {bad[0]:g}.{hint}"
        )
    return array


def _cheapest(curve: _Curve, targets: Array, label: float, point: float) -> Array:
    def one(target: float) -> tuple[int, int]:
        fewest = curve.labels_for(np.array(target), np.array([MOST, 0]))
        if fewest[0] > MOST:
            return MOST + 1, MOST + 1
        known: dict[int, int] = {}

        def needed(n_l: Array) -> Array:
            """Unlabelled points for these labels, bracketed by the neighbours already solved."""
            if new := sorted(set(n_l.tolist()) - known.keys()):
                solved = sorted(known)
                sides = np.array([MOST, *map(known.get, solved), 0])
                at = np.searchsorted(solved, new)
                found = curve.unlabelled_for(target, np.array(new), sides[at + 1], sides[at])
                known.update(zip(new, found.tolist(), strict=True))
            return np.array([known[n] for n in n_l.tolist()])

        def cost(fewer: Array, more: Array) -> Array:
            return label * fewer + point * needed(more)

        best = minimise(cost, fewest[0], min(fewest[1], MOST), width=curve.width)
        return best, known[best]

    return np.transpose([one(target) for target in targets])


def _best_for_budget(curve: _Curve, budgets: Array, label: float, point: float) -> Array:
    def affordable(money: Any, price: float) -> Array:
        return np.floor(money / price).astype(np.int64)

    def one(budget: float) -> tuple[int, int]:
        budget *= 1 + 1e-14  # three at 0.1 fit in 0.3

        def log_error(fewer: Array, more: Array) -> Array:
            return curve.prediction(more, affordable(budget - label * fewer, point)).log_error

        best = minimise(log_error, curve.fewest, int(affordable(budget, label)), width=curve.width)
        useless = not curve.method.uses_unlabelled
        return best, 0 if useless else int(affordable(budget - label * best, point))

    return np.transpose([one(budget) for budget in budgets])


_QUESTIONS: dict[tuple[str, ...], Callable[..., Any]] = {
    ("target", "n_u"): lambda curve, target, n_u: (curve.labels_for(target, n_u), n_u),
    ("target", "n_l"): lambda curve, target, n_l: (n_l, curve.unlabelled_for(target, n_l)),
    ("target", "label_price", "unlabelled_price"): _cheapest,
    ("budget", "label_price", "unlabelled_price"): _best_for_budget,
    ("n_l", "n_u"): lambda curve, n_l, n_u: (n_l, n_u),
}


def _label_worth(curve: _Curve, n_l: Array, n_u: Array, log_error: Array) -> Array:
    """The gain from one more label over the gain from one more unlabelled point."""
    steps = [1 + n // 1000 for n in (n_l, n_u)]  # a single point is lost to rounding in millions
    label = log_error - curve.prediction(n_l + steps[0], n_u).log_error
    point = log_error - curve.prediction(n_l, n_u + steps[1]).log_error
    label, point = (np.where(gain > -1e-13 * log_error, gain, 0.0) for gain in (label, point))
    with np.errstate(divide="ignore", invalid="ignore"):
        return (label / steps[0]) / (point / steps[1])


def _rows(
    curve: _Curve, given: dict[str, Array], n_l: Array, n_u: Array, prices: list[float]
) -> list[Row]:
    reachable = (n_l <= MOST) & (n_u <= MOST)
    unlimited = check.LARGEST / 10 * curve.model.p
    at = curve.prediction(*(np.where(n > MOST, unlimited, n) for n in (n_l, n_u)))
    worth = np.full(len(n_l), np.nan)
    if reachable.any():
        worth[reachable] = _label_worth(
            curve, n_l[reachable], n_u[reachable], at.log_error[reachable]
        )

    def where(defined: Array, values: Any) -> Array:
        return np.where(defined, np.asarray(values).astype(object), np.array(None))

    columns = {"method": curve.method.name} | {k: v for k, v in given.items() if k[0] != "n"}
    columns |= {"n_l": where(n_l <= MOST, n_l), "n_u": where(n_u <= MOST, n_u)}
    columns |= {"accuracy": at.accuracy, "reachable": reachable}
    if prices:
        columns["cost"] = where(reachable, prices[0] * n_l + prices[1] * n_u)
    columns["alpha"] = where(reachable, at.settings["alpha"])
    columns["label_worth"] = where(~np.isnan(worth), worth)
    return rows_of(columns | {"extension": at.is_extension})

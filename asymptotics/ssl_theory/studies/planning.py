"""The inverse questions: how much data reaches a target, and what mix is worth buying."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Progress
from .._internal.floats import underflow_ignored
from ..errors import InputError, OutsideTheoryError
from ..methods.question import Question
from ..methods.record import Method
from ..methods.registry import METHODS, Names, for_each_method
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..model.sizes import as_count
from ..results.rules import RuleName
from ..results.tables import Row, Tabular
from .curves import MOST, Answer, Curve
from .lookup import only_one

_QUESTIONS: dict[tuple[str, ...], Callable[..., Answer]] = {
    ("target", "n_u"): Curve.labels_for,
    ("target", "n_l"): Curve.points_for,
    ("target", "label_price", "unlabelled_price"): Curve.cheapest,
    ("budget", "label_price", "unlabelled_price"): Curve.best_for_budget,
    ("n_l", "n_u"): lambda curve, n_l, n_u: (n_l, n_u),
}
_SEARCHED = 50  # sizes, in a typical plan
_TO_RUN = ("alpha", "a", "b", "threshold", "offset_")
_FIGURES = (
    "spread",
    "limit",
    "basis",
    "rule",
    "sign_accuracy",
    "balanced_accuracy",
    "largest_share",
)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Tabular):
    """An answer for each method. For one question, ``plan["centered"]`` is that method's row.

    Attributes
    ----------
    rows : list of dict
        Where a target is not `reachable`, the sizes sought are None and `accuracy` is the most
        that any number of them gives.
    missing : dict
        Why a method was left out.
    question : Question
        The model, kernel, rule and label noise that were planned for.
    """

    rows: list[Row]
    missing: dict[str, str]
    question: Question

    def __getitem__(self, method: str) -> Row:
        return only_one([row for row in self.rows if row["method"] == method], method)

    @property
    def best(self) -> Row | None:
        """For one question, the row that needs least to reach a target, or else the most accurate.

        A bound is not a method to run. None if nothing reaches the target.
        """
        rows = [row for row in self.rows if not METHODS[row["method"]].is_bound] or self.rows

        def merit(row: Row) -> tuple[float, float]:
            return row.get("cost", row["n_l"] + row["n_u"]) * ("target" in row), -row["accuracy"]

        return min((row for row in rows if row["reachable"]), key=merit, default=None)

    def to_rows(self) -> list[Row]:
        return self.rows


@underflow_ignored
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
    rule: RuleName = "best",
    label_noise: float = 0.0,
    methods: Names = None,
    progress: Progress = None,
) -> Plan:
    """Answer one of five questions for each method, from its accuracy at each size.

    - `target` and `n_u`: the fewest labels that reach it;
    - `target` and `n_l`: the fewest unlabelled points;
    - `target` and both prices: the cheapest mix;
    - `budget` and both prices: the most accurate mix;
    - `n_l` and `n_u`: what they give.

    Parameters
    ----------
    model : Mixture
    target : array_like
        The mean accuracy to reach. Targets, sizes and budgets broadcast.
    n_l, n_u : array_like
        Counts of labelled and unlabelled points.
    c_l, c_u : array_like
        Or their ratios to p, which are rounded to counts.
    budget : array_like
    label_price, unlabelled_price : float
        The price of one point of each kind.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.
    label_noise : float, optional
        The chance that a given label is wrong.
    methods : str or iterable of str, optional
        Names from `METHODS`. By default all that cover the model.
    progress : callable, optional
        Called with the steps done and their total, which is 0 if it is not known.

    Returns
    -------
    Plan
        Each row has the settings to run with, and `label_worth`: the unlabelled points that do
        as much as one more label, at the margin.

    Examples
    --------
    >>> plan(Mixture.isotropic(), target=0.9, n_u=800, methods="ridge")["ridge"]["reachable"]
    False
    """
    question = Question.of(
        model, 0, 0, kernel=kernel, rule=rule, label_noise=label_noise, progress=progress
    )
    check.at_most_one(c_l=c_l, n_l=n_l)
    check.at_most_one(c_u=c_u, n_u=n_u)
    values = {"target": target, "budget": budget}
    values["n_l"] = n_l if c_l is None else as_count("c_l", c_l, model.p)
    values["n_u"] = n_u if c_u is None else as_count("c_u", c_u, model.p)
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
        least, most = model.n_classes * costs[0], MOST * min(costs)
        check.require("budget", arrays[0], arrays[0] >= least, f"buy a label a class ({least:g})")
        check.require(
            "budget", arrays[0], arrays[0] <= most, f"be at most {most:g} at these prices"
        )

    def answer(method: Method) -> list[Row]:
        method.limit(question.at(10**6 * model.p, 1))  # refuses a model that it does not cover
        curve, described, rows = Curve(method, question), {}, []
        for point in zip(*(array.tolist() for array in arrays), strict=True):
            size = _QUESTIONS[asked](curve, *point, *costs)
            if size not in described:
                described[size] = _described(curve, size, costs)
            asked_for = {
                k: v for k, v in zip(given, point, strict=True) if k in ("target", "budget")
            }
            rows.append({"method": method.name} | asked_for | described[size])
        return rows

    search = question.at(np.full(_SEARCHED, model.n_classes), 1)
    answers, missing = for_each_method(answer, methods, question=search)
    return Plan([row for rows in answers.values() for row in rows], missing, question)


def _checked(model: Mixture, name: str, value: ArrayLike) -> Array:
    if name in ("n_l", "n_u"):
        return check.counts(name, value, least=model.n_classes * (name == "n_l"), most=MOST)
    return (
        check.target(value, model.n_classes) if name == "target" else check.real_array(name, value)
    )


def _described(curve: Curve, size: Answer, prices: list[float]) -> Row:
    """The figures at an answer; or, where there is none, at the best size that was tried."""
    reachable = None not in size
    tried = [
        known
        for known in curve.known
        if all(a in (None, b) for a, b in zip(size, known, strict=True))
    ]
    n_l, n_u = max(tried, key=curve.known.__getitem__) if tried else (size[0] or 0, size[1] or 0)
    at = curve.method.answer(replace(curve.question.at(n_l, n_u), progress=None))
    if not at.at_size.is_reliable:
        raise OutsideTheoryError(
            f"At {n_l:,} labels and {n_u:,} other points only its limit is known, which is no "
            "guide to that size."
        )
    (found,) = at.to_rows()
    row: Row = {"n_l": size[0], "n_u": size[1], "accuracy": at.accuracy, "reachable": reachable}
    if prices:
        row["cost"] = prices[0] * n_l + prices[1] * n_u if reachable else None
    row |= {
        key: v if reachable else None
        for key, v in found.items()
        if key.rstrip("0123456789") in _TO_RUN
    }
    worth = curve.label_worth(n_l, n_u) if reachable else np.nan
    worth = np.nan if abs(at.accuracy - found["largest_share"]) < 1e-9 else worth  # a guess
    row["label_worth"] = None if np.isnan(worth) else worth
    return row | {key: found[key] for key in (*_FIGURES, "extension")}

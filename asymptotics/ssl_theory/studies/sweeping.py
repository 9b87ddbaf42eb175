"""Every method on every combination of some models and some sizes."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Progress
from .._internal.floats import underflow_ignored
from ..errors import InputError, OutsideTheoryError
from ..methods.question import Question
from ..methods.record import MAX_SIZES
from ..methods.registry import METHODS, Names, methods_named
from ..model.families import standard_model, varied
from ..model.kernels import KernelLike
from ..model.mixture import Mixture, require_model
from ..results.predictions import SETTINGS, Prediction
from ..results.rules import RuleName
from ..results.tables import Row, Tabular
from .comparison import Comparison, compared, repeated

MAX_MODELS = 10**5


class Part(NamedTuple):
    """One model, or one at many strengths of its signal."""

    place: tuple[Any, ...]  # its index into the sweep's first axes
    keys: Row  # the values there
    comparison: Comparison


@underflow_ignored
@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Tabular):
    """Arrays have one axis for each swept quantity. ``found["centered"]`` is a method's accuracy.

    Attributes
    ----------
    axes : dict
        The values of each swept quantity, in the order of the arrays' axes.
    parts : list
        Each has a `comparison` of the methods.
    """

    axes: dict[str, Array]
    parts: list[Part]

    @classmethod
    def of(cls, comparison: Comparison, axes: Mapping[str, Array]) -> "Sweep":
        """One model, on a grid of sizes and settings."""
        return cls({name: np.ravel(x) for name, x in axes.items()}, [Part((), {}, comparison)])

    def _gathered(self, value: Callable[[Comparison], Any], dtype: type = float) -> Array:
        whole: Array = np.empty(tuple(map(len, self.axes.values())), dtype=dtype)
        for place, _, comparison in self.parts:
            whole[(*place, ...)] = value(comparison)
        return whole

    def of_method(self, method: str, value: Callable[[Prediction], Any]) -> Array:
        """A figure of one method's predictions.

        Parameters
        ----------
        method : str
        value : callable
            From a prediction to a number for each of its points.

        Returns
        -------
        ndarray
            NaN where the method has no prediction.
        """
        if method not in self.methods:
            raise KeyError(method)
        return self._gathered(lambda c: value(c[method]) if method in c.predictions else np.nan)

    def __getitem__(self, method: str) -> Array:
        return self.of_method(method, lambda at: at.accuracy)

    @cached_property
    def methods(self) -> list[str]:
        """Those with a prediction somewhere."""
        found = {name for part in self.parts for name in part.comparison.predictions}
        return [name for name in METHODS if name in found]

    @property
    def missing(self) -> dict[str, str]:
        """Why a method has no prediction for some of the models, or for any."""
        return {k: why for part in self.parts for k, why in part.comparison.missing.items()}

    @cached_property
    def repeats(self) -> dict[str, str]:
        """The methods whose errors are everywhere those of an earlier one, with its name."""
        names = [name for name in self.methods if not METHODS[name].is_bound]
        return repeated({name: self.of_method(name, lambda at: at.log_error) for name in names})

    @cached_property
    def best(self) -> Array:
        """The most accurate method, as in `Comparison.best`."""
        return self._gathered(lambda comparison: comparison.best, object)

    @cached_property
    def unlabelled_gain(self) -> Array:
        """The best accuracy, less the best that any method reaches on the labels alone."""
        return self._gathered(lambda comparison: comparison.unlabelled_gain)

    @cached_property
    def transition(self) -> Array:
        """(c_l + c_u)/c*: in the limit, spectral clustering works where it is above 1."""
        return self._gathered(lambda comparison: comparison.transition)

    def iter_rows(self) -> Iterator[Row]:
        for _, keys, comparison in self.parts:
            for prediction in comparison.predictions.values():
                yield from prediction.rows_with(keys)


@underflow_ignored
def sweep(
    model: Mixture | Callable[..., Mixture] = standard_model,
    *,
    mu_norm: ArrayLike | None = None,
    rho1: ArrayLike | None = None,
    p: ArrayLike | None = None,
    toeplitz: ArrayLike | None = None,
    power: ArrayLike | None = None,
    spike: ArrayLike | None = None,
    label_noise: ArrayLike = 0.0,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    kernel: KernelLike = None,
    rule: RuleName = "best",
    methods: Names = None,
    progress: Progress = None,
    **setting: ArrayLike,
) -> Sweep:
    """Compare the methods at every combination of the quantities that are given as lists.

    Parameters
    ----------
    model : Mixture or callable, optional
        By default two classes in 100 dimensions. A function is called with those of `rho1`, `p`,
        `toeplitz`, `power` and `spike` that are given.
    mu_norm : array_like, optional
        The means are scaled to this distance from their center.
    rho1, p : array_like, optional
        The share of class 1, and the dimension.
    toeplitz, power, spike : array_like, optional
        At most one. The covariance is toeplitz^|i−j|; or has variances j^(−power) scaled to mean 1,
        over which the means are spread; or has one variance `spike`, across the means.
    label_noise : array_like, optional
        The chance that a given label is wrong.
    c_l, c_u, n_l, n_u, kernel, rule, methods, progress
        As in `compare_methods`.
    **setting
        Any of its `e`, `theta`, `alpha`, `a` and `b`.

    Returns
    -------
    Sweep
        Each swept quantity is a key of its rows.

    Examples
    --------
    >>> found = sweep(mu_norm=[1, 2], c_l=2, c_u=[0, 4, 8])
    >>> found["centered"].shape, round(float(found["centered"][0, 2]), 4)
    ((2, 3), 0.8218)
    """
    given = {"p": p, "rho1": rho1, "toeplitz": toeplitz, "power": power, "spike": spike}
    given |= {"label_noise": label_noise, "mu_norm": mu_norm}
    for name in setting:
        check.choice("setting", name, SETTINGS)
    models, sizes = (
        _values(each)
        for each in (given, {"c_l": c_l, "n_l": n_l, "c_u": c_u, "n_u": n_u} | setting)
    )
    outer, inner = ({k: v for k, v in each.items() if v.ndim} for each in (models, sizes))
    count, points = (math.prod(map(len, each.values())) for each in (outer, inner))
    check.require_points(count, MAX_MODELS, "Sweep fewer models.")
    check.require_points(
        count * points, MAX_SIZES if {"n_l", "n_u"} & sizes.keys() else check.MAX_POINTS
    )
    sizes |= dict(zip(inner, np.ix_(*inner.values()), strict=True))
    fixed = {name: sizes.pop(name) for name in setting}
    norms, parts, done = models.pop("mu_norm", None), [], 0

    def ask(built: Mixture, noise: float) -> Question:
        own = (sizes.get(name) for name in ("c_l", "c_u", "n_l", "n_u"))
        question = Question.of(
            built,
            *own,
            kernel=kernel,
            rule=rule,
            label_noise=noise,
            progress=None if outer else progress,
        )
        return question.with_setting(**fixed)

    names = [name for name in outer if name in models]
    for place in np.ndindex(*(len(outer[name]) for name in names)):
        keys = {name: outer[name][i].item() for name, i in zip(names, place, strict=True)}
        values = {name: v.item() for name, v in models.items() if not v.ndim} | keys
        noise = values.pop("label_noise")
        for rows, question in _signals(ask(_built(model, values), noise), norms, methods):
            part = Part(place, keys, compared(question, methods, strict=not outer))
            if "mu_norm" in outer:
                column = np.reshape(outer["mu_norm"][rows], np.shape(rows) + (1,) * len(inner))
                part = Part((*place, rows), keys | {"mu_norm": column}, part.comparison)
            parts.append(part)
            if progress and outer:
                progress(done := done + np.size(rows), count)
    found = Sweep(outer | inner, parts)
    for method in methods_named(methods):
        if method.name not in found.methods:
            raise OutsideTheoryError(found.missing[method.name])
    return found


def _values(given: Mapping[str, ArrayLike | None]) -> dict[str, Array]:
    """Those that are not None, each a number or a list."""
    found = {
        name: check.counts(name, v)
        if name == "p"
        else check.real_array(name, v, infinite=name == "alpha")
        for name, v in given.items()
        if v is not None
    }
    for name, values in found.items():
        if values.ndim > 1:
            raise InputError(
                f"`{name}` must be a number or a flat list; every combination is taken."
            )
    return found


def _built(model: Mixture | Callable[..., Mixture], values: Row) -> Mixture:
    if callable(model):
        model = model(**values)
    elif others := values.keys() - {"rho1"}:
        raise InputError(f"A given model has no `{min(others)}` to set; pass a function of it.")
    elif values:
        require_model(model)
        model = varied(model, **values)
    require_model(model)
    return model


def _signals(
    question: Question, norms: Array | None, methods: Names
) -> Iterator[tuple[Any, Question]]:
    """Indices into the norms, with their question. Where it can, one question takes them all."""
    if norms is None:
        yield 0, question
        return
    model, sizes, norms = question.model, question.sizes, np.ravel(norms)
    asked = methods_named(methods) or [each for each in METHODS.values() if each.predict]
    shared = np.flatnonzero((norms > 1e-6 * model.unit**0.5) & (norms < 1e6 * model.unit**0.5))
    plain = (
        model.n_classes == 2 and model.shared_covariance and not (sizes.counted or question.setting)
    )
    if len(shared) > 1 and plain and sizes.c_l.all() and all(each.takes_signals for each in asked):
        c_l, c_u = (np.repeat(c[None], len(shared), axis=0) for c in (sizes.c_l, sizes.c_u))
        sizes = replace(sizes, c_l=c_l, c_u=c_u, signals=tuple(norms[shared] ** 2 / model.unit))
        yield shared, replace(question, model=varied(model, model.unit**0.5), sizes=sizes)
    else:
        shared = shared[:0]
    for row in np.delete(np.arange(len(norms)), shared):
        yield row, replace(question, model=varied(model, norms[row]))

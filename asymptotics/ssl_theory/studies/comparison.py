"""Every method side by side."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._internal.arrays import Array, Progress, Values, plain
from .._internal.floats import underflow_ignored
from ..errors import OutsideTheoryError
from ..methods.question import Question
from ..methods.record import Method
from ..methods.registry import METHODS, Names, for_each_method, methods_named
from ..methods.spectral import SPECTRAL
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import Prediction
from ..results.rules import RuleName
from ..results.tables import Row, Tabular

_TIE = 1e-7  # of a logarithm of an error: the precision of the searches for the best setting


@underflow_ignored
@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tabular):
    """Predictions by method. ``comparison["centered"]`` looks one up.

    Attributes
    ----------
    predictions : dict
    missing : dict
        Why a method has no prediction.
    question : Question
    """

    predictions: dict[str, Prediction]
    missing: dict[str, str]
    question: Question

    def __getitem__(self, method: str) -> Prediction:
        return self.predictions[method]

    @cached_property
    def _contest(self) -> tuple[list[str], Array]:
        """The methods that can be run, and their log errors; NaN for an unsupported limit."""
        names = [name for name in self.predictions if not METHODS[name].is_bound]
        names = names or list(self.predictions)
        logs = [
            np.fmin(at.log_error, 0)  # a method that is refused at a point does not win there
            if at.at_size is None
            else np.where(at.at_size.is_reliable, at.log_error, np.nan)
            for at in map(self.predictions.__getitem__, names)
        ]
        return names, np.array(np.broadcast_arrays(*logs))

    @property
    def best(self) -> str | Array | None:
        """The most accurate method, the first on a tie. A bound is not one.

        None at a size where some method has only a limit, which that size does not support.
        """
        if not self.predictions:
            return None
        names, logs = self._contest
        least = logs.min(axis=0)
        best = np.array(names)[(logs <= least * (1 - _TIE)).argmax(axis=0)]
        if not (least < 0).all():  # NaN, or every method is refused there
            best = np.where(least < 0, best, np.array(None))
        return best if best.ndim else best.item()

    @cached_property
    def repeats(self) -> dict[str, str]:
        """The methods whose errors are all those of an earlier one, with its name."""
        runnable = (item for item in self.predictions.items() if not METHODS[item[0]].is_bound)
        return repeated({name: at.log_error for name, at in runnable})

    @property
    def transition(self) -> Values:
        """(c_l + c_u)/c*, above 1 where spectral clustering works; NaN if it has no theory."""
        sizes = self.question.sizes
        try:
            at = self.predictions.get(SPECTRAL.name) or SPECTRAL.limit(SPECTRAL.own(self.question))
        except OutsideTheoryError:
            return plain(np.full(sizes.c_l.shape, np.nan))
        return plain((sizes.c_l + sizes.c_u) / np.maximum(vars(at)["threshold_ratio"], 1e-100))

    @cached_property
    def labels_alone(self) -> "Comparison":
        """Every method that can run without unlabelled points, on the same labels."""
        sizes = replace(self.question.sizes, c_u=np.zeros(self.question.sizes.c_u.shape))
        alone = replace(self.question, sizes=sizes, setting={}, progress=None)
        able = [each for each in METHODS.values() if each.predict and not each.needs_unlabelled]
        able.sort(key=lambda method: method.uses_unlabelled)
        return Comparison(*for_each_method(lambda method: method.answer(alone), None, able), alone)

    @property
    def unlabelled_gain(self) -> Values:
        """The best accuracy here, less the best that any method reaches on the labels alone."""
        if not self.predictions:
            return np.nan
        alone, here = (np.exp(each._contest[1].min(axis=0)) for each in (self.labels_alone, self))
        return plain(alone - here)

    def iter_rows(self) -> Iterator[Row]:
        return (row for prediction in self.predictions.values() for row in prediction.iter_rows())


def compare_methods(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    e: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    a: ArrayLike | None = None,
    b: ArrayLike | None = None,
    kernel: KernelLike = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
    methods: Names = None,
    progress: Progress = None,
) -> Comparison:
    """Predict every method that covers the model, each at its best setting unless one is given.

    Parameters
    ----------
    model : Mixture
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size.
    e, theta, alpha : array_like, optional
        At most one of them fixes the centered method's setting.
    a, b : array_like, optional
        The weights of ridge and of the quadratic family.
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
    Comparison

    Examples
    --------
    >>> compare_methods(Mixture.isotropic(), c_l=2, c_u=8).best
    'self-training'
    """
    question = Question.of(
        model,
        c_l,
        c_u,
        n_l,
        n_u,
        kernel=kernel,
        rule=rule,
        label_noise=label_noise,
        progress=progress,
    ).with_setting(e=e, theta=theta, alpha=alpha, a=a, b=b)
    return compared(question, methods)


def compared(question: Question, methods: Names, *, strict: bool = True) -> Comparison:
    """Unless `strict`, even a method that was named may be missing."""

    def answer(method: Method) -> Prediction:
        return method.answer(method.own(question))

    if strict or not methods:
        return Comparison(*for_each_method(answer, methods, question=question), question)
    return Comparison(*for_each_method(answer, None, methods_named(methods)), question)


def repeated(logs: Mapping[str, Values]) -> dict[str, str]:
    """From log errors by method: those that equal an earlier one's, with its name."""
    firsts = {
        name: next(k for k in logs if np.allclose(logs[k], own, rtol=_TIE, atol=0, equal_nan=True))
        for name, own in logs.items()
    }
    return {name: first for name, first in firsts.items() if name != first}

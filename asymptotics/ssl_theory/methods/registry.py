"""The methods, by name. Every study, figure and command takes its list from here."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import TypeAlias, TypeVar

from .._internal import checks as check
from ..errors import InputError, NoLabelsError, OutsideTheoryError
from .bayes import BAYES
from .centered import CENTERED
from .eigenvector import EIGENVECTOR
from .iterated import ITERATED
from .laplacian import LAPLACIAN
from .neighbours import KNN_CENTERED, KNN_LAPLACE, KNN_POISSON
from .quadratic import QUADRATIC
from .question import Question
from .record import Method
from .ridge import RIDGE
from .self_training import SELF_TRAINING
from .spectral import SPECTRAL
from .whitened import WHITENED

Names: TypeAlias = str | Iterable[str] | None
T = TypeVar("T")

_methods = {
    method.name: method
    for method in (
        LAPLACIAN,
        CENTERED,
        SPECTRAL,
        WHITENED,
        RIDGE,
        QUADRATIC,
        SELF_TRAINING,
        BAYES,
        KNN_LAPLACE,
        KNN_POISSON,
        KNN_CENTERED,
        ITERATED,
        EIGENVECTOR,
    )
}
METHODS: Mapping[str, Method] = MappingProxyType(_methods)
"""Every method by name, in the order of the tables."""


def register(method: Method) -> None:
    """Make a method known to every study, figure and command.

    Parameters
    ----------
    method : Method
        Its name must be new.
    """
    if not isinstance(method, Method):
        raise InputError(f"`method` must be a Method; got {type(method).__name__}.")
    if method.name in _methods:
        raise InputError(f"A method named {method.name!r} is registered already; unregister it.")
    _methods[method.name] = method


def unregister(name: str) -> None:
    """Remove a method from the registry.

    Parameters
    ----------
    name : str
    """
    del _methods[method_named(name).name]


def method_named(name: str) -> Method:
    """The method, or an error that lists the known names."""
    check.choice("methods", name, _methods)
    return _methods[name]


def methods_named(names: Names) -> list[Method]:
    """None of them for None."""
    return [method_named(name) for name in ([names] if isinstance(names, str) else names or ())]


def for_each_method(
    compute: Callable[[Method], T],
    names: Names,
    among: Iterable[Method] | None = None,
    *,
    question: Question | None = None,
) -> tuple[dict[str, T], dict[str, str]]:
    """What `compute` gives for each method, and why it refused the others.

    Without `names` it takes those `among`, by default all that have a theory, less those that
    are slow on the `question`. A method that was asked for by name is never dropped: its refusal is
    raised.
    """
    named = methods_named(names)
    usual = [each for each in _methods.values() if each.predict] if among is None else among
    results, missing = {}, {}
    for method in named or usual:
        try:
            if question and not named:
                method.refuse_if_slow(question)
            results[method.name] = compute(method)
        except OutsideTheoryError as reason:
            # The paper's method refuses only a bad question, or many classes without labels.
            if named or (method is CENTERED and not isinstance(reason, NoLabelsError)):
                raise
            missing[method.name] = str(reason)
    return results, missing

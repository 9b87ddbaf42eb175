"""Eqs. 59 and 61 and g(q) to any number of digits, through mpmath."""

from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from .._internal import checks as check
from .._internal.floats import underflow_ignored
from ..errors import ConvergenceError, InputError
from ..model.covariance import diagonal
from ..model.mixture import Mixture, require_model
from ..model.sizes import Sizes
from ..results.tables import Row
from .bayes import centered_root, overlap, signal_to_noise
from .ceiling import bayes_limit

MAX_DIGITS = 1000


Exact: TypeAlias = float | str | Fraction


@underflow_ignored
def bayes_to_digits(
    model: Mixture,
    *,
    c_l: Exact | None = None,
    c_u: Exact | None = None,
    n_l: int | None = None,
    n_u: int | None = None,
    digits: int,
) -> Row:
    """The Bayes optimum, its centered twin, their gap and g in the limit, to many digits.

    Parameters
    ----------
    model : Mixture
        Two equally likely classes with one isotropic covariance.
    c_l, c_u : float, str or Fraction
        Points per dimension. A float stands for the shortest decimal that prints it, so 0.1 is
        one tenth.
    n_l, n_u : int
        Counts, which here only stand for their exact ratios to p.
    digits : int

    Returns
    -------
    dict
        `c_l` and `c_u` as floats; and as decimal strings the accuracy, the error and q of both
        methods, `gap_to_bayes` and `g`.

    Examples
    --------
    >>> bayes_to_digits(Mixture.isotropic(), c_l=2, c_u=8, digits=20)["q_centered"]
    '0.85021363230543750496'
    """
    import mpmath

    digits = check.count("digits", digits, least=1, most=MAX_DIGITS)
    require_model(model)
    ratios = [None if c is None else _exact(name, c) for name, c in (("c_l", c_l), ("c_u", c_u))]
    rounded = [None if ratio is None else float(ratio) for ratio in ratios]
    Sizes.of(model.p, rounded[0], rounded[1], n_l, n_u)  # checks them
    labels, points = (
        Fraction(int(count), model.p) if ratio is None else ratio
        for ratio, count in zip(ratios, (n_l or 0, n_u or 0), strict=True)
    )
    signal_to_noise(model)  # refuses other models
    rough = bayes_limit(model, Sizes.of(model.p, float(labels), float(points)))
    differ = np.flatnonzero(model.means[0] != model.means[1])
    square = sum((_exact("means", a) - _exact("means", b)) ** 2 for a, b in model.means.T[differ])
    snr = square / (4 * _exact("covariance", diagonal(model.covariances[0])[0]))

    mp = mpmath.mp.clone()
    # Guard digits: a small q, or one kind of data far scarcer, makes the two roots nearly equal.
    scales = [rough.q, float(labels), float(points), float(snr)]
    mp.dps = digits + 20 + int(3 * sum(abs(np.log10(s)) for s in scales if s > 0))
    snr, labels, points = (mp.mpf(x.numerator) / x.denominator for x in (snr, labels, points))
    q = twin = centered_root(snr, labels, points, mp.sqrt)
    if twin > 0 and points > 0:
        q = _bayes_root(mp, snr, labels, points, mp.mpf(max(rough.q, twin)))
    error, twin_error = mp.ncdf(-mp.sqrt(q)), mp.ncdf(-mp.sqrt(twin))
    values = {
        "bayes_accuracy": 1 - error,
        "bayes_error": error,
        "centered_accuracy": 1 - twin_error,
        "centered_error": twin_error,
        "gap_to_bayes": twin_error - error,
        "q_bayes": q,
        "q_centered": twin,
        "g": _expected_tanh(mp, q) * (1 + q) / q if q else mp.one,
    }
    texts = {key: mp.nstr(value, digits, strip_zeros=False) for key, value in values.items()}
    return {"c_l": float(labels), "c_u": float(points)} | texts


def _exact(name: str, value: Any) -> Fraction:
    try:
        return Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"`{name}` must be a single finite number; got {value!r}.") from None


def _bayes_root(mp: Any, snr: Any, c_l: Any, c_u: Any, start: Any) -> Any:
    def ratio(q: Any) -> Any:  # dividing by q removes the root at 0
        return overlap(snr, c_l + c_u * _expected_tanh(mp, q)) / q - 1

    # The integrals see findroot's raised precision, so its own tolerance can be met.
    try:
        return mp.findroot(ratio, (start, start * (1 + mp.mpf(1e-9))), tol=mp.eps * 1e10)
    except ValueError as error:
        raise ConvergenceError("Eq. 59 could not be solved to that many `digits`.") from error


def _expected_tanh(mp: Any, q: Any) -> Any:
    """1 − exp(−q/2) E sech(√q z), by a trapezoid rule sized for the working precision."""
    nats = mp.prec * mp.ln2 + 5 - q / 2
    if nats <= 0:
        return mp.one
    nats, scale = nats + 5, mp.sqrt(q)
    strip = min(1.5 / scale, mp.sqrt(2 * nats))  # short of the pole of sech
    step = 2 * mp.pi * strip / (nats + strip**2 / 2)
    last = int(min(mp.sqrt(2 * nats), nats / scale) / step) + 1
    # Both factors follow from their neighbours by multiplication.
    growth, decay = mp.exp(scale * step), mp.exp(-(step**2) / 2)
    total, rising, bell, factor, square = mp.one, mp.one, mp.one, decay, decay**2
    for _ in range(last):
        rising, bell, factor = rising * growth, bell * factor, factor * square
        total += 4 * bell * rising / (1 + rising * rising)
    return 1 - mp.exp(-q / 2) * step * total / mp.sqrt(2 * mp.pi)

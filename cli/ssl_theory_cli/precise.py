"""The --digits option of accuracy and explain."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from ssl_theory import InputError, bayes_to_digits
from ssl_theory import _checks as check
from ssl_theory.tables import Row

from .models import Setting, as_ratios, take_sizes


def precise_rows(setting: Setting, options: dict[str, Any], digits: int) -> Iterator[Row]:
    """One row of decimal strings for each pair of sizes."""
    for name in ("e", "theta", "alpha", "plot"):
        if options[name] is not None:
            raise InputError(
                f"`digits` is for the best e, in figures; it does not go with `{name}`."
            )
    p, typed = setting.model.p, dict(options)
    axes = take_sizes(options)[0]
    for name, values in as_ratios(axes, p).items():
        check.size(name, values)
    sizes = [
        [value / (p if name[0] == "n" else 1) for value in typed[name].exact()] for name in axes
    ]
    check.require_points(len(sizes[0]) * len(sizes[1]), 10**4)
    for c_l, c_u in product(*sizes):
        found = bayes_to_digits(setting.model, c_l=c_l, c_u=c_u, digits=digits)
        yield {"c_l": float(c_l), "c_u": float(c_u)} | found

"""The --digits option of accuracy and explain."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

from ssl_theory import InputError, TooLargeError, bayes_to_digits
from ssl_theory.results.tables import Row

from .models import Setting
from .options import take

_MOST_POINTS = 10**4


def precise_rows(setting: Setting, options: dict[str, Any], digits: int) -> Iterator[Row]:
    """One row of decimal strings for each pair of sizes."""
    for name in ("e", "theta", "alpha", "a", "b", "plot"):
        if options.get(name) is not None:
            raise InputError(
                f"`digits` is for the best e, in figures; it does not go with `{name}`."
            )
    if setting.label_noise:
        raise InputError("`digits` is for clean labels; it does not go with `label_noise`.")
    sweeps = take(options, "c_l", "n_l", "c_u", "n_u")
    if (points := math.prod(map(len, sweeps.values()))) > _MOST_POINTS:
        raise TooLargeError(f"`digits` takes at most {_MOST_POINTS:,} sizes; got {points:,}.")
    for sizes in product(*(sweep.exact() for sweep in sweeps.values())):
        yield bayes_to_digits(setting.model, **dict(zip(sweeps, sizes, strict=True)), digits=digits)

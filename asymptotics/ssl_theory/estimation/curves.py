"""Learning curves as measured, and the forecasts and intervals that follow from them.

Noise is handled on the scale arcsin √error, on which a rate from L labels has a deviation
proportional to 1/√L whatever its level. The constants were fitted on public data sets, with pilots
of 14 to 300 labels, and checked on others; `docs/agreement.md` has both.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

from .._internal.arrays import Array
from ..errors import InputError

Z_90 = 1.645
_FLOOR = 1e-3  # added to an error before its logarithm is taken
_NEAR_CHANCE = 0.8  # how far the error's scale is stretched near chance, where curves start flat
_USUAL_SLOPE, _PULL = -0.4, 0.1  # a measured slope is moved this share of the way to the usual one
# The next two are times 1/√L, at an angle of 0 and per unit of angle.
_NOISE = 0.37, 0.2  # a level's deviation
_OPTIMISM = -0.14, 0.5  # from tuning on the labels that judge, less calibration's own caution
_COUNTED = (0.63, 0.0), (0.0, 0.0)  # both, for a counted level. A graph leaves little to tune
_LUCK = 1.4  # times 1/(KL): more optimism, since a few labels often separate by chance
_LEAST_ANGLE, _MISFIT = 0.3, 0.005  # the first is times 1/√L; no L removes the second
_GAIN = 0.75  # the share of an extrapolated gain that comes true
_REACH = 0.24, 0.016  # the deviation added beyond the pilot, per unit of gain and of ln(n_l/L)
_FEW, _UNTUNED = 40, (0.15, 0.45)  # fewer labels tune worse: optimism and deviation, times 1/n_l
_CONTRAST = 0.55  # a difference's deviation times √L, for methods that always disagree


def angle(error: Array) -> Array:
    return np.arcsin(np.sqrt(np.clip(error, 0, 1)))


def error_of(angle: Array) -> Array:
    return np.sin(np.clip(angle, 0, np.pi / 2)) ** 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves:
    """Arrays have one column a method. What is asked of them adds a first axis of sizes."""

    methods: list[str]
    rows: int
    classes: int
    sizes: Array  # numbers of labels, ascending to the pilot's
    errors: Array  # at each of them
    balanced_errors: Array
    is_counted: bool  # whether their level comes from counting mistakes, as on a given graph
    disagreement: Array  # the share of rows on which two methods differ
    totals: Array  # numbers of rows, ascending to the pilot's
    shifts: Array  # the change in log error at each of them

    def to_dict(self) -> dict[str, Any]:
        return {each.name: np.asarray(getattr(self, each.name)).tolist() for each in fields(self)}

    @classmethod
    def from_dict(cls, saved: Any) -> "Curves":
        try:
            methods = [str(name) for name in saved["methods"]]
            lengths = {"sizes": len(saved["sizes"]), "totals": len(saved["totals"])}
            shapes: dict[str, tuple[int, ...]] = {key: (n,) for key, n in lengths.items()}
            shapes |= dict.fromkeys(["errors", "balanced_errors"], (lengths["sizes"], len(methods)))
            shapes |= {
                "disagreement": (len(methods),) * 2,
                "shifts": (lengths["totals"], len(methods)),
            }
            arrays = {
                key: np.array(saved[key], dtype=float).reshape(n) for key, n in shapes.items()
            }
            rows, classes, counted = int(saved["rows"]), int(saved["classes"]), saved["is_counted"]
            found = cls(
                methods=methods, rows=rows, classes=classes, is_counted=bool(counted), **arrays
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f'Its key "curves" is not whole ({error}).') from error
        finite = all(array.size and np.isfinite(array).all() for array in arrays.values())
        if not finite or min(found.sizes.min(), found.totals.min(), found.classes - 1) < 1:
            raise InputError('Its key "curves" holds impossible numbers.')
        return found

    @property
    def labels(self) -> int:
        """L: how many the pilot has."""
        return int(self.sizes[-1])

    def _place(self, n_l: Array) -> Array:
        """A scale that levels off as labels grow, on which the log error is nearly straight."""
        return 4 * (1 - (n_l / self.labels) ** -0.25)

    @property
    def _chance(self) -> float:
        return 1 - 1 / self.classes

    @cached_property
    def _line(self) -> tuple[Array, Array]:
        """The smoothed levels at the measured sizes, and the slopes with which they go on."""
        stretch = 1 - _NEAR_CHANCE * np.minimum(self.errors / self._chance, 1)
        levels, places = np.log((self.errors + _FLOOR) / stretch), self._place(self.sizes)
        weights = self.sizes * (self.sizes >= self.labels / 8)
        places = places - np.average(places, weights=weights)
        center = np.average(levels, axis=0, weights=weights)
        if len(places) == 1:
            return levels, np.full(len(self.methods), _USUAL_SLOPE)
        slopes = np.minimum(weights * places @ levels / (weights @ places**2), 0)
        fitted = center + places[:, None] * slopes
        own = np.clip(np.log2(self.labels / self.sizes[:, None]) / 3, 0, 1)  # far off, a line fails
        falling = [
            isotonic_regression(column, weights=self.sizes, increasing=False).x
            for column in (fitted + own * (levels - fitted)).T
        ]
        return np.transpose(falling), slopes + _PULL * (_USUAL_SLOPE - slopes)

    def _across(self, x: Array, known: Array, values: Array) -> Array:
        return np.transpose([np.interp(x, known, column) for column in values.T])

    def _error(self, n_l: Array) -> Array:
        (levels, slopes), place = self._line, self._place(n_l)
        odds = np.exp(
            self._across(place, self._place(self.sizes), levels)
            + np.maximum(place, 0)[:, None] * slopes
        )
        return (odds - _FLOOR) / (1 + _NEAR_CHANCE * odds / self._chance)

    def row_shifts(self, totals: Array) -> Array:
        """The measured change in log error with fewer rows than the pilot has."""
        return self._across(np.log(totals), np.log(self.totals), self.shifts)

    def level(self, n_l: Array, shifts: Array) -> tuple[Array, Array]:
        """The angle to expect and its deviation, given changes in log error from the rows."""
        log_ratio, root = np.log(n_l / self.labels)[:, None], np.sqrt(self.labels)
        error, here = self._error(n_l), angle(self._error(np.array([self.labels])))
        own, moved = angle(error), angle(error * np.exp(shifts))
        lines = _COUNTED if self.is_counted else (_NOISE, _OPTIMISM)
        noise, optimism = ((start + slope * here) / root for start, slope in lines)
        gain = np.maximum(here - own, 0)
        level = moved + (1 - _GAIN) * gain + optimism + _LUCK / (self.classes * self.labels)
        few = np.maximum(1 / n_l - 1 / min(_FEW, self.labels), 0)[:, None]
        level = level + _UNTUNED[0] * few
        level = np.maximum(level, _LEAST_ANGLE / root + 1e-3 * moved)  # the order stays
        variance = noise**2 * np.exp(np.clip(log_ratio, -1, 0) / 4) + _MISFIT**2
        variance = variance + (_REACH[0] * gain) ** 2 + (_REACH[1] * np.maximum(log_ratio, 0)) ** 2
        variance += (moved - own) ** 2 / 4 + (_UNTUNED[1] * few) ** 2
        return np.minimum(level, angle(np.array(self._chance))), np.sqrt(variance)

    def balanced_error(self, n_l: Array, error: Array) -> Array:
        ratios = (self.balanced_errors + _FLOOR) / (self.errors + _FLOOR)
        return np.minimum(
            error * self._across(self._place(n_l), self._place(self.sizes), ratios), self._chance
        )

    def contrast(self, n_l: float, first: int, second: int) -> float:
        """The deviation of the difference between two methods' angles."""
        beyond = max(np.log(n_l / self.labels), 0) * _REACH[1]
        paired = _CONTRAST**2 * (self.disagreement[first, second] + 0.02) / self.labels
        return float(np.sqrt(paired + beyond**2))

"""Options that take a number, a list 1,2,4 or a range 0:10:101."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import click

from .failures import BadInput

if TYPE_CHECKING:
    from numpy import ndarray as Array

MAX_POINTS = 10**6
_FORMS = "Give a number, a list such as 1,2,4, or a range START:STOP:COUNT such as 0:10:101."


@dataclass(frozen=True)
class Sweep:
    """Numbers as they were typed. With a `count`, they are the two ends of a range."""

    texts: tuple[str, ...]
    count: int | None = None
    log: bool = False
    whole: bool = False

    def __len__(self) -> int:
        return self.count or len(self.texts)

    def values(self) -> "Array":
        import numpy as np

        numbers = np.array([float(text) for text in self.texts])
        if self.count is None:
            return numbers
        space: Any = np.geomspace if self.log else np.linspace
        spread = space(*numbers, self.count)
        return np.round(spread) if self.whole else spread

    def exact(self) -> list[Fraction]:
        """The values without rounding to binary, for --digits."""
        if self.count is not None and (self.log or self.whole):
            return [Fraction(repr(value)) for value in self.values().tolist()]
        numbers = [Fraction(text) if float(text) else Fraction() for text in self.texts]
        if self.count is None:
            return numbers
        step = (numbers[1] - numbers[0]) / (self.count - 1)
        return [numbers[0] + i * step for i in range(self.count)]


class SweepType(click.ParamType):
    name = "values"

    def __init__(self, *, whole: bool = False, infinite: bool = False) -> None:
        self.whole, self.infinite = whole, infinite

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Sweep:
        if isinstance(value, Sweep):
            return value
        text = str(value).replace("−", "-")
        parts = [part.strip() for part in text.split(":" if ":" in text else ",")]
        if (re.search(r"(^|,)0\d", text) and "," in text) or re.fullmatch(
            r"\d{1,3}(,\d{3})*,000", text
        ):
            self.fail(f"{value!r} looks like one number with commas; leave them out.", param, ctx)
        if ":" not in text:
            return Sweep(self._numbers(parts, value, self.infinite, param), whole=self.whole)
        log = parts[3:] == ["log"]
        if len(parts) != 3 + log or not re.fullmatch(r"[0-9]{1,30}", parts[2]):
            self.fail(f"{value!r} is not a range. {_FORMS}", param, ctx)
        ends, count = self._numbers(parts[:2], value, False, param), int(parts[2])
        if not 2 <= count <= MAX_POINTS:
            self.fail(
                f"{value!r}: the third number counts the points, 2 to {MAX_POINTS:,}.", param, ctx
            )
        if log and min(map(float, ends)) <= 0:
            self.fail(f"{value!r}: a log range needs both ends above 0.", param, ctx)
        return Sweep(ends, count, log, self.whole)

    def _numbers(
        self, parts: list[str], value: Any, infinite: bool, param: click.Parameter | None
    ) -> tuple[str, ...]:
        for part in parts:
            try:
                number = float(part) if part.isascii() and "_" not in part else math.nan
            except ValueError:
                number = math.nan
            if not (abs(number) < 1e300 or (infinite and math.isinf(number))):
                self.fail(f"{value!r} is not made of finite numbers. {_FORMS}", param)
        return tuple(parts)


NUMBERS, COUNTS = SweepType(), SweepType(whole=True)


def grid(sweeps: dict[str, Sweep | None]) -> tuple[dict[str, "Array"], dict[str, "Array"]]:
    """The values of the options that were given, and the same shaped to form every combination."""
    import numpy as np

    given = {name: sweep for name, sweep in sweeps.items() if sweep is not None}
    if (points := math.prod(map(len, given.values()))) > MAX_POINTS:
        flags = ", ".join("--" + name.replace("_", "-") for name, s in given.items() if len(s) > 1)
        raise BadInput(f"{flags} make {points:,} combinations, and the limit is {MAX_POINTS:,}.")
    axes = {name: sweep.values() for name, sweep in given.items()}
    return axes, dict(zip(axes, np.ix_(*axes.values()), strict=True))

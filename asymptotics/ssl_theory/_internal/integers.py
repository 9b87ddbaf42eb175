"""A search over whole numbers that stays orderly on a slightly noisy curve."""

from collections.abc import Callable


def first_true(test: Callable[[int], bool], low: int, high: int, within: float) -> int | None:
    """An n in [low, high] that passes when the one below it, or one `within` of it, fails.

    The numbers tried depend only on the answers so far. So a stricter test never gives a smaller
    n, even where the curve behind it is not quite monotone. None if nothing passes.
    """
    failing, passing = low - 1, low
    while not test(passing):
        if passing == high:
            return None
        failing, passing = passing, min(passing * (4 if passing < 10**5 else 64), high)
    while passing - failing > max(within * failing, 1):
        middle = max(round((failing * passing) ** 0.5), failing + 1)
        middle = min(middle, passing - 1)
        failing, passing = (failing, middle) if test(middle) else (middle, passing)
    return passing

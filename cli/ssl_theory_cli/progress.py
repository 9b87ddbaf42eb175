"""A progress bar on standard error, for work that lasts over two seconds."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any

_PATIENCE = 1.5  # seconds


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A callback that takes the steps done and their total, or 0 if that is unknown."""
    started, calls = time.monotonic(), count(1)
    bar: Any = None

    def progress(done: int, total: int) -> None:
        nonlocal bar
        done = done if total else next(calls)
        if bar is None and time.monotonic() - started > _PATIENCE:
            from tqdm import tqdm

            pace = 0.2 if sys.stderr.isatty() else 10  # a log file needs few lines
            bar = tqdm(total=total, initial=done, unit=f" {unit}", mininterval=pace, leave=False)
            stack.enter_context(bar)
        if bar is not None:
            bar.total = total or None
            bar.update(done - bar.n)

    with ExitStack() as stack:
        yield progress

"""A progress bar on standard error, for work that lasts over two seconds."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_PATIENCE = 1.5  # seconds


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A callback that takes the steps done and their total, or 0 if that is unknown."""
    started = time.monotonic()
    bar: Any = None

    def progress(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _PATIENCE:
            from tqdm import tqdm

            pace = 0.2 if sys.stderr.isatty() else 10  # a log file needs few lines
            bar = stack.enter_context(tqdm(unit=unit, mininterval=pace, leave=False))
        if bar is not None:
            bar.total = total or None
            bar.update(done - bar.n)

    with ExitStack() as stack:
        yield progress
